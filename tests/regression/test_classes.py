"""Each way that a test's result can differ, with real runs of pytest."""

import time
from types import SimpleNamespace

import pytest

from autoresearch.sandbox import supervision
from tests.support.calculator import ADD, HALF, SETTINGS, SOURCE, TESTS, gate, shifts

# After a single rerun there is no bisection.
BISECTING = SETTINGS.replace("reruns: 1", "reruns: 2")


def test_a_regression_leads_with_the_test_its_message_and_the_commit(cli, project):
    project.configure(BISECTING)
    project.commit({"a.txt": "a"})
    project.write({SOURCE: project.read(SOURCE).replace("a + b", "a - b")})
    bad = project.commit(message="Simplify add")
    project.commit({"b.txt": "b"})
    project.commit({"c.txt": "c"})

    run = cli("regression")

    assert (run.status, gate(run)["verdict"], gate(run)["regressions"]) == (1, "UNSTABLE", [ADD])
    assert run.out.startswith(
        "Tests: 1 passed on both sides, 1 regressed, 0 flaky, 0 removed, 0 could not run.\n\n"
        f"REGRESSION  {ADD}\n  {TESTS}:5\n  | assert -1 == 5"
    )
    assert (
        f"It failed 2 of 2 runs on the change and 0 of 2 on the base. First bad commit: {bad[:7]} Simplify add"
        in run.out
    )
    for detail in ("Score: (0.30 x 100", "integration-e2e, api-contract", "The chance that 2 reruns"):
        assert (detail in run.out, detail in (run.folder / "summary.md").read_text()) == (False, True)
    assert f"**Regression: `{ADD}`** at `{TESTS}:5`" in (run.folder / "summary.md").read_text()
    assert f"{ADD}\tregression\t{bad}" in (run.folder / "regression-results.tsv").read_text()


def test_uncommitted_work_is_the_candidate(cli, project):
    project.configure(BISECTING)
    project.commit({"a.txt": "a"})
    project.write({SOURCE: project.read(SOURCE).replace("a + b", "a - b")})
    assert "It broke in uncommitted work." in cli("regression").out


@pytest.mark.parametrize(
    ("code", "message"),
    [("import missing_module\n", "missing_module"), ("import os\nos._exit(0)\n", "report")],
    ids=["import error", "exits 0 early"],
)
def test_tests_that_are_lost_are_regressions(cli, project, code, message):
    project.commit({SOURCE: code + project.read(SOURCE)})
    run = cli("regression")
    assert shifts(run) == {ADD: "regression", HALF: "regression"}
    assert message in gate(run)["tests"][0]["message"]


def test_a_runner_that_stops_half_way_with_status_0_is_not_stable(cli, project):
    project.edit(SOURCE, "return a / 2", "__import__('pytest').exit('done', returncode=0)")
    assert gate(cli("regression"))["regressions"] == [HALF]


def test_a_hang_is_pinned_on_its_test(cli, project, monkeypatch, tmp_path):
    # Each hang moves the clock on by a day. A short limit would also stop sound runs on a busy machine.
    hangs = tmp_path / "hangs"
    hangs.touch()
    clock = SimpleNamespace(
        time=time.time, monotonic=lambda: time.monotonic() + 86_400 * hangs.stat().st_size
    )
    monkeypatch.setattr(supervision, "time", clock)
    hang = f"open('{hangs}', 'ab', buffering=0).write(b'x'); __import__('time').sleep(600)"
    project.edit(SOURCE, "return a / 2", hang)
    run = cli("regression")
    assert (shifts(run), "time limit" in run.out) == ({HALF: "regression"}, True)


def test_a_setup_that_only_the_change_breaks_is_a_regression(cli, project):
    project.configure(SETTINGS + "  setup: test ! -e broken\n")
    project.commit({"broken": "x"})
    run = cli("regression")
    assert (run.status, "`setup` exited with status 1" in run.out) == (1, True)


