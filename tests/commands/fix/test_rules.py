import pytest

from autoresearch.commands.fix.collector import failures_of
from autoresearch.commands.fix.diagnostics import read_diagnostics
from autoresearch.commands.fix.faults import (
    Failures,
    Fault,
    FaultKind,
    harm,
    instability,
    next_fault,
    shortfall,
)
from autoresearch.domain.proofs import Edit
from autoresearch.domain.stability import ChangedTest, StabilityReport
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.review.verify.proof.patches import diff_between, edits_of
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.workspace.edit_policy import EditPolicy, files_named
from autoresearch.workspace.edits import apply_edits
from autoresearch.workspace.suite import WHOLE, SuiteRun


def survey(passed="", failed="", crashed="", skipped=""):
    faults = [Fault(name, FaultKind.CRASH) for name in crashed.split()] + [
        Fault(name, FaultKind.TEST) for name in failed.split()
    ]
    return Failures(
        tuple(faults), {n: n.partition("[")[0] for n in passed.split()}, frozenset(skipped.split())
    )


@pytest.mark.parametrize(
    ("before", "after", "objection"),
    [
        (survey("a", "b"), survey("a b"), ""),
        (survey("a", "b"), survey("a", "b"), "did not fall"),
        (survey("a", "b c"), survey("b c", "a"), "breaks a"),
        (survey("a", "b"), survey("a"), "stops b"),
        (survey("a", "b"), survey("a", skipped="b"), "stops b"),
        (survey("a", "b"), survey("b", skipped="a"), "stops a"),
        (survey("a", "b c"), survey("a", crashed="file"), "did not fall. New: file"),
        (survey("a[1]", "b"), survey("a[2] b"), ""),
        (survey("a[1] a[2]", "b"), survey("a[2] b", skipped="a[1]"), "stops a[1]"),
        (survey("a[1]", "a[2]"), survey("a[1]"), "stops a[2]"),
        (survey(crashed="file"), survey("a", "b c"), ""),
        (survey(crashed="one two"), survey(crashed="two"), ""),
        (survey("a", crashed="file"), survey("a"), "hides file"),
    ],
)
def test_what_counts_as_fewer_errors(before, after, objection):
    said = shortfall(before, after) or harm(before, after)
    assert objection in said if objection else not said


def test_skipping_a_module_that_cannot_be_imported_is_no_fix():
    whole, module = CaseResult(id=WHOLE, outcome="pass"), CaseResult(id="test_a.py", outcome="skip")
    before = failures_of(
        "pytest", SuiteRun(cases={WHOLE: whole}, errors=[module.but(outcome=CaseOutcome.FAIL)])
    )
    after = failures_of("pytest", SuiteRun(cases={WHOLE: whole, module.id: module}))
    assert (shortfall(before, after), before.comparable) == ("", False)
    assert "stops test_a.py from running" in harm(before, after)


def test_crashes_come_first_and_then_what_the_target_names():
    faults = survey(failed="t.py::one t.py::two", crashed="file").faults
    assert [next_fault(faults, done, "mend two").name for done in ((), {"file"})] == ["file", "t.py::two"]


def test_a_regression_that_does_not_run_is_still_an_error():
    assert survey("a", "b other", skipped="c").limit_to(["a", "b", "c", "d"]).failing == {"b", "c", "d"}


@pytest.mark.parametrize(
    ("output", "status", "kinds"),
    [
        (
            "a.py:1: error: Bad  [arg-type]\na.py:1: note: See\n./a.py:2:5: E501 Long\nFound 2 errors",
            1,
            "DIAGNOSTIC DIAGNOSTIC",
        ),
        ("F401 Unused\n --> a.py:1:8\n  |\n1 | import os", 1, "DIAGNOSTIC"),
        ("my app.ts(3,7): error TS2322: Type", 2, "DIAGNOSTIC"),
        ("a.py:1: error: invalid syntax  [syntax]", 2, "CRASH"),
        ("12:30 started\nlocalhost:80 is down", 1, "BREAKDOWN"),
        ("All checks passed!", 0, ""),
    ],
)
def test_reading_a_checker(output, status, kinds):
    found = read_diagnostics(Completed(Ending.EXITED, status, output, "", 0, 0), {"a.py", "my app.ts"})
    assert [fault.kind.name for fault in found.faults] == kinds.split()


