"""A change that is kept passes the project's own linter."""

import shutil

import pytest

from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import ecosystem_of
from tests.support.calculator import CALCULATOR, SETTINGS, SOURCE
from tests.support.debuggers import ScriptedDebuggers, experiment, idea
from tests.support.editors import ScriptedEditors, needs_sandbox, revision

BROKEN = CALCULATOR[SOURCE].replace("a / 2", "a // 2")
RUFF = '[tool.ruff.lint]\nselect = ["F", "I"]\n\n[tool.ruff.format]\nquote-style = "double"\n'
HOOKS = "repos:\n- repo: x\n  rev: v{}\n  hooks:\n  - {{id: {}, args: [--fix, --line-length=70]}}\n"


@pytest.fixture
def fix(cli, repo, model):
    repo.on_main({**CALCULATOR, SOURCE: BROKEN, "pyproject.toml": RUFF, ".github/autoresearch.yml": SETTINGS})

    def fix(*revisions, words=(), otherwise=None):
        model.script = ScriptedEditors(*revisions, otherwise=otherwise)
        run = cli("fix", *words, "--format", "markdown")
        assert run.status == 0, run.out + run.err
        return run, (run.folder / "changes.patch").read_text()

    return fix


@needs_sandbox
def test_a_fault_goes_back_to_the_model_and_formatting_is_corrected_for_it(fix, model):
    unused = revision(SOURCE, "return a // 2", "spare = 1\n    return a / 2")
    run, patch = fix(unused, revision(SOURCE, "a // 2", "a/2"))
    assert ("+    return a / 2\n" in patch, "spare" in patch) == (True, False)
    assert "F841" in model.requests[1].text
    assert "ruff check objects" in run.out
    assert "linters: ruff check, ruff format." in run.out


@needs_sandbox
def test_what_the_linters_already_disliked_is_left_alone(fix, repo):
    repo.on_main({SOURCE: f"import os\nimport re\nx=1\n{BROKEN}"})
    _, patch = fix(revision(SOURCE, "a // 2", "a / 2"))
    assert [line for line in patch.split("\n") if line[:1] == "-" and line[:2] != "--"] == [
        "-    return a // 2"
    ]


@needs_sandbox
def test_a_symptom_gets_its_own_tidy_test_though_another_test_fails(fix, repo):
    others = "from calc import add\n\n\ndef test_add():\n    assert add(1, 1) == 2\n\n\ndef test_old():\n    assert 0\n"
    repo.on_main({"tests/test_calc.py": others})
    untidy = experiment("assert half(5)==2.5, 'the half is lost'")
    debuggers = ScriptedDebuggers({"Half": [untidy]}, [idea("Half rounds down")])
    run, patch = fix(words=["half(5) gives 2"], otherwise=debuggers)
    assert ("+def test_odd_half" in patch, " == 2.5" in patch, "+    return a / 2" in patch) == (True,) * 3
    assert "not part of the target" in run.out


@needs_sandbox
@pytest.mark.parametrize(
    ("command", "calls", "said"),
    [("'! grep -rn float src --include=*.py'", 2, "objects"), ("no-such-linter", 1, "Not linted with")],
)
def test_the_lint_command_of_the_settings_takes_the_place_of_detection(
    fix, repo, model, command, calls, said
):
    repo.on_main({".github/autoresearch.yml": f"{SETTINGS}commands:\n  lint: {command}\n"})
    run, _ = fix(revision(SOURCE, "a // 2", "float(a) / 2"), revision(SOURCE, "a // 2", "a / 2"))
    assert (len(model.requests), said in run.out, "ruff" in run.out) == (calls, True, False)


@needs_sandbox
def test_a_module_of_the_project_cannot_stand_in_for_a_linter(fix, repo):
    repo.on_main({"ruff.py": "pass\n"})
    assert "+    return a / 2\n" in fix(revision(SOURCE, "a // 2", "a/2"))[1]


