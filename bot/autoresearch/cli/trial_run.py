"""Tries each detected suite once for `init`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.registry import ECOSYSTEMS
from autoresearch.ecosystems.services import needed_services
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.regression.baseline import why_unusable
from autoresearch.repo.diff import Change
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import symbol_index
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import count, list_names
from autoresearch.workspace.plan import TestPlan, command_of
from autoresearch.workspace.scripts import failure
from autoresearch.workspace.suite import WHOLE, Suite
from autoresearch.workspace.workspace import Workspace


@dataclass(frozen=True)
class TriedSuite:
    suite: SuiteCommands
    outcome: str
    """A sentence or two."""
    failed: bool = False
    can_prove: bool = False
    """Whether tests of its own passed, in a language in which a finding can be put to a test."""

    @property
    def name(self) -> str:
        return self.suite.runner + ("" if self.suite.folder == "." else f" in {self.suite.folder}")


def _outcome(workspace: Workspace, suite: SuiteCommands) -> TriedSuite:
    checkout = workspace.checkout_for(suite)
    if services := needed_services(suite.job):
        # What listens on their ports here may hold the user's own data.
        if done := checkout.set_up():
            return TriedSuite(suite, failure("Its set-up", done), failed=True)
        return TriedSuite(
            suite, f"Its set-up works. Its tests need {list_names(services, 5)}, and were not run here."
        )
    run = Suite(checkout, command_of(suite)).run()
    if cause := why_unusable(run):
        return TriedSuite(suite, cause, failed=True)
    if not run.itemised:
        return TriedSuite(suite, "It passed, but reports no individual tests.")
    failing = len(set(run.failing) - {WHOLE}) + len(run.errors)
    outcome = f"{count(len(run.passing), 'test')} passed" + (f", and {failing} failed." if failing else ".")
    judged = any(each.name == suite.language and each.tripwire for each in ECOSYSTEMS)
    return TriedSuite(suite, outcome, can_prove=judged and bool(run.passing))


def try_suites(tree: Tree, suites: Sequence[SuiteCommands]) -> Iterator[TriedSuite]:
    """In temporary checkouts, as the gate would run them."""
    commit, settings = tree.git.commit("HEAD") or "", Settings()
    target = ReviewTarget(Change(commit, commit, ()), tree, tree, tree, settings, symbol_index(None))
    plan = TestPlan(settings.regression, tuple(suites))
    with Workspace(target, Executors(os.environ), sandbox=False, plan=plan) as workspace:
        for suite in suites:
            say(f"Trying: {command_of(suite)}")
            try:
                yield _outcome(workspace, suite)
            except UnavailableError as error:
                yield TriedSuite(suite, error.problem, failed=True)
