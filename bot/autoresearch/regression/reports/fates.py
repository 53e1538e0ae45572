"""Settles one leg's account without the old tests, and perhaps without any rerun."""

from dataclasses import replace

from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.account import Entry
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.reruns import Suspect
from autoresearch.workspace.suite import SuiteRun

FAILURES = (TestChange.REGRESSION, TestChange.NEW_COVERAGE)


def by_edits(entry: Entry, after: CaseResult | None, base: SuiteRun, edits: TestEdits) -> Entry:
    """`after` is the test's result on the change, if it has one."""
    before, case = entry.before, entry.case
    if entry.failed:
        return replace(entry, change=TestChange.REGRESSION, rerun=None)
    if (
        entry.change is TestChange.NEW_COVERAGE
        and case.id not in base.cases
        and not case.ran
        and entry.evidence
    ):
        # A file fails around tests that pass, as when its teardown does.
        owned = (base.cases[test] for test in base.passing)
        if any(
            (case.file and test.file == case.file) or test.id.startswith(f"{case.id}::") for test in owned
        ):
            return replace(entry, change=TestChange.REGRESSION, evidence="")
    if not (before and entry.change is TestChange.UNEXPLAINED):
        return entry
    how = "now skipped" if after else "no longer run"
    if edits.gains_a_switch(before) or (after and edits.is_rewritten(before)):
        return Entry(before, TestChange.REMOVED, f"{how}, by an edit to its own definition", before)
    return replace(entry, evidence=f"{how}, with no edit that deletes or skips it")


def retried(before: CaseResult | None, after: CaseResult) -> Entry | None:
    """For a test that passed only when its runner tried it again."""
    if not (after.retried and after.outcome is CaseOutcome.PASS):
        return None
    is_new = before is None or (before.outcome is CaseOutcome.PASS and not before.retried)
    return Entry(after, TestChange.FLAKY, "passed when the runner tried it again", candidate_only=is_new)


def by_reruns(entry: Entry, suspect: Suspect | None, where: str, *, in_matrix: bool) -> Entry:
    """In a matrix, a pass shows nothing: the machine that reran it may be unlike the leg that failed."""
    failed = f"failed in {where}"
    if suspect is None:
        return replace(entry, evidence=f"{failed}, and was not rerun")
    total = suspect.total
    runs = (
        f"{total}" if entry.before else f"failed {total.candidate_failures} of {total.candidate_runs} reruns"
    )
    varies = any(
        0 < mode.candidate_failures < mode.candidate_runs or 0 < mode.base_failures < mode.base_runs
        for mode in (suspect.alone, suspect.in_suite)
    )
    if suspect.regression:
        return replace(entry, evidence=f"{failed}, then {runs}")
    if not total.candidate_passed:
        return replace(entry, evidence=f"{failed}, then {runs}, so the reruns show nothing")
    if in_matrix and not varies:
        return replace(entry, evidence=f"{failed}, then {runs}, on a machine that may be unlike that leg's")
    return replace(
        entry,
        change=TestChange.FLAKY,
        evidence=f"{failed}, then {runs}",
        candidate_only=not total.base_failures,
    )
