"""Runs the base's version of edited tests against the change, to show behaviour that it altered."""

from autoresearch.commands.regression.removals import Removals
from autoresearch.core.stability import Shift, ShiftedTest
from autoresearch.execution.runners import CaseResult
from autoresearch.lab.checkouts import Checkout, StoppedError
from autoresearch.lab.suite import Suite, shifted
from autoresearch.repo.checkout import tree_with


def changed_behaviour(
    commit: str, candidate: Suite, removals: Removals, passing: list[CaseResult]
) -> list[ShiftedTest]:
    """Those of the tests `passing` on the base whose old version fails twice. It only ever warns."""
    workshop, head, edited = candidate.checkout.workshop, candidate.checkout.files, removals.old_test_files
    if not (edited and passing):
        return []
    workshop.progress("Running the base's version of the edited tests on the change")
    mixed = head.at(tree_with(head.git, head.oid, edited))
    suite = candidate.on(Checkout(workshop, "the old tests", commit, mixed))
    in_edited = [case for case in passing if case.file in edited]
    # An edited fixture or helper can bear on any test.
    only_those = {case.file for case in in_edited} == edited.keys()
    failing = in_edited if only_those else passing
    for attempt in range(2):
        try:
            run = suite.run(failing if only_those or attempt else ())
        except StoppedError:
            return []
        if not (failing := [case for case in failing if not run.passed(case.id)]):
            return []
    evidence = "the base's version of it fails on the change"
    return [shifted(run.why_not(case), Shift.CHANGED_BEHAVIOUR, evidence=evidence) for case in failing]
