"""The gate around the tests: flakes, the cache, isolation and limits. Shell scripts that print TAP keep it quick."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from autoresearch.domain.stability import Dimension
from autoresearch.regression.bisection import first_bad
from autoresearch.regression.reruns import blind_spot
from autoresearch.regression.score import flakiness_score, verdict, weighted_score
from tests.support.calculator import ADD, CALCULATOR, SOURCE, TESTS, gate, shifts
from tests.support.harness import PROGRAM
from tests.support.shop import BEFORE
from tests.support.waiting import eventually

needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


def tap(*conditions, names=("steady", "other")):
    """Each test passes if its shell condition holds. $n counts the runs beside this checkout, from 1."""
    lines = ["echo x >> ../runs; n=$(wc -l < ../runs)", "echo 'TAP version 13'", f"echo 1..{len(conditions)}"]
    for number, (name, condition) in enumerate(zip(names, conditions, strict=True), 1):
        lines.append(
            f"if {condition}; then echo 'ok {number} - {name}'; else echo 'not ok {number} - {name}'; fi"
        )
    return "\n".join(lines) + "\n"


@pytest.fixture
def compare(cli, repo):
    def run(base, candidate, *arguments, settings=""):
        # With no Python left in it, no checkout needs an environment.
        files = dict.fromkeys(BEFORE) | {"t.sh": base}
        repo.on_main(files | {".github/autoresearch.yml": f"regression:\n  test: sh t.sh\n  {settings}"})
        repo.commit({"t.sh": candidate, "changed": "x"})
        return cli("regression", *arguments)

    return run


def test_a_test_that_flakes_on_both_sides_does_not_block(compare):
    run = compare(tap("true", "[ $((n % 2)) = 1 ]"), tap("true", "[ $((n % 2)) = 0 ]"))
    assert (run.status, gate(run)["flaky"], gate(run)["score"]) == (0, ["other"], 100)
    assert gate(run)["tests"][0]["candidate_only"] is False


def test_one_failure_on_the_change_is_flaky_and_noted(compare):
    run = compare(tap("true", "true"), tap("true", "[ $n != 1 ]"))
    assert (run.status, gate(run)["tests"][0]["candidate_only"]) == (0, True)
    assert "1-(1-p)^5" in (run.folder / "summary.md").read_text()


def test_a_test_that_became_unreliable_costs_20_points(compare):
    run = compare(tap("true", "true"), tap("true", "[ $((n % 2)) = 0 ]"))
    assert (run.status, gate(run)["regressions"], gate(run)["score"]) == (1, [], 80)
    assert "Score: (0.30 x 80 (flakiness)) / 0.30 = 80" in run.out
    unfolded, _, folded = (run.folder / "summary.md").read_text().partition("<details>")
    assert ("Score: " in unfolded, "The chance" in unfolded, "The chance" in folded) == (True, False, True)


def test_a_repeated_name_does_not_mask_a_failure(compare):
    names = ("same", "same", "same")
    assert (
        compare(tap("true", "true", "false", names=names), tap("false", "true", "false", names=names)).status
        == 1
    )


@pytest.mark.parametrize(
    "candidate",
    ["exit 0", "echo 'TAP version 13'; echo 1..2; echo 'ok 1 - steady'", tap("true", "true") + "exit 1"],
)
def test_a_cut_off_report_or_an_unexplained_status_is_never_stable(compare, candidate):
    assert compare(tap("true", "true"), candidate).status == 1


def test_one_broken_run_does_not_make_every_test_a_suspect(compare):
    run = compare(
        tap("true", "true"), "[ -e ../runs ] || { touch ../runs; echo 1..2; exit 9; }\n" + tap("true", "true")
    )
    assert (run.status, gate(run)["flaky"], gate(run)["runs"]) == (0, ["(the test command)"], 3)


@pytest.mark.parametrize(
    ("base", "candidate", "status"),
    [("true", "true", 0), ("true", "false", 1), ("false", "false", 3), ("false", "true", 0)],
)
def test_with_only_an_exit_status(compare, base, candidate, status):
    run = compare(base, candidate)
    assert (run.status, "test passed on" in run.out, "Tests: 1 passed" in run.out) == (status, False, False)
    if status != 3:
        assert "Only the exit status of 1 command was compared" in run.out and "`{report}`" in run.out


def test_a_command_is_not_counted_among_the_tests_beside_it(compare):
    run = compare(tap("true", "true"), tap("true", "true"), settings="e2e: 'true'")
    assert "Tests: 2 tests and 1 whole command passed on both sides" in run.out


def test_a_configured_dimension_that_did_not_run_is_named(compare):
    run = compare("true", "true", settings="api_contract: {command: 'false'}")
    assert (run.status, "Did not run: api-contract.\n" in run.out) == (3, True)


def test_running_out_of_runs_is_incomplete(compare):
    run = compare(tap("true", "true"), tap("true", "false"), "--max-runs", "4")
    assert (run.status, gate(run)["runs"], "max_runs" in gate(run)["reason"]) == (3, 4, True)


def test_e2e_and_the_other_dimensions_count(compare):
    settings = (
        "e2e: test ! -e changed\n  api_contract: {command: 'test -e changed || echo GET /orders; echo GET /'}"
    )
    run = compare("true", "true", settings=settings)
    assert gate(run)["reason"] == "UNSTABLE: 1 integration-e2e regression, 1 api-contract regression."
    assert "GET /orders" in (run.folder / "summary.md").read_text()


def test_the_base_is_cached_by_environment_too(compare, cli, monkeypatch):
    assert gate(compare(tap("true", "true"), tap("true", "true")))["runs"] == 2
    assert gate(cli("regression"))["runs"] == 1
    monkeypatch.setenv("FEATURE", "on")
    assert gate(cli("regression"))["runs"] == 2


def test_a_remembered_failure_is_rerun_before_it_excuses_anything(compare, cli, tmp_path):
    assert compare(tap("true", f"[ -e {tmp_path}/mended ]"), tap("true", "false")).status == 0
    (tmp_path / "mended").touch()
    assert gate(cli("regression"))["regressions"] == ["other"]


def test_no_tests_is_skipped_and_pytest_is_detected(cli, repo):
    repo.commit({"a.txt": "a"})
    assert gate(cli("regression"))["result"] == "SKIPPED"
    repo.on_main(CALCULATOR)
    run = cli("regression")
    assert (gate(run)["verdict"], "Detected pytest; test: python -m pytest" in run.err) == ("STABLE", True)


@pytest.mark.parametrize(
    ("python", "namespace"), [("python", ""), ("{outer}/bin/python", ""), ("python", "acme.")]
)
def test_an_editable_install_cannot_point_both_sides_at_one_tree(
    cli, repo, tmp_path, monkeypatch, python, namespace
):
    outer = tmp_path / "outer"
    venv.create(outer, symlinks=True)
    (next(outer.glob("lib/*/site-packages")) / "calc.pth").write_text(
        f"{repo.folder}/code\n{Path(pytest.__file__).parents[1]}\n"
    )
    monkeypatch.setenv("PATH", f"{outer}/bin{os.pathsep}{os.environ['PATH']}")
    source = SOURCE.replace("src/", f"code/{namespace.replace('.', '/')}")
    repo.on_main(
        {source: CALCULATOR[SOURCE], TESTS: CALCULATOR[TESTS].replace("from calc", f"from {namespace}calc")}
    )
    repo.edit(source, "a + b", "a - b")
    test = python.format(outer=outer) + " -m pytest --junitxml={report}"
    run = cli("regression", "--reruns", "1", "--test", test)
    assert shifts(run) == {ADD: "regression"}


def test_a_package_that_setup_installs_hides_the_plugins_of_the_users_own_copy(
    cli, project, tmp_path, monkeypatch
):
    outer = tmp_path / "outer"
    venv.create(outer, symlinks=True)
    packages = next(outer.glob("lib/*/site-packages"))
    (packages / "pytest.pth").write_text(f"{Path(pytest.__file__).parents[1]}\n")
    for name, plugin in (
        ("dirs", ""),
        ("clock", "import pytest\nhour = pytest.fixture(name='hour')(lambda: 9)"),
    ):
        files = {
            f"{name}/__init__.py": "",
            f"{name}/plugin.py": plugin,
            f"{name}-2.dist-info/METADATA": f"Name: {name}\nVersion: 2\n",
            f"{name}-2.dist-info/entry_points.txt": f"[pytest11]\n{name} = {name}.plugin\n",
        }
        for path, text in files.items():
            (packages / path).parent.mkdir(exist_ok=True)
            (packages / path).write_text(text)
    monkeypatch.setenv("PATH", f"{outer}/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("PYTEST_ADDOPTS")
    install = (
        "cd $VIRTUAL_ENV/lib/*/site-packages && mkdir dirs Dirs-1.dist-info && touch dirs/__init__.py"
        " && echo 'Name: Dirs' > Dirs-1.dist-info/METADATA"
    )
    project.edit(TESTS, "def test_add(", "def test_hour(hour):\n    assert hour == 9\n\n\ndef test_add(")
    run = cli("regression", "--setup", install, "--test", "python -m pytest --junitxml={report}")
    assert gate(run)["verdict"] == "STABLE"
    assert [test["fails_on_change"] for test in gate(run)["new_tests"]] == [False]


def test_what_setup_installs_stays_on_its_side(cli, project):
    install = "python -c \"import sysconfig, shutil; shutil.copytree('src/calc', sysconfig.get_path('purelib') + '/calc')\""
    project.edit(SOURCE, "a + b", "a - b")
    run = cli("regression", "--reruns", "1", "--setup", install, "--test", "pytest --junitxml={report}")
    assert shifts(run) == {ADD: "regression"}
    assert subprocess.run([sys.executable, "-c", "import calc"], capture_output=True).returncode == 1


def test_checkouts_are_removed_even_after_a_kill(repo, tmp_path):
    repo.commit({"a.txt": "a"})
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    command = [PROGRAM, "regression", "--test", "touch started; sleep 100"]
    process = subprocess.Popen(command, cwd=repo.folder, env=os.environ | {"TMPDIR": str(temporary)})
    try:
        eventually(lambda: list(temporary.glob("*/*/tree/started")))
    finally:
        process.kill()
        process.wait()
    eventually(lambda: not list(temporary.iterdir()), seconds=60)
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_a_secret_in_a_tests_output_is_not_written(compare, tmp_path):
    secret = "ghp_" + "a1B2" * 9
    run = compare("true", f"echo {secret}; false")
    written = "".join(
        file.read_text() for file in (*run.folder.iterdir(), *(tmp_path / "cache/baselines").iterdir())
    )
    assert "[REDACTED_SECRET]" in run.out and secret not in run.out + written


@needs_sandbox
def test_in_the_sandbox_tests_run_and_cannot_see_the_users_repository(cli, project):
    project.git("config", "http.extraheader", "planted")
    peek = f"import os\ndef test_peek():\n    assert not os.path.exists('{project.folder}/.git/config')\n"
    project.edit(SOURCE, "a + b", "a - b")
    project.commit({"tests/test_peek.py": peek})
    assert shifts(cli("regression", "--sandbox", "--no-bisect")) == {ADD: "regression"}
    assert shifts(cli("regression", "--no-bisect"))["tests/test_peek.py::test_peek"] == "new coverage"


def test_the_regression_job(workflow, project, hub):
    project.edit(SOURCE, "a + b", "a - b")
    run = workflow.run("regression", ANTHROPIC_API_KEY="", GITHUB_TOKEN=hub.add_token(write=set()))
    assert (run.status, run.outputs["verdict"], hub.requests) == (1, "UNSTABLE", [])
    verdict = json.loads(Path(run.outputs["verdict-file"]).read_text())
    assert (verdict["base"], verdict["head"]) == (project.git("rev-parse", "main"), project.head)
    assert (verdict["base"], verdict["head"]) == (run.outputs["base"], run.outputs["head"])
    assert "file=tests/test_calc.py,line=5,endLine=5::assert -1 == 5" in run.out


@pytest.mark.parametrize("job", ["review", "regression"])
def test_beside_a_key_nothing_runs_without_a_working_sandbox(workflow, repo, tmp_path, job):
    broken = tmp_path / "bin/bwrap"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1\n")
    broken.chmod(0o755)
    repo.configure(f"regression: {{test: touch {tmp_path}/ran}}")
    repo.commit({"a.txt": "a"})
    run = workflow.run(job, AUTORESEARCH_GATES="regression", PATH=f"{broken.parent}:{os.environ['PATH']}")
    assert (run.status, (tmp_path / "ran").exists()) == (3, False)


@pytest.mark.parametrize(
    ("scores", "score", "expected"),
    [
        ({"flakiness": 100, "performance": 90}, 95, "STABLE"),
        ({"flakiness": 100, "performance": 89.9}, 94.95, "UNSTABLE"),
        ({"flakiness": 80, "performance": 100, "resource": 50, "visual-ui": 100}, 84, "UNSTABLE"),
        ({"flakiness": 100, "resource": 90}, 96, "STABLE"),
    ],
)
def test_the_score_is_a_weighted_mean_of_what_ran(scores, score, expected):
    dimensions = [Dimension(name=name, summary="", score=value) for name, value in scores.items()]
    assert (weighted_score(dimensions)[0], verdict(dimensions)) == (score, expected)
    assert verdict([*dimensions, Dimension(name="functional", summary="", breaks=("a",))]) == "UNSTABLE"


def test_flakiness_and_the_blind_spot():
    assert [flakiness_score(n) for n in (0, 1, 5, 6)] == [100, 80, 0, 0]
    assert "5% of runs: 23%, 20% of runs: 67%, 50% of runs: 97%" in blind_spot(5)


@pytest.mark.parametrize(
    ("history", "found"), [("b", 0), ("gggb", 3), ("bbbb", 0), ("g?gbb", 3), ("g??bb", None), ("gb?bb", 1)]
)
def test_bisection_skips_what_it_cannot_run(history, found):
    assert first_bad(len(history), lambda n: {"g": False, "b": True, "?": None}[history[n]]) == found


def test_running_out_of_runs_keeps_a_confirmed_regression(compare):
    run = compare(tap("true", "true"), tap("false", "[ $n != 1 ]"), "--max-runs", "14")
    assert (run.status, gate(run)["regressions"]) == (1, ["steady"])


def test_a_test_with_a_computed_name_goes_with_its_data(cli, repo):
    script = 'set -- data/*; echo "TAP version 13"; echo 1..$#; for f; do echo "ok - reads $f"; done'
    repo.on_main({"t.sh": script, "data/a": "a", "data/b": "b"})
    repo.commit({"data/b": None})
    assert shifts(cli("regression", "--test", "sh t.sh")) == {"reads data/b": "removed"}


def test_a_secret_in_a_tests_name_is_not_cached(compare, tmp_path):
    script = tap("true", "true", names=("steady", "accepts ghp_" + "a1B2" * 9))
    assert (compare(script, script).status, list(tmp_path.glob("cache/baselines/*"))) == (0, [])
