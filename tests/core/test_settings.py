import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from autoresearch.core.errors import UsageError
from autoresearch.core.settings import Settings
from autoresearch.core.settings_file import parse_settings
from autoresearch.repo.configuration import read_settings
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree

CONFIG = Path(__file__).parents[2] / "config"
CLEAN = "depth: deep\nfail_on: medium\npaths:\n  ignore:\n    - docs/\nmodel:\n  name: other\n"


def stored(repo, files):
    with Git(repo.folder) as git:
        return read_settings(Tree(git, repo.commit(files)))


@pytest.mark.parametrize(
    "files",
    [
        {".github/autoresearch.yaml": CLEAN},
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
        ({".github/autoresearch.yml": CLEAN.encode("utf-16")}, "is not UTF-8 text"),
        ({".github/autoresearch.yml": "", ".github/autoresearch.yaml": ""}, "two settings files"),
    ],
)
def test_ambiguous_files_are_named(repo, files, message):
    with pytest.raises(UsageError, match=message):
        stored(repo, files)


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
        ("paths:\n\tignore: a", "line 2: found character"),
        ("paths:\n  ignore: *.md", "line 2"),
        ("paths: [a]", "`paths` must hold `key: value` lines."),
        ("drafts: !!bool maybe", "not valid YAML"),
        ("[a, b]: 1", "a key must be a word"),
        ("a: &a [x]\nb: [" + "*a, " * 21 + "]", "more than 20 aliases"),
        ("on: push", "line 1"),
        ("- a", "expected `key: value` lines"),
        ("max_cost: .inf", "finite"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(UsageError) as raised:
        parse_settings(text, "f")
    assert message in raised.value.problem


def test_the_published_schema_is_the_models():
    assert json.loads((CONFIG / "autoresearch.schema.json").read_text()) == Settings.model_json_schema()


def test_the_example_holds_the_defaults_and_fits_the_schema():
    text = (CONFIG / "autoresearch.example.yml").read_text()
    assert parse_settings(text, "f") == Settings()
    assert yaml.safe_load(text).keys() == Settings.model_fields.keys()
    jsonschema.validate(yaml.safe_load(text), Settings.model_json_schema())
