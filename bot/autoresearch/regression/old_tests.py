"""Runs the base's version of the edited tests on the change's code."""

from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import pair
from autoresearch.regression.trials import Trial
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.suite import Suite, SuiteRun


def run_old_tests(
    base: SuiteRun, run: SuiteRun, candidate: Suite, edits: TestEdits
) -> tuple[Trial | None, dict[str, CaseResult]]:
    """The means to run them again, and their results by id. One that does not pass has had two tries."""
    passing = [base.cases[test] for test in base.passing]
    blobs = edits.old_versions(passing)
    if not blobs and not (
        any(map(edits.serves_tests, edits.added)) and _some_are_in_doubt(passing, run, edits)
    ):
        return None, {}
    say("Running the base's version of the edited tests on the change")
    change, mixed = candidate.checkout, edits.with_old_tests(blobs)
    checkout = Checkout(change.workspace, "the old tests", change.commit, mixed, change.plan)
    trial = Trial(candidate.on(checkout), base, TestEdits(edits.base.tree, mixed))
    # An edited fixture or helper can bear on any test, and a new file can give its namesakes other numbers.
    failing = [
        case
        for case in passing
        if edits.support or not blobs or not case.file or case.file in blobs or not run.passed(case.id)
        if case.file not in edits.edited or case.file in blobs
    ]
    results, alone = dict[str, CaseResult](), len(failing) < len(passing)
    for _ in range(2):
        if not failing:
            break
        try:
            if checkout.set_up():
                return None, {}
            again, found = trial.run(failing, alone)
        except StoppedError:
            return None, {}
        results |= {case.id: found.get(case.id) or again.why_not(case) for case in failing}
        failing = [case for case in failing if results[case.id].outcome is not CaseOutcome.PASS]
        # Alone, a test whose name varies is not found. So the second try is the whole suite.
        alone = False
    return trial, results


def _some_are_in_doubt(passing: list[CaseResult], run: SuiteRun, edits: TestEdits) -> bool:
    """A new test file explains nothing about a plain failure."""
    pairs = pair(passing, run.cases.values(), edits)
    return any(
        (after := pairs.get(case.id)) is None
        or after.outcome is CaseOutcome.SKIP
        or (after.outcome is CaseOutcome.FAIL and after.family)
        for case in passing
    )
