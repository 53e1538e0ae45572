"""A run that could not be made is neither an old failure nor the change's fault."""

import subprocess

import pytest

from tests.support.calculator import (
    CALCULATOR,
    PYTEST,
    SETTINGS,
    SOURCE,
    TESTS,
    break_add,
    gate,
    outcome,
    shifts,
)
from tests.support.harness import PROGRAM
from tests.support.runners import JEST_JUNIT, needs, needs_modules

MANY = "".join(f"def test_{n}({{0}}):\n    pass\n" for n in range(20))
UNLOADABLE = {
    "an import": "import absent_package\n" + MANY.format(""),
    "a fixture": "import pytest\n@pytest.fixture\ndef env():\n    open('absent_package.env')\n"
    + MANY.format("env"),
}
KEEP_GOING = SETTINGS.replace("pytest ", "pytest --continue-on-collection-errors ")


@pytest.mark.parametrize("cause", UNLOADABLE)
def test_many_tests_that_cannot_load_leave_no_baseline(cli, project, cause):
    project.on_main({"tests/test_many.py": UNLOADABLE[cause], ".github/autoresearch.yml": KEEP_GOING})
    project.commit({"README.md": "Hello"})
    run = cli("regression")
    assert (run.status, gate(run)["verdict"], gate(run)["counts"]["could_not_run"]) == (
        3,
        "BASELINE_UNAVAILABLE",
        20,
    )
    assert all(
        text in gate(run)["reason"] for text in ("absent_package", "tests/test_many.py", "regression.setup")
    )
    # Now the base is remembered, without its messages.
    assert gate(cli("regression"))["reason"] == gate(run)["reason"]

    project.configure(KEEP_GOING + "  allow_not_run: tests/test_many.py\n")
    assert outcome(cli("regression"))[:2] == (0, "STABLE")


@pytest.mark.parametrize(("path", "status"), [("src/calc/other.py", 0), ("src/calc/deep.py", 3)])
def test_one_that_cannot_load_counts_if_the_change_touches_what_it_imports(cli, project, path, status):
    files = {
        "tests/test_one.py": "import calc.opt, absent\ndef test_one():\n    pass\n",
        "src/calc/opt.py": "from . import deep\n",
    }
    project.on_main(files | {path: "", "src/calc/deep.py": "", ".github/autoresearch.yml": KEEP_GOING})
    project.commit({path: "x = 1\n"})
    run = cli("regression")
    assert (run.status, shifts(run), path in gate(run)["reason"]) == (
        status,
        {"tests/test_one.py": "could not run"},
        bool(status),
    )


@needs_modules
def test_suites_that_the_report_leaves_out_on_both_sides(cli, bare):
    many = "require('absent');\n" + "".join(f"test('case {n}', () => {{}});\n" for n in range(20))
    bare({"package.json": "{}", "a.test.js": many, "b.test.js": "test('fine', () => {})"}, JEST_JUNIT).commit(
        {"a.txt": "a"}
    )
    run = cli("regression")
    assert (run.status, "20 tests could not run on either side, in a.test.js" in gate(run)["reason"]) == (
        3,
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("pass", "assert 0", 1),
        ("pass", "pass", 0),
        ("assert 0", "assert 0", 0),
        ("pass", "assert os.path.exists('../ran') or open('../ran', 'w').close()", 0),
    ],
    ids=["green turns red", "green stays green", "already red", "only flaky"],
)
def test_ship_fails_if_a_green_suite_would_turn_red(cli, project, old, new, status):
    project.on_main({"tests/test_old.py": f"def test_old():\n    {old}\n"})
    project.commit({"tests/test_new.py": f"import os\ndef test_new():\n    {new}\n"})
    run = cli("review", "--gates", "regression,ship")
    assert (run.status, gate(run)["verdict"], "turn a green suite red" in run.out) == (
        status,
        "STABLE",
        bool(status),
    )


def test_the_ship_job_hears_that_a_suite_would_turn_red(workflow, project):
    project.configure(SETTINGS + "gates: regression")
    project.commit({"tests/test_new.py": "import absent\n"})
    project.configure(KEEP_GOING + "gates: regression")
    ship = workflow.run_all()
    assert (ship.regression.status, ship.status, "turn a green suite red" in workflow.summary) == (0, 1, True)


@pytest.mark.parametrize(
    "test", ["python -m pytest -q", PYTEST, f"{PYTEST} -x"], ids=["by status", "by report", "failing fast"]
)
@pytest.mark.parametrize(
    ("source", "status"), [(CALCULATOR[SOURCE], 0), ("import absent  # still\n", 3)], ids=["repaired", "not"]
)
def test_a_red_base_can_be_repaired(cli, project, test, source, status):
    project.on_main({SOURCE: "import absent\n"})
    project.commit({SOURCE: source})
    run = cli("regression", "--test", test)
    assert (run.status, "the change makes them pass" in run.out) == (status, not status)


def test_a_missing_report_is_named_as_the_cause(cli, project, broken):
    project.on_main({"tests/test_many.py": MANY.format("")})
    break_add(project) if broken else project.write({"a.txt": "a"})
    run = cli("regression", "--test", "python -m pytest --junitxml=out; s=$?; mv out {report}; exit $s")
    assert (run.status, len(gate(run)["regressions"])) == (broken, broken)
    assert gate(run)["counts"]["could_not_run"] == 22 * broken
    assert ("The report was not written. The command runs under `bash -e`" in gate(run)["reason"]) == broken


@needs("bwrap")
@pytest.mark.parametrize(("megabytes", "status"), [(30, 3), (1, 0)])
def test_a_disk_that_fills_is_named(project, tmp_path, megabytes, status):
    # The base's run fits, and leaves too little for the change's.
    project.on_main(
        {
            "tests/test_big.py": f"def test_big():\n    with open('big', 'wb') as file:\n        file.write(bytes({megabytes}_000_000))\n"
        }
    )
    project.commit({"README.md": "Hello"})
    (disk := tmp_path / "disk").mkdir()
    small = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        "--size",
        "50000000",
        "--tmpfs",
        disk,
        "--setenv",
        "TMPDIR",
        disk,
    ]
    done = subprocess.run([*small, PROGRAM, "regression"], cwd=project.folder, capture_output=True, text=True)
    assert (done.returncode, "The disk filled up" in done.stdout, "First bad" in done.stdout) == (
        status,
        bool(status),
        False,
    )


def test_a_broken_test_about_full_disks_is_a_regression(cli, project):
    project.on_main({TESTS: CALCULATOR[TESTS].replace("== 5", "== 5, 'No space left on device'")})
    break_add(project)
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


@pytest.mark.parametrize(
    ("limit", "test", "said"),
    [
        (
            "timeout_minutes: 0.005",
            "sleep 60",
            "time limit of 0.005 minutes. Raise `regression.timeout_minutes`.",
        ),
        (
            "memory_mb: 40",
            "python -c 'import time; x = b\"x\" * 200_000_000; time.sleep(60)'",
            "memory limit of 40 MB. Raise `regression.memory_mb`.",
        ),
    ],
)
def test_a_base_that_passes_a_limit_gives_the_figure_and_the_setting(cli, bare, limit, test, said):
    repo = bare({"t.sh": test})
    repo.configure(f"regression: {{test: sh t.sh, {limit}}}")
    repo.commit({"a.txt": "a"})
    run = cli("regression")
    assert (run.status, gate(run)["reason"].endswith(said)) == (3, True)
