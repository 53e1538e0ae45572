"""The regression gate between the start and the final tree, and what follows if it objects."""

import time
from bisect import bisect_left
from collections.abc import Callable

from autoresearch.commands.fix.collector import TestSelection
from autoresearch.commands.fix.faults import harmed_tests, instability
from autoresearch.commands.fix.fixer import Fixer
from autoresearch.commands.fix.selections import of_tests
from autoresearch.commands.ratchet.attempts import Assessment, Attempt
from autoresearch.commands.ratchet.loop import Ratchet
from autoresearch.commands.result import redacted_line
from autoresearch.domain.stability import Stability, StabilityReport, TestChange
from autoresearch.progress import say
from autoresearch.regression.gate import compare_trees
from autoresearch.repo.tree import Tree
from autoresearch.reports.regression_wording import passed
from autoresearch.state.handoff import Summary
from autoresearch.text.plaintext import list_names
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import OutOfTimeError
from autoresearch.workspace.plan import is_configured
from autoresearch.workspace.workspace import Workspace

ROUNDS = 3
"""Comparisons that may find a regression, and still be followed by further attempts."""
_TIMES_THE_LIMIT = 3
_NAMED = 12
_BY_TESTS = ("functional", "integration-e2e")
_STILL_FAILING = (TestChange.PRE_EXISTING, TestChange.NEW_COVERAGE)


