"""Runs the base's version of edited tests against the change, to show behaviour that it altered."""

from autoresearch.domain.stability import ChangedTest, TestChange
from autoresearch.ecosystems.results import CaseResult
from autoresearch.progress import say
from autoresearch.regression.removals import Removals
from autoresearch.repo.checkout import tree_with
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.suite import Suite, shifted


def changed_behaviour(
    commit: str, candidate: Suite, removals: Removals, passing: list[CaseResult]
) -> list[ChangedTest]:
    """Those of the tests `passing` on the base whose old version fails twice. It only ever warns."""
    workspace, head, edited = candidate.checkout.workspace, candidate.checkout.files, removals.old_test_files
    if not (edited and passing):
        return []
    say("Running the base's version of the edited tests on the change")
    mixed = head.at(tree_with(head.git, head.oid, edited))
    suite = candidate.on(Checkout(workspace, "the old tests", commit, mixed))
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
    return [shifted(run.why_not(case), TestChange.CHANGED_BEHAVIOUR, evidence=evidence) for case in failing]
