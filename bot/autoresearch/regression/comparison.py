"""Compares one test command's results on the two sides, and classes every test that differs."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from autoresearch.domain.stability import ChangedTest, Commit, TestChange
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.regression.baseline import Baseline, NoBaselineError
from autoresearch.regression.bisection import bisect
from autoresearch.regression.removals import Removals, changed_behaviour
from autoresearch.regression.reruns import Sides, Suspect, find_regressions, measure_reliability
from autoresearch.repo.diff import Change
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout, StoppedError
from autoresearch.workspace.suite import WHOLE, Suite, SuiteRun, changed_test

_FAILURES_TO_BISECT = 3
_SLOWEST_TO_REPEAT_SECONDS = 60


@dataclass(frozen=True)
class SuiteDiff:
    tests: list[ChangedTest]
    passed_on_both: int
    less_reliable: list[str]
    unmeasured: str
    """Why the flaky tests were not run further, if they were not."""
    reran: bool


class Comparison:
    def __init__(self, change: Change, baseline: Baseline, candidate: Checkout) -> None:
        self._change = change
        self._baseline = baseline
        self._candidate = Suite(candidate, baseline.suite.template, baseline.run)
        self._workspace = candidate.workspace
        self._removals = Removals(baseline.suite.checkout.files, candidate.files)
        self._slowest = 0.0

    def compare(self) -> SuiteDiff:
        say("Running the tests on the change")
        run, stumbled = self._first_run()
        self._baseline.confirm_failures(
            [t for t in run.failing if self._baseline.run.outcome(t) in (CaseOutcome.FAIL, CaseOutcome.SKIP)]
        )
        suspects, others = self._sort(run)
        if run.broken and suspects:
            suspects = self._culprit(run, suspects) or suspects
        can_run_alone = bool(suspects and self._candidate.narrowed(self._cases(suspects)))
        sides = Sides(self._on_base, self._on_candidate, can_run_alone)
        try:
            if suspects:
                say(f"Rerunning {count(len(suspects), 'test')} on both sides")
                find_regressions(suspects, sides, self._workspace.settings.reruns)
            unmeasured = self._measure(suspects, sides)
        except StoppedError as error:
            # One regression settles the verdict, whatever the other suspects would have turned out to be.
            suspects, unmeasured = {test: s for test, s in suspects.items() if s.regression}, str(error)
            if not suspects:
                raise
        blamed = self._blame(run, suspects)
        judged = [self._classify(test, suspect, run, blamed.get(test)) for test, suspect in suspects.items()]
        base = self._baseline.run
        cases = self._cases([test for test in base.passing if test not in suspects])
        old = (
            [] if run.broken else changed_behaviour(self._change.head, self._candidate, self._removals, cases)
        )
        return SuiteDiff(
            tests=[*judged, *stumbled, *others, *old],
            passed_on_both=sum(
                run.passed(test) or (test in suspects and suspects[test].total.candidate_passed)
                for test in base.passing
            ),
            less_reliable=[redact(test) for test, suspect in suspects.items() if suspect.less_reliable],
            unmeasured=unmeasured,
            reran=bool(suspects),
        )

    def _first_run(self) -> tuple[SuiteRun, list[ChangedTest]]:
        """A run that breaks once must not make a suspect of every test that it did not reach."""
        first = self._candidate.run()
        if first.broken and not (second := self._candidate.run()).broken:
            evidence = "broke off in 1 of 2 runs on the change"
            flaky = changed_test(first.cases[WHOLE], TestChange.FLAKY, evidence=evidence, candidate_only=True)
            return second, [flaky]
        return first, []

    def _sort(self, run: SuiteRun) -> tuple[dict[str, Suspect], list[ChangedTest]]:
        base, suspects, others = self._baseline.run, {}, []
        families = {name for case in run.cases.values() for name in (case.family, case.id) if name}
        for test, before in base.cases.items():
            now = run.outcome(test)
            if before.outcome is not CaseOutcome.PASS or now is CaseOutcome.PASS:
                continue
            if now is CaseOutcome.SKIP or (now is None and self._removals.explain(before, run, families)):
                evidence = "now skipped" if now else "deleted or renamed"
                others.append(changed_test(before, TestChange.REMOVED, evidence=evidence))
            else:
                suspects[test] = Suspect()
        if len(suspects) > 1:
            suspects.pop(WHOLE, None)
        failed_before = {
            case.id for case in (*base.cases.values(), *base.errors) if case.outcome is CaseOutcome.FAIL
        }
        for case in (*run.cases.values(), *(() if suspects else run.errors)):
            if case.outcome is CaseOutcome.FAIL and not base.passed(case.id):
                shift = TestChange.PRE_EXISTING if case.id in failed_before else TestChange.NEW_COVERAGE
                others.append(changed_test(case, shift))
        return suspects, others

    def _cases(self, tests: Collection[str]) -> list[CaseResult]:
        return [self._baseline.run.cases[test] for test in tests]

    def _culprit(self, run: SuiteRun, suspects: dict[str, Suspect]) -> dict[str, Suspect]:
        """A hang or a crash takes every result with it. Halving finds a test that does it by itself."""
        cases = self._cases(suspects)
        if self._candidate.checkout.set_up() or not self._candidate.narrowed(cases):
            return {}
        while len(cases) > 1:
            half = cases[: len(cases) // 2]
            cases = half if self._candidate.run(half).broken else cases[len(half) :]
        others = [case for case in self._cases(suspects) if case != cases[0]]
        # If the rest break without it, the fault is wider than that one test.
        if not others or self._candidate.run(others).broken or not self._candidate.run(cases).broken:
            return {}
        return {
            test: suspects[test]
            for test in suspects
            if test == cases[0].id or run.outcome(test) is CaseOutcome.FAIL
        }

    def _passing(self, suite: Suite, tests: Sequence[str], alone: bool) -> tuple[SuiteRun, list[str]]:
        run = suite.run(self._cases(tests) if alone else ())
        if alone or not self._slowest:
            self._slowest = max(self._slowest, run.seconds)
        return run, [test for test in tests if run.passed(test)]

    def _on_candidate(self, tests: Sequence[str], alone: bool) -> list[str]:
        return self._passing(self._candidate, tests, alone)[1]

    def _on_base(self, tests: Sequence[str], alone: bool) -> list[str]:
        for _ in range(2):
            run, passed = self._passing(self._baseline.suite, tests, alone)
            if alone or not run.broken:
                return passed
        raise NoBaselineError(run)

    def _measure(self, suspects: dict[str, Suspect], sides: Sides) -> str:
        if all(suspect.regression for suspect in suspects.values()):
            return ""
        if self._slowest > _SLOWEST_TO_REPEAT_SECONDS:
            return f"One run of them takes over {_SLOWEST_TO_REPEAT_SECONDS} seconds."
        say("Measuring how often the flaky tests fail")
        measure_reliability(suspects, sides)
        return ""

    def _blame(self, run: SuiteRun, suspects: dict[str, Suspect]) -> dict[str, Commit]:
        settings, blamed = self._workspace.settings, {}
        regressions = {test: suspect for test, suspect in suspects.items() if suspect.regression}
        if regressions and settings.bisect and 1 + settings.reruns >= _FAILURES_TO_BISECT:
            alone = not any(suspect.in_suite.candidate_runs for suspect in regressions.values())
            # The verdict is settled by now, so running out of runs costs only the commit's name.
            with suppress(StoppedError):
                for test, commit in bisect(
                    self._change, self._candidate, run, self._cases(regressions), alone
                ):
                    blamed[test] = commit
        return blamed

    def _classify(self, test: str, suspect: Suspect, run: SuiteRun, commit: Commit | None) -> ChangedTest:
        failure, total = run.why_not(self._baseline.run.cases[test]), suspect.total
        if suspect.regression:
            in_suite = suspect.in_suite.candidate_runs > 0
            mode = ", only within the full suite" if in_suite and suspect.alone.candidate_passed else ""
            evidence = f"{suspect.in_suite if in_suite else suspect.alone}{mode}"
            return changed_test(failure, TestChange.REGRESSION, evidence=evidence, first_bad=commit)
        never_passed = total.base_failures == total.base_runs and not total.candidate_passed
        if self._baseline.from_cache and never_passed:
            return changed_test(failure, TestChange.PRE_EXISTING, evidence=str(total))
        evidence = f"failed at first, then {total}"
        return changed_test(
            failure, TestChange.FLAKY, evidence=evidence, candidate_only=not total.base_failures
        )