def test_old_failures_new_tests_and_removals_do_not_block(cli, project):
    old = "def test_old():\n    assert 0\n\ndef test_deleted():\n    pass\n\ndef test_skipped():\n    pass\n"
    project.on_main({"tests/test_more.py": old})
    new = "import pytest\ndef test_old():\n    assert 0\n\ndef test_new():\n    assert 0\n\n@pytest.mark.skip\ndef test_skipped():\n    pass\n"
    project.commit({"tests/test_more.py": new})
    run = cli("regression")
    assert (run.status, gate(run)["verdict"]) == (0, "STABLE")
    assert {name.partition("::")[2]: shift for name, shift in shifts(run).items()} == {
        "test_old": "pre-existing",
        "test_new": "new coverage",
        "test_deleted": "removed",
        "test_skipped": "removed",
    }


def test_an_edited_test_whose_old_version_fails_is_changed_behaviour(cli, project):
    project.edit(SOURCE, "a / 2", "a // 2")
    project.edit(TESTS, "== 1.5", "== 1")
    run = cli("regression")
    assert (run.status, shifts(run)) == (0, {HALF: "changed behaviour"})


def test_a_failure_that_needs_the_full_suite_is_still_a_regression(cli, project):
    polluting = "seen = []\ndef add(a, b):\n    seen.append(a)\n    return a + b\ndef half(a):\n    return a / 2 + len(seen)\n"
    project.commit({SOURCE: polluting})
    run = cli("regression")
    assert (shifts(run), "only within the full suite" in run.out) == ({HALF: "regression"}, True)


def test_a_change_cannot_edit_the_gates_settings(cli, project):
    project.edit(SOURCE, "a + b", "a - b")
    project.commit({".github/autoresearch.yml": "regression: {test: 'true'}"})
    assert gate(cli("regression"))["regressions"] == [ADD]


def test_deselecting_an_untouched_test_is_not_deleting_it(cli, project):
    project.commit({"pytest.ini": f"[pytest]\naddopts = --deselect {ADD}\n"})
    assert gate(cli("regression"))["regressions"] == [ADD]


def test_skipping_everything_compares_nothing(cli, project):
    project.commit(
        {"tests/conftest.py": "import pytest\n@pytest.fixture(autouse=True)\ndef no():\n    pytest.skip()\n"}
    )
    run = cli("regression")
    assert (run.status, gate(run)["verdict"]) == (3, "BASELINE_UNAVAILABLE")


@pytest.mark.parametrize(
    ("old", "new", "removed"),
    [
        ("from calc", "import pytest\npytest.importorskip('absent')\nfrom calc", {ADD, HALF}),
        ("def test_half", "@__import__('pytest').mark.slow\ndef test_half", {HALF}),
        ("def test_half():\n   ", "# def test_half():\n#", {HALF}),
    ],
)
def test_ordinary_ways_to_turn_a_test_off_only_warn(cli, project, old, new, removed):
    project.on_main(
        {
            "tests/test_other.py": "def test_other():\n    pass\n",
            "pytest.ini": "[pytest]\naddopts = -m 'not slow'\n",
        }
    )
    project.edit(TESTS, old, new)
    run = cli("regression")
    assert (run.status, shifts(run)) == (0, dict.fromkeys(removed, "removed"))


def test_deleting_a_test_does_not_excuse_its_namesake(cli, project):
    project.on_main({"tests/test_z.py": "def test_add():\n    pass\n"})
    project.commit({"tests/test_z.py": None, SOURCE: "def broken(:\n"})
    assert gate(cli("regression"))["regressions"] == [ADD, HALF]


def test_a_base_that_stops_at_an_old_failure_is_not_compared(cli, project):
    project.on_main(
        {
            "tests/test_a.py": "def test_fine():\n    pass\ndef test_old():\n    assert 0\n",
            "pytest.ini": "[pytest]\naddopts = -x\n",
        }
    )
    project.edit(SOURCE, "a + b", "a - b")
    run = cli("regression")
    assert (run.status, "such as -x" in run.out) == (3, True)
