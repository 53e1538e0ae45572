import pytest

from autoresearch.errors import UsageError
from autoresearch.settings.file import parse_settings
from autoresearch.settings.loosening import loosened_keys
from autoresearch.settings.sharing import extend
from autoresearch.settings.source import SHARED_PATH, shared_source


def parsed(text):
    return parse_settings(text, "settings")


def extended(shared, own):
    return extend(parsed(shared), parsed(f"extends: octo/policy\n{own}"))


def test_sections_are_merged_and_lists_replaced():
    shared = "model: {name: a, concurrency: 2}\ngates: [predict]\ncommands: {lint: a}\ndrafts: true"
    settings, ignored = extended(shared, "model: b\ngates: security\ncommands: {docs: b}\ndrafts:")
    assert (settings.model.name, settings.model.concurrency, settings.gates) == ("b", 2, ("security",))
    assert (settings.commands, settings.drafts, ignored) == ({"lint": "a", "docs": "b"}, True, [])


@pytest.mark.parametrize(
    ("key", "shared", "own"),
    [
        ("fail_on", "fail_on: low", "fail_on: never"),
        ("paths", "", "paths: {ignore: '*'}"),
        ("model.name", "model: a", "model: b"),
        ("commands", "commands: {lint: a}", "commands: {more: b}"),
        ("may_override", "may_dismiss: admin", "may_override: write"),
        ("regression.performance.command", "", "regression: {performance: {command: a}}"),
        ("checks", "checks: [No prints.]", "checks: []"),
    ],
)
def test_a_locked_key_keeps_the_shared_value_or_its_default(key, shared, own):
    shared = f"{shared}\nlocked: {key}"
    assert extended(shared, own) == (parsed(f"{shared}\nextends: octo/policy"), [key])
    assert extended(shared, shared.rpartition("\n")[0])[1] == extended(shared, "drafts: true")[1] == []


def test_a_lock_on_overriding_holds_when_the_key_that_it_follows_is_changed():
    settings, ignored = extended("may_dismiss: admin\nlocked: may_override", "may_dismiss: write")
    assert (settings.may_dismiss, settings.overriders, ignored) == (("write",), ("admin",), [])


@pytest.mark.parametrize(
    ("shared", "overriders", "in_vain"),
    [("locked: may_dismiss", "admin", ["may_override"]), ("", "write", [])],
)
def test_a_lock_on_dismissing_holds_for_overriding_too(shared, overriders, in_vain):
    settings, ignored = extended(f"may_dismiss: admin\n{shared}", "may_override: write")
    assert (settings.overriders, ignored) == ((overriders,), in_vain)


def test_a_lock_within_a_section_leaves_its_other_keys():
    settings, _ = extended("locked: regression.reruns", "regression: {reruns: 1, test: make}")
    assert (settings.regression.reruns, settings.regression.test) == (5, "make")


def test_files_that_do_not_fit_together_are_named():
    with pytest.raises(UsageError, match="do not fit those of `octo/policy`"):
        extended("regression: {test: a}", "regression: {suites: [{test: b}]}")


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (f"./{SHARED_PATH}", ("", SHARED_PATH, "HEAD")),
        ("octo/.github", ("octo/.github", SHARED_PATH, "HEAD")),
        (
            "octo/policy/go/autoresearch-shared.yaml@release/v1",
            ("octo/policy", "go/autoresearch-shared.yaml", "release/v1"),
        ),
    ],
)
def test_what_extends_can_name(text, source):
    assert shared_source(text) == source


@pytest.mark.parametrize(
    ("text", "told"),
    [
        *(
            (f"extends: {each}", "write `OWNER/REPO`")
            for each in (
                "policy",
                "octo/..",
                "octo/policy/keys.yml",
                "octo/policy@-x",
                "config/org.yml",
                "http://127.0.0.1/a/b",
            )
        ),
        ("extends: [a/b, c/d]", "must be a single string"),
        ("locked: [extends]", "not a key that can be locked"),
        ("locked: [checks.level]", "the nearest is `checks`"),
        ("may_dismiss: admins", "is not a role"),
        ("may_dismiss: [@ann]", "starts with `@` needs quotes"),
        ("may_override: octo/..", "is not a role"),
        ("mode: dry-run", "'shadow', 'advisory' or 'enforce'"),
    ],
)
def test_mistakes_are_named(text, told):
    with pytest.raises(UsageError, match=told):
        parsed(text)


@pytest.mark.parametrize(
    ("old", "new", "keys"),
    [
        ("", "may_dismiss: admin", []),
        ("may_dismiss: maintain", "may_dismiss: admin", []),
        ("may_dismiss: admin", "may_dismiss: admin\nmay_override: '@ann'", ["may_override"]),
        ("mode: shadow", "mode: advisory\nextends: octo/policy", []),
    ],
)
def test_only_widening_is_called_looser(old, new, keys):
    assert loosened_keys(parsed(old), parsed(new)) == keys