class FullComparison:
    def __init__(self, workspace: Workspace, ratchet: Ratchet, fixer: Fixer) -> None:
        self._workspace, self._ratchet, self._fixer = workspace, ratchet, fixer
        self._minutes = workspace.target.settings.fix_compare_minutes
        self._seconds_left = _TIMES_THE_LIMIT * 60 * self._minutes
        self._reports: dict[str, StabilityReport] = {}
        self._dropped: list[str] = []

    def settle(self) -> None:
        """Leaves no tip that the gate objects to. It needs no model, so it goes on where that has failed."""
        ratchet, rounds = self._ratchet, 0
        while self._is_due and (objection := self._objection(ratchet.tip.tree)):
            rounds += 1
            self._drop_culprit(objection)
            if rounds <= ROUNDS and self._seconds_left > 0 and not ratchet.error:
                with ratchet.running():
                    self._fixer.work()

    @property
    def _is_due(self) -> bool:
        has_gate = self._fixer.collector.commands or is_configured(self._workspace.settings)
        return bool(has_gate and self._ratchet.tip.tree.changed_paths(self._ratchet.start.tree))

    def _compare(self, tree: Tree) -> StabilityReport:
        if tree.oid not in self._reports:
            say(f"Comparing all the tests before and after, for at most {self._limit}")
            seconds, started = min(60 * self._minutes, self._seconds_left), time.monotonic()
            self._reports[tree.oid] = compare_trees(self._workspace, self._ratchet.start.tree, tree, seconds)
            self._seconds_left -= time.monotonic() - started
        return self._reports[tree.oid]

    def _broken(self, tree: Tree) -> list[TestSelection]:
        """Runs that show what the gate found, if the harm can be repeated without it."""
        start = self._ratchet.start.tree
        changed = start.changed_paths(tree)
        selections = of_tests(
            self._fixer.collector, tree, harmed_tests(self._compare(tree), changed), changed
        )
        return selections if self._fixer.harm_check.within(start, tree, selections) else []

    def _objection(self, tree: Tree) -> Assessment | None:
        report, changed = self._compare(tree), self._ratchet.start.tree.changed_paths(tree)
        shifts = {test.shift for test in harmed_tests(report, changed)}
        # A test that has stopped passing on the start too is no fix's doing. The comparison stays unmade.
        is_doubt = shifts == {TestChange.UNEXPLAINED} and report.verdict is not Stability.UNSTABLE
        return None if is_doubt and not self._broken(tree) else instability(report, changed)

    def _first(self, is_bad: Callable[[Tree], object]) -> Attempt:
        """Of the kept attempts. The last is known to be bad."""
        kept, points = self._ratchet.kept, self._ratchet.points
        found = bisect_left(
            kept, True, hi=len(kept) - 1, key=lambda a: bool(is_bad(points[a.iteration].tree))
        )
        return kept[found]

    def _drop_culprit(self, objection: Assessment) -> None:
        """The later attempts are made again without it, and from now on the broken tests judge each."""
        ratchet, fixer, check = self._ratchet, self._fixer, self._fixer.harm_check
        start, tip = ratchet.start.tree, ratchet.tip.tree
        # If the search is cut short, none of them is known to be innocent.
        culprit = ratchet.kept[0]
        try:
            if selections := self._broken(tip):
                check.watched += selections
                culprit = self._first(lambda tree: check.within(start, tree, selections))
                own = check.within(start, ratchet.points[culprit.iteration].tree, selections)
            else:
                culprit = self._first(self._objection)
                own = self._objection(ratchet.points[culprit.iteration].tree)
            objection = own or objection
        finally:
            later = ratchet.drop(culprit, objection)
            self._dropped.append(
                f"The full comparison ruled out attempt {culprit.iteration}. {objection.why}"
            )
        for attempt in later:
            ratchet.redo(attempt, fixer.criteria(attempt.topic, attempt.edits))

    @property
    def _limit(self) -> str:
        return f"{self._minutes:g} minute{'s' * (self._minutes != 1)}"

    @property
    def _report(self) -> StabilityReport | None:
        return self._reports.get(self._ratchet.tip.tree.oid)

    @property
    def _had_nothing_to_break(self) -> bool:
        """Whether it is known that the start had no tests to compare with, and all else was measured."""
        report, collector = self._report, self._fixer.collector
        if not report or any(d.unavailable and d.name not in _BY_TESTS for d in report.dimensions):
            return False
        before, after = (collector.whole_runs(p.tree) for p in (self._ratchet.start, self._ratchet.tip))
        return not collector.commands or bool(before and after and after.comparable and not before.passed)

    @property
    def is_missing(self) -> bool:
        is_stable = self._report and self._report.verdict is Stability.STABLE
        return self._is_due and not (is_stable or self._had_nothing_to_break)

    @property
    def unmended(self) -> list[str]:
        """Tests that were seen to pass by themselves, and that fail among the others."""
        tests = self._report.tests if self._report else ()
        mended = set(map(redact, self._fixer.mended_tests))
        return [
            f"{test.id} passes by itself, and fails in the whole suite"
            for test in tests
            if test.shift in _STILL_FAILING and test.id in mended
        ]

    @property
    def _run(self) -> str:
        seen, points = self._fixer.harm_check.seen, self._ratchet.points.values()
        names = sorted({name for point in points for name in seen.get(point.tree.oid, ())})
        said = f"The kept changes were judged by {list_names(names, _NAMED)}." if names else ""
        if self._report and self._report.counts:
            said += f" In the full comparison, {passed(self._report.counts)} passed on both sides."
        return redacted_line(said.strip() or "No test was run on the kept changes.", 2000)

    @property
    def _not_run(self) -> str:
        if not self._report:
            return "No other test was run on the final tree, as the run was stopped."
        out_of_time = f"It did not finish in the {self._limit} of `fix_compare_minutes`."
        usual = OutOfTimeError()
        why = self._report.unmeasured.replace(usual.problem, out_of_time)
        return redacted_line(f"The other tests were not shown to still pass. {why}", 2000)

    @property
    def notes(self) -> list[str]:
        if self.is_missing:
            advice = "Before you merge, run `autoresearch regression` or your CI on the commits."
            return [f"Run: {self._run}", f"Not run: {self._not_run}", advice, *self._dropped]
        if (report := self._report) and report.verdict is Stability.STABLE:
            summary = next(dimension.summary for dimension in report.dimensions if dimension.ran)
            return [f"The full comparison is STABLE: {summary}", *report.notes, *self._dropped]
        nothing = ["No passing tests could show that the changes break nothing."]
        return [*(nothing if self._ratchet.kept else []), *self._dropped]

    @property
    def summary(self) -> Summary:
        verdict = self._report.verdict.value if self._report else "NOT_RUN"
        more = {"tests_run": self._run, "tests_not_run": self._not_run} if self.is_missing else {}
        return {"comparison": verdict, "dropped": len(self._dropped), **more}
