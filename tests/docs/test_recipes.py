"""Follows CONTRIBUTING.md in a copy of the source."""

import inspect
import re
import shutil
import sys
from importlib import import_module

import pytest

from tests.docs.manual import BLOCKS, COMMANDS, ROOT, unseen
from tests.support import harness

PAGE = "CONTRIBUTING.md"
RECIPES = [
    (language, *block.removeprefix("# ").split("\n", 1))
    for page, language, block in BLOCKS
    if page == PAGE and language in ("python", "diff")
]
TESTS = {name: text for _, name, text in RECIPES if name.startswith("tests/")}


def follow(file, language, text):
    if language == "python":
        file.parent.mkdir(exist_ok=True)
        file.with_name("__init__.py").touch()
    else:
        old, new = ("\n".join(re.findall(rf"(?m)^[ {sign}](.*)", text)) for sign in "-+")
        assert file.read_text().count(old) == 1, text
        text = file.read_text().replace(old, new)
    file.write_text(text)


def _forget_the_product():
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.split(".")[0] == "autoresearch"}


@pytest.fixture
def changed(tmp_path, monkeypatch):
    """`cli` runs the copy. A process of its own would spend seconds importing the SDK."""
    package = shutil.copytree(ROOT / "bot/autoresearch", tmp_path / "copy/bot/autoresearch")
    for language, name, text in RECIPES:
        if name not in TESTS:
            follow(tmp_path / "copy" / name, language, text)
    monkeypatch.syspath_prepend(package.parent)
    original = _forget_the_product()
    try:
        monkeypatch.setattr(harness, "main", import_module("autoresearch.cli.main").main)
        yield
    finally:
        _forget_the_product()
        sys.modules.update(original)


def test_the_recipes_add_a_command_an_ecosystem_and_a_rule(changed, cli, repo):
    repo.on_main({"t/all.t": 'print "1..1\\nok 1 - it starts\\n";\n'})
    repo.commit({"find.py": 'def find():  # FIXME\n    return re.compile(request.args["q"])\n'})
    for command in (c for c in COMMANDS if (c.page, c.words[0]) == (PAGE, "autoresearch")):
        run = cli(*command.words[1:])
        assert (run.status, unseen(command, run.out)) == (0, []), run.out + run.err


@pytest.mark.parametrize("name", TESTS)
def test_the_recipes_own_tests_pass(name, changed, cli, request):
    exec(compile(TESTS[name], name, "exec"), defined := {})
    (test,) = (value for key, value in defined.items() if key.startswith("test_"))
    test(*map(request.getfixturevalue, inspect.signature(test).parameters))
