"""Shared settings and their locks, in the Action and the App."""

import pytest

from autoresearch.errors import UnavailableError
from autoresearch.repo.remote import Remote, RemoteOutageError
from tests.support.organisation import GATES, OWN, SHARED, Organisation

EXTENDS = "extends: octo/policy\n"
STRICT = "fail_on: high\nlocked: [fail_on, mode]\n"


def test_a_repository_changes_what_is_not_locked(org):
    org.share("mode: advisory\nfail_on: high\nlocked: [fail_on]")
    assert not org.open(f"{EXTENDS}fail_on: never") and "Advisory mode, would be FAIL" in org.said
    assert "own value is ignored: `fail_on`" in org.workflow.summary
    org.configure(f"{EXTENDS}mode: enforce")
    assert org.review()


@pytest.mark.parametrize(
    "edit",
    [
        "fail_on: never\nmode: shadow",
        f"{EXTENDS}locked: []\nmode: shadow",
        "extends: octo/policy/autoresearch-shared-lax.yml",
    ],
)
def test_a_pull_request_cannot_unlock_a_key(org, edit):
    org.share("fail_on: never", "autoresearch-shared-lax.yml")
    org.share(STRICT)
    assert org.open(EXTENDS, {OWN: GATES + edit}) and len(org.pull.threads) == 1
    told = "only shared settings can" if "locked" in edit else "can let more through: `extends`, `locked`"
    assert told in org.workflow.summary


def test_nor_can_it_by_editing_a_committed_copy(org):
    settings = f"extends: {SHARED}\nfail_on: never"
    assert org.open(settings, {SHARED: "mode: shadow"}, on_main={SHARED: STRICT})
    assert "can let more through: `locked`, `mode`, `fail_on`" in org.workflow.summary


def test_nor_by_a_command(org):
    org.share("locked: [depth]")
    org.open(EXTENDS)
    assert "`depth` is locked by `octo/policy`" in org.say("/autoresearch predict --depth shallow", "owner")
    assert org.state.arguments == {}
    org.say("/autoresearch predict --budget 5", "owner")
    org.share("locked: [predict]")
    org.review()
    assert "no longer apply: `predict` is locked" in org.workflow.summary


@pytest.mark.parametrize(
    ("extends", "shared", "private", "cause"),
    [
        ("octo/policy", STRICT, True, "cannot read another private repository"),
        ("octo/policy@v9", STRICT, False, "has no branch, tag or full commit id `v9`"),
        ("octo/policy/autoresearch-shared.yml", STRICT, False, "has no file autoresearch-shared.yml"),
        ("octo/policy", "locked: [failon]", False, "line 1: `locked`: `failon` is not a key"),
        (SHARED, STRICT, False, f"there is no file {SHARED} on main"),
    ],
)
def test_shared_settings_that_cannot_be_read_are_incomplete(org, extends, shared, private, cause):
    org.share(shared, private=private)
    # Either key could be locked.
    assert org.open(f"extends: {extends}\non_incomplete: pass\nmode: shadow")
    assert org.said.startswith("## Autoresearch: INCOMPLETE") and cause in org.said
    assert org.model.requests == []


def test_meanwhile_only_an_admin_can_override(org):
    assert org.open(EXTENDS)
    assert "may not override" in org.say("/autoresearch override Urgent", "lead") and org.blocked
    org.say("/autoresearch override Urgent", "owner")
    assert not org.blocked


def test_a_change_to_the_settings_alone_can_mend_them(org):
    org.repo.configure(f"{GATES}extends: {SHARED}")
    org.repo.commit({SHARED: STRICT})
    assert not org.review()
    org.repo.commit({OWN: GATES + EXTENDS})
    assert org.review() and "octo/policy` could not be read" in org.said


def test_the_shared_file_is_validated_where_it_lives_and_nothing_extends_it(org):
    org.repo.on_main({OWN: GATES, SHARED: STRICT})
    org.repo.commit({SHARED: "locked: [failon]"})
    assert org.review() and "`failon` is not a key" in org.workflow.summary
    org.repo.commit({SHARED: "locked: [fail_on]"})
    assert not org.review()


def test_an_outage_is_incomplete_and_the_app_tries_again(org, monkeypatch):
    org.share(STRICT)
    fetch = Remote.fetch

    def flaky(remote, *args, **options):
        if "policy" in remote.url:
            raise RemoteOutageError("It could not be reached.", "Try again later.")
        fetch(remote, *args, **options)

    monkeypatch.setattr(Remote, "fetch", flaky)
    cause = "`octo/policy` could not be read. It could not be reached."
    if org.app:
        with pytest.raises(UnavailableError, match=cause) as raised:
            org.open(EXTENDS)
        assert raised.value.temporary
    else:
        assert org.open(EXTENDS) and cause in org.said


def test_the_app_reads_a_private_repository_that_it_is_installed_on(request):
    org = Organisation("app", request)
    org.share("mode: advisory", private=True)
    org.hub.app.installation.repositories.append(org.policy)
    assert not org.open(EXTENDS) and "Advisory mode" in org.said
    (token,) = [token for token in org.hub.tokens.values() if token.repositories == [org.policy]]
    assert (token.read, token.write) == ({"contents"}, set())


@pytest.mark.parametrize(("on_main", "read"), [("", False), (EXTENDS, True)])
def test_a_fork_has_the_app_read_no_private_settings_but_those_in_use(request, on_main, read):
    org = Organisation("app", request)
    org.share(STRICT, private=True)
    org.hub.app.installation.repositories.append(org.policy)
    org.repo.on_main({OWN: GATES + on_main})
    org.repo.commit({OWN: f"{GATES}{EXTENDS}fail_on: low"})
    org.workflow.push(fork=True)
    org.review()
    assert ("own value is ignored: `fail_on`" in org.said, "could not be read" in org.said) == (
        read,
        not read,
    )


@pytest.mark.parametrize("private", [True, False])
def test_a_maintainers_own_token_reads_only_public_settings_for_a_fork(request, cli, private):
    org = Organisation("action", request)
    org.share(STRICT, private=private)
    org.repo.commit({OWN: f"{GATES}{EXTENDS}fail_on: low"})
    cli.monkeypatch.setenv("GITHUB_TOKEN", token := org.hub.add_token("maintainer"))
    org.hub.tokens[token].repositories = None
    run = cli("review", "--pr", org.workflow.push(fork=True).html_url, "--no-model")
    assert ("own value is ignored" in run.out, "could not be read" in run.out) == (not private, private)