def test_a_checker_that_is_cut_off_has_not_found_fewer_errors():
    found = read_diagnostics(Completed(Ending.TIMED_OUT, -9, "a.py:1: bad", "", 0, 0), {"a.py"})
    assert [fault.kind for fault in found.faults] == [FaultKind.BREAKDOWN]


def test_a_change_to_what_a_test_expects_is_discarded():
    report = StabilityReport(
        verdict="STABLE", commands={}, tests=[ChangedTest(id="t", shift="changed behaviour")]
    )
    assert instability(report).status == "discard"


@pytest.mark.parametrize(
    ("script", "path", "open_to_edits"),
    [
        ("python ./score.py --fast | tail -1", "score.py", False),
        ("cd tools && sh -c 'python score.py'", "tools/score.py", False),
        ("echo $(python -m perf.score)", "perf/score.py", False),
        ("python -m pytest", "pytest/__main__.py", False),
        ("run --data=cases.csv", "cases.csv", False),
        ("grep -cf words.txt app.js; grep -f banned.txt app.js", "banned.txt", False),
        ("wc -c < app.js", "app.js", True),
        ("python -m mypy src/app.py", "src/app.py", True),
        ("PYTHONPATH=src python score.py", "src/app.py", True),
        *(
            ("true", path, False)
            for path in ("tests/data.json", "a/conftest.py", "pyproject.toml", "Makefile")
        ),
        *(
            ("true", path, False)
            for path in (".eslintrc.json", ".gitignore", "benchmarks/a.py", "sitecustomize.py")
        ),
    ],
)
def test_what_measures_a_change_is_fenced_off(script, path, open_to_edits):
    assert (not EditPolicy(judges=files_named(script)).objection(path)) == open_to_edits


@pytest.mark.parametrize(
    ("path", "before", "after", "objection"),
    [
        ("a.py", "x", "x  # type: ignore[misc]", "suppression"),
        ("a.py", "x  # noqa: E1", "x  # noqa: E1, F401", "suppression"),
        ("a.py", "x  # noqa: E1", "y  # noqa: E1", ""),
        ("a.ts", "x", "// @ts-ignore\nx", "suppression"),
        ("a.rs", "x", "#[allow(dead_code)]\nx", "suppression"),
        ("a.rs", "x\n#[cfg(test)]\nassert!(a)", "x\n#[cfg(test)]\nassert!(true)", "tests within"),
        ("a.rs", "x\n#[cfg(test)]\nassert!(a)", "y\n#[cfg(test)]\nassert!(a)", ""),
        ("a.py", '"""\n>>> f()\n1\n"""\nx', '"""\n>>> f()\n2\n"""\nx', "tests within"),
        ("a.py", '"""\n>>> f()\n1\n"""\nx', '"""\n>>> f()\n1\n"""\ny', ""),
        ("a.py", '"""\n>>> f()\n1\n"""', '"""\n>>> f()\n1\n>>> g()\n2\n"""', ""),
        ("a.py", '"""\n>>> f()\n1\n"""', '"""\n>>> f()\n1\n2\n"""', "tests within"),
        ("a.py", '"""\n>>> f()\n1\n"""', '"""\n>>> f = g\n>>> f()\n1\n"""', "tests within"),
    ],
)
def test_what_an_edit_may_not_do_within_a_file(path, before, after, objection):
    said = EditPolicy().objection_to_text(path, before, after)
    assert objection in said if objection else not said


@pytest.mark.parametrize(("edited", "is_kept"), [(["checks.py"], False), (["registry.py"], True)])
def test_a_test_may_go_with_an_entry_of_the_code_but_not_by_an_edit_of_its_file(edited, is_kept):
    removed = ChangedTest(id="t[old]", shift="removed", path="checks.py")
    report = StabilityReport(verdict="STABLE", commands={}, tests=[removed])
    assert (instability(report, edited) is None) == is_kept


def test_a_tested_fix_is_read_back_from_its_diff(repo):
    lines = [f"line {n}\n" for n in range(30)]
    repo.commit({"a.py": "".join(lines) + "\n-- last"})
    edits = [("a.py", "line 2\n", ""), ("a.py", "-- last", "++ end"), ("new file.py", "", "new\n")]
    with Git(repo.folder) as git:
        before = Tree(git, repo.head)
        after = apply_edits(before, [Edit(path=path, old=old, new=new) for path, old, new in edits])
        assert apply_edits(before, edits_of(diff_between(before, after))).blobs == after.blobs
