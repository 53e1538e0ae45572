"""Runs some of a known run's tests again, on any checkout, and recognises them in the results."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autoresearch.ecosystems.results import CaseResult
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import family_of, pair
from autoresearch.workspace.suite import Suite, SuiteRun


@dataclass(frozen=True)
class Trial:
    suite: Suite
    known: SuiteRun
    """The run whose ids name the tests."""
    edits: TestEdits
    """From that run's tree to the suite's."""
    seen_as: dict[str, CaseResult] = field(default_factory=dict)
    """What each of those tests is called on the suite's tree, where that is known."""

    def _selection(self, tests: Sequence[CaseResult]) -> list[CaseResult]:
        def moved(case: CaseResult) -> CaseResult:
            return case.but(file=case.file and self.edits.moved(case.file))

        return [self.seen_as.get(case.id) or moved(case) for case in tests]

    def can_run_alone(self, tests: Sequence[CaseResult]) -> bool:
        return bool(self.suite.narrowed(self._selection(tests)))

    def run(self, tests: Sequence[CaseResult], alone: bool) -> tuple[SuiteRun, dict[str, CaseResult]]:
        """The run, and the results of these tests by their known ids."""
        alone = alone and self.can_run_alone(tests)
        run = self.suite.run(self._selection(tests) if alone else ())
        families = set(map(family_of, tests))
        others = {family_of(case) for case in self.known.cases.values()} - families if alone else set()
        before, after = (
            [c for c in each.cases.values() if family_of(c) not in others] for each in (self.known, run)
        )
        return run, pair(before, after, self.edits)
