"""Tests that nobody configured count as much as those that somebody did."""

import json

import pytest

from tests.support.calculator import (
    CALCULATOR,
    PYTEST,
    SOURCE,
    STABLE,
    TESTS,
    gate,
    outcome,
)
from tests.support.harness import first_screen
from tests.support.runners import needs

NODE = "const assert = require('assert'); require('node:test')('is one', () => assert.equal(require('../m'), 1));"
JAVASCRIPT = {
    "package.json": '{"scripts": {"test": "node --test"}}',
    "m.js": "module.exports = 1",
    "test/a.test.js": NODE,
}
WEB = {"web/package.json": '{"scripts": {"test": "mocha"}}', "web/test/a.test.js": "it('adds', () => {})"}
PHP = {"web/composer.json": "{}", "web/tests/SumTest.php": "<?php class SumTest {}"}


def test_a_detected_test_blocks_a_pull_request(workflow, repo, broken):
    repo.on_main(CALCULATOR | {".github/autoresearch.yml": "gates: regression\nregression: {reruns: 1}"})
    repo.edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    ship = workflow.run_all()
    assert (ship.regression.status, ship.status) == (broken, broken)
    assert f"{2 - broken} passed on both sides, {broken:d} regressed" in workflow.summary
    without_the_job = workflow.ship(after_regression=lambda job: None)
    assert (without_the_job.status, "take `regression` out of `gates`" in without_the_job.out) == (3, True)


def test_detected_tests_that_cannot_run_block(workflow, repo):
    repo.on_main(CALCULATOR | {SOURCE: "import absent\n"})
    repo.commit({"README.md": "Hello"})
    run = workflow.run("regression", ANTHROPIC_API_KEY="")
    assert run.status == 3
    assert all(text in run.out for text in ("'absent'", "regression.setup", "help broken-test-setup"))


@pytest.mark.parametrize("has_job", [False, True])
def test_the_app_waits_for_a_regression_job_or_says_that_no_tests_ran(app, repo, workflow, has_job):
    job = (
        {".github/workflows/a.yml": "jobs: {a: {steps: [{uses: octo/gate/actions/regression@v1}]}}"}
        if has_job
        else {}
    )
    repo.on_main(
        CALCULATOR | job | {".github/autoresearch.yml": "gates: regression\nregression: {reruns: 1}"}
    )
    repo.edit(SOURCE, "a + b", "a - b")
    app.do()
    title = "waiting for the tests" if has_job else "PASS, and no tests ran"
    assert workflow.summary.startswith(f"## Autoresearch: {title}\n")
    app.test()
    assert app.check()[0] == "failure"


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (PHP, "web/tests/SumTest.php"),
        (PHP | CALCULATOR, "web/tests/SumTest.php"),
        ({"test/sum_test.exs": "test 'adds' do end"}, "test/sum_test.exs"),
    ],
)
def test_a_suite_that_is_seen_and_not_run_is_named(cli, bare, files, named):
    repo = bare(files)
    repo.commit({"README.md": "Hello"})
    run = cli("regression")
    assert (run.status, named in gate(run)["reason"]) == (3, True)
    repo.configure(f"regression: {{allow_not_run: {named}}}")
    assert cli("regression").status == 0


@pytest.mark.parametrize(
    ("files", "test", "listed"),
    [
        (WEB, PYTEST, "web/test/a.test.js"),
        (
            {"pytest.ini": "[pytest]\ntestpaths = tests", "slow/test_b.py": "def test_b():\n    pass\n"},
            "",
            "slow/test_b.py",
        ),
        ({f"examples/{path}": text for path, text in WEB.items()}, "", "examples/web/test/a.test.js"),
        ({"scripts/test_install.sh": "true"}, "", "scripts/test_install.sh"),
    ],
    ids=["by the command", "by the runner's settings", "an example", "a stray script"],
)
def test_files_that_the_project_leaves_out_are_only_listed(cli, bare, files, test, listed):
    bare(CALCULATOR | files, test).commit({"README.md": "Hello"})
    run = cli("regression")
    assert (outcome(run), gate(run)["left_out"], listed in run.out) == (STABLE, [listed], True)


@needs("make")
def test_make_test_is_detected(cli, bare, broken):
    bare({"Makefile": "all:\n\ttrue\ntest: all\n\ttest ! -e broken\n"}).commit(
        {"broken" if broken else "a.txt": "x"}
    )
    assert outcome(cli("regression"))[:2] == ((1, "UNSTABLE") if broken else (0, "STABLE"))


@needs("node")
def test_init_keeps_every_runner(cli, repo, broken):
    repo.git("checkout", "main")
    repo.write(CALCULATOR | JAVASCRIPT)
    cli("init")
    repo.commit()
    repo.git("checkout", "-B", "feature")
    repo.commit({"m.js": f"module.exports = {1 + broken};"})
    assert outcome(cli("regression", "--reruns", "1")) == (
        (1, "UNSTABLE", {"regression": ["is one"]}) if broken else STABLE
    )


