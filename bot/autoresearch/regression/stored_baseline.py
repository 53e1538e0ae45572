"""A commit's test results, as a job on the base branch leaves them for pull requests."""

from collections.abc import Mapping

from autoresearch.domain.stability import RULES_VERSION
from autoresearch.state.record import CommitId, Record
from autoresearch.values import digest
from autoresearch.workspace.suite import Suite, SuiteRun


def key_of(suite: Suite) -> str:
    checkout = suite.checkout
    return digest(
        checkout.commit, suite.template, checkout.plan.setup, type(checkout.workspace.executor).__name__
    )


class StoredBaseline(Record):
    NAME = "The stored baseline"

    commit: CommitId
    rules_version: int
    machine: dict[str, str]
    runs: dict[str, SuiteRun]
    """By `key_of` each suite."""

    def misfit(self, commit: str, machine: Mapping[str, str]) -> str:
        """Why it cannot stand for a run of that commit on that machine, if it cannot."""
        if self.commit != commit:
            return f"It is for {self.commit[:7]}, not {commit[:7]}."
        if self.rules_version != RULES_VERSION:
            return "Another release of Autoresearch made it. Pin all of its actions to the same commit."
        for name in sorted({*self.machine, *machine}):
            there, here = (each.get(name) or "none" for each in (self.machine, machine))
            if there != here:
                return f"Its {name} was {there}, and this job's is {here}. Give both jobs the same steps."
        return ""
