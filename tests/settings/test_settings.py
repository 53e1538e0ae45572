from operator import attrgetter
from pathlib import Path

import jsonschema
import pytest
import yaml

from autoresearch.errors import UsageError
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.settings.file import parse_settings
from autoresearch.settings.schema import Settings
from autoresearch.text.globs import globs_of, matches

CONFIG = Path(__file__).parents[2] / "config"
CLEAN = "depth: deep\nfail_on: medium\npaths:\n  ignore:\n    - docs/\nmodel:\n  name: other\n"


def stored(repo, files):
    with Git(repo.folder) as git:
        return read_settings(Tree(git, repo.commit(files)))


@pytest.mark.parametrize(
    "files",
    [
        {".github/autoresearch.yaml": CLEAN},
        {".github/autoresearch.yml": CLEAN.encode("utf-16")},
        {".github/autoresearch.yml": "\ufeff" + CLEAN.replace("\n", "\r\n")},
        {
            ".github/autoresearch.yml": "---\ndepth: Deep\nfail_on: MEDIUM\npaths: {ignore: docs/}\nmodel: other\npredict:\n"
        },
    ],
)
def test_settings_as_people_save_them(repo, files):
    settings = stored(repo, files)
    assert settings == parse_settings(CLEAN, "f")
    assert (settings.depth, settings.paths.ignore, settings.model.name) == ("deep", ("docs/",), "other")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".github/autoresearch.yml": CLEAN.encode("utf-16-le")}, "is not UTF-8 text"),
        ({".github/autoresearch.yml": "\nmodel: café".encode("cp1252")}, "line 2: this value is not UTF-8"),
        ({".github/autoresearch.yml": "", ".github/autoresearch.yaml": ""}, "two settings files"),
    ],
)
def test_ambiguous_files_are_named(repo, files, message):
    with pytest.raises(UsageError, match=message):
        stored(repo, files)


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("model.name", "4.10", "4.10"),
        ("predict.goal", "2024-01-01", "2024-01-01"),
        ("regression.test", "true", "true"),
        ("commands", "{1: no}", {"1": "no"}),
        ("max_comments", "020", 20),
        ("improve.web_search", "Yes", True),
        ("reason.mode", "DEBATE", "debate"),
        ("gates", "Predict, security", ("predict", "security")),
        ("keyless_authors", "'@bob, 007'", ("bob", "007")),
        ("guidelines", "./STYLE.md", ("STYLE.md",)),
        ("paths.include", "src/, lib/*.{js,ts}", ("src/", "lib/*.js", "lib/*.ts")),
        ("paths.ignore", "[2024, 'a,b']", ("2024", "a,b")),
        ("regression.api_contract.openapi", "|\n     a.yml\n     b.yml", ("a.yml", "b.yml")),
        ("reason.judge_personas", "a DBA, an SRE", ("a DBA", "an SRE")),
        ("ship.commands", "lint --select A,B", ("lint --select A,B",)),
        ("ship.deploy.ship", "|-\n     cd a,b\n     make", ("cd a,b\nmake",)),
    ],
)
def test_a_value_means_what_was_typed(name, typed, value):
    keys = "\n".join(f"{' ' * depth}{key}:" for depth, key in enumerate(name.split(".")))
    assert attrgetter(name)(parse_settings(f"{keys} {typed}", "f")) == value


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n"])
def test_an_empty_file_gives_the_defaults(text):
    assert parse_settings(text, "f") == Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth: deep\nfail-on: high", "f, line 2: `fail-on` is not a setting; the nearest is `fail_on`."),
        (
            "model:\n  name: x\n  efort: low",
            "line 3: `model.efort` is not a setting; the nearest is `effort`.",
        ),
        (
            "instructions:\n  - paths: a\n    text: b\n    txt: c",
            "line 4: `instructions.txt` is not a setting; the nearest is `text`",
        ),
        ("model:\n  prices: {input: 1, output: 1, cache: 1}", "the nearest is `cache_read`"),
        ("\nmax_comments: many", "line 2: `max_comments`: Input should be a valid integer"),
        ("depth: deep\ndepth: shallow", "line 2: `depth` is set twice."),
        ("paths:\n\tignore: a", "line 2: YAML takes spaces here, not a tab"),
        ("paths:\n  ignore: *.md", "line 2: a value that starts with `*` or `&` needs quotes"),
        ("paths: [a]", "`paths` must hold `key: value` lines."),
        ("drafts: !!bool maybe", "not valid YAML"),
        ("[a, b]: 1", "a key must be a word"),
        ("a: &a [x]\nb: [" + "*a, " * 21 + "]", "more than 20 aliases"),
        ("on: push", "line 1"),
        ("- a", "expected `key: value` lines"),
        ("max_cost: inf", "finite"),
        ("regression: {resource: {command: a, memory_mb: inf}}", "finite"),
        ("max_cost: yes", "`max_cost`: Input should be a valid number"),
        (
            "regression: {timeout_minutes: 1:30}",
            "`regression.timeout_minutes`: Input should be a valid number",
        ),
        ("paths:\n  ignore:\n  - !vendor/a", "line 3: a value that starts with `!` needs quotes"),
        ("paths:\n  include: src\\api", "line 2: `paths.include`: `src\\api` has a backslash"),
        ("paths:\n  include: app/[[...slug]]/", "line 2: `paths.include`: `app/[[...slug]]/` has a set"),
        ("paths:\n  include: v[[:digit:]]/", "write a range as `[0-9]`"),
        ("paths:\n  include: v[a&&b]/", "has a set that cannot be read"),
        ("paths:\n  include: \u201csrc/\u201d", "line 2: these quotes are curly"),
        ("paths:\n\u00a0\u00a0ignore: a", "line 2: this line has a no-break space"),
        ("depth: deep\ndrafts:\u00a0true\nprove: true", "line 2: this line has a no-break space"),
        ("regression:\n  test: [ -f a ]", "`regression.test` must be a single string"),
        ("depth: deep\n---\n", "line 2: a `---` here starts a second document"),
        ("depth: deep\n\x1a", "line 2: there is a control character"),
        pytest.param("#" * 100_001, "longer than 100,000 characters", id="long"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(UsageError) as raised:
        parse_settings(text, "f")
    assert message in raised.value.problem


def test_the_example_holds_the_defaults_and_fits_the_schema():
    text = (CONFIG / "autoresearch.example.yml").read_text()
    assert parse_settings(text, "f") == Settings()
    assert yaml.safe_load(text).keys() == Settings.model_fields.keys()
    jsonschema.validate(yaml.safe_load(text), Settings.model_json_schema())


@pytest.mark.parametrize(
    ("pattern", "path"),
    [(r"app/\[\[...a--b\]\]/", "app/[[...a--b]]/page.tsx"), ("v[0-9]--[a-z]/", "v1--b/a.py")],
)
def test_escaped_brackets_and_plain_sets_match(pattern, path):
    assert matches(globs_of([pattern]), path)