@needs_sandbox
@pytest.mark.parametrize("command", ["python -m no_such_linter .", "python -m no_such_linter {file}"])
def test_a_linter_that_breaks_down_with_status_1_has_judged_nothing(fix, repo, command):
    repo.on_main({".github/autoresearch.yml": f"{SETTINGS}commands:\n  lint: {command}\n"})
    run, _ = fix(revision(SOURCE, "a // 2", "a / 2"))
    assert ("Not linted with" in run.out, "were held to" in run.out) == (True, False)


@needs_sandbox
def test_a_shell_variable_in_the_lint_command_is_left_alone(fix, repo):
    lint = "for file in src/calc/*.py; do test -f ${file} && ! grep -Hn float ${file}; done"
    repo.on_main({".github/autoresearch.yml": f"{SETTINGS}commands:\n  lint: {lint}\n"})
    _, patch = fix(revision(SOURCE, "a // 2", "float(a) / 2"), revision(SOURCE, "a // 2", "a / 2"))
    assert "float" not in patch


@needs_sandbox
@pytest.mark.skipif(not shutil.which("go"), reason="Go is not installed")
def test_go_is_formatted(cli, repo, model):
    files = {"go.mod": "module a\n", "a.go": "package a\n\nvar size = 1000\n"}
    repo.on_main(files)
    model.script = ScriptedEditors(revision("a.go", "size = 1000", "size=1"))
    flags = ("--verify", "wc -c < a.go", "--direction", "lower", "--guard", "true", "--iterations", "1")
    run = cli("loop", *flags)
    assert "+var size = 1\n" in (run.folder / "changes.patch").read_text()


@pytest.mark.parametrize(
    ("path", "files", "names"),
    [
        ("a.py", {"pyproject.toml": "[project]\nname = 'a'\n"}, []),
        ("a.py", {"ruff.toml": "", "pyproject.toml": "[tool.black]\n"}, ["ruff check", "black"]),
        ("a.py", {"setup.cfg": "[flake8]\nmax-line-length = 99\n"}, ["flake8"]),
        ("a.py", {".pre-commit-config.yaml": HOOKS.format("1", "ruff-format")}, ["ruff format"]),
        ("a.py", {".pre-commit-config.yaml": "repos: [1, {hooks: 2}, {hooks: [[]]}]"}, []),
        ("a.py", {".pre-commit-config.yaml": "repos: ["}, []),
        (
            "a.ts",
            {"package.json": '{"devDependencies": {"prettier": "3", "eslint": "9"}}'},
            ["eslint", "prettier"],
        ),
        ("a.ts", {"package.json": '{"dependencies": {"prettier": "3"}}'}, []),
        ("a.rs", {"Cargo.toml": "", "rustfmt.toml": ""}, ["rustfmt"]),
        ("a.rs", {"Cargo.toml": ""}, []),
        ("a.rb", {".rubocop.yml": ""}, ["rubocop"]),
    ],
)
def test_only_linters_that_the_project_uses_are_run(path, files, names):
    assert [each.name for each in ecosystem_of(path).linters(Project.root(files, files.get))] == names


def test_a_hook_gives_its_version_and_its_options():
    files = {".pre-commit-config.yaml": HOOKS.format("0.9.1", "ruff")}
    (ruff,) = ecosystem_of("a.py").linters(Project.root(files, files.get))
    assert ruff.install.endswith(" ruff==0.9.1")
    assert ("--line-length=70" in ruff.check, " --fix" in ruff.check) == (True, False)


def test_an_option_that_is_left_out_takes_its_value_with_it():
    hooks = HOOKS.format("1", "ruff").replace("--fix,", "--output-format, github, --fixable, I, --fix,")
    files = {".pre-commit-config.yaml": hooks}
    (ruff,) = ecosystem_of("a.py").linters(Project.root(files, files.get))
    assert "ruff check --line-length=70 --no-cache" in ruff.check