@needs("node")
def test_a_change_may_bring_a_runner_or_drop_one_with_its_tests(cli, bare):
    repo = bare(CALCULATOR)
    repo.commit(JAVASCRIPT)
    assert outcome(cli("regression")) == STABLE
    repo.commit(dict.fromkeys(CALCULATOR))
    run = cli("regression")
    assert outcome(run) == (0, "STABLE", {"removed": [TESTS]})


@pytest.mark.parametrize("options", ["--ff", "-x"])
def test_the_projects_own_pytest_options_do_no_harm(cli, bare, broken, options, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--disable-plugin-autoload")
    repo = bare(
        CALCULATOR
        | {
            "pytest.ini": f"[pytest]\naddopts = {options}",
            "tests/test_a.py": "def test_old():\n    assert 0\n",
        }
    )
    repo.edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    assert outcome(cli("regression"))[::2] == (
        broken,
        {"pre-existing": ["test_old"]} | ({"regression": ["test_add"]} if broken else {}),
    )


GO_TEST = 'package a\nimport "testing"\n%sfunc TestX(t *testing.T) { if X != 1 { t.Fail() } }\n'
PANICS = "func TestOld(t *testing.T) { panic(1) }\nfunc TestFine(t *testing.T) {}\nfunc TestOlder(t *testing.T) { panic(2) }\n"
UNREACHED = {
    "after a panic": (
        {"go.mod": "module m.test/m\ngo 1.21\n", "a_test.go": GO_TEST % PANICS},
        "a.go",
        "package a\nconst X = {}\n",
        "TestX",
    ),
    "in a second module": (
        {
            "go.work": "go 1.21\nuse (\n\t.\n\t./two\n)\n",
            "go.mod": "module m.test/m\ngo 1.21\n",
            "a_test.go": GO_TEST % "const X = 1\n",
        }
        | {"two/go.mod": "module m.test/second\ngo 1.21\n", "two/a_test.go": GO_TEST % ""},
        "two/a.go",
        "package a\nconst X = {}\n",
        "TestX",
    ),
    "with no harness": (
        {
            "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n[[test]]\nname = "own"\nharness = false\n',
            "tests/own.rs": "fn main() { assert_eq!(m::X, 1) }",
        },
        "src/lib.rs",
        "pub const X: u8 = {};\n#[test] fn old() {{ panic!() }}\n#[test] fn fine() {{}}\n",
        "own/tests/own.rs",
    ),
}


@needs("go")
@needs("cargo")
@pytest.mark.parametrize("where", UNREACHED)
def test_tests_that_a_plain_run_does_not_reach(cli, bare, broken, where):
    files, path, source, name = UNREACHED[where]
    bare(files | {path: source.format(1)}).commit({path: source.format(1 + broken) + "\n"})
    status, _, classes = outcome(cli("regression"))
    classes.pop("pre-existing", None)
    assert (status, classes) == (broken, {"regression": [name]} if broken else {})


@pytest.mark.parametrize(
    ("settings", "status", "said"),
    [
        ({"regression": {"test": PYTEST.replace("pytest", "pytset")}}, 1, "`regression.test` does not work"),
        (
            {"regression": {"test": PYTEST, "setup": "pip3000 install"}},
            1,
            "`regression.setup` exited with status 127",
        ),
        ({"regression": {"test": PYTEST}, "ship": {"commands": "false"}}, 1, "`ship.commands` does not work"),
        ({"regression": {"test": f"{PYTEST} -q"}}, 0, "tried once, and work"),
        ({"regression": {"test": PYTEST}, "max_comments": 3}, 0, "No code has changed."),
    ],
)
def test_commands_in_new_settings_are_tried(workflow, project, settings, status, said):
    project.commit({".github/autoresearch.yml": json.dumps(settings)})
    ship = workflow.run_all()
    assert (ship.status, said in first_screen(workflow.summary)) == (status, True)


@pytest.mark.parametrize(
    ("settings", "keys"),
    [
        ("fail_on: never\non_incomplete: pass\ngates: predict", "`gates`, `fail_on`, `on_incomplete`."),
        ("paths: {ignore: src}\nship: {required: []}", "`paths.ignore`, `ship.required`."),
        ("fail_on: low\nself_dismiss: false\npaths: {ignore: '!vendor/**'}", None),
    ],
)
def test_a_change_that_loosens_the_gate_is_told_which_keys_do(cli, repo, settings, keys):
    repo.commit({".github/autoresearch.yml": settings})
    told = [
        note.partition("let more through: ")[2] for note in cli("review").json["notes"] if "let more" in note
    ]
    assert told == ([keys] if keys else [])
