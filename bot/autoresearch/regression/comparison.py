"""Makes the runs that one test command's account needs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from autoresearch.domain.stability import ChangedExpectation, ChangedTest, Commit, TestChange, TestCounts
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.progress import say
from autoresearch.regression.account import Account, Entry, Rerun, account
from autoresearch.regression.baseline import Baseline, NoBaselineError
from autoresearch.regression.bisection import bisect
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.expectations import changed_expectations
from autoresearch.regression.identity import family_of, pair
from autoresearch.regression.old_tests import run_old_tests
from autoresearch.regression.reruns import (
    Sides,
    Suspect,
    find_regressions,
    look_for_a_pass,
    measure_reliability,
)
from autoresearch.regression.trials import Trial
from autoresearch.text.plaintext import count, list_names
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import StoppedError
from autoresearch.workspace.suite import WHOLE, Suite, SuiteRun, changed_test

_FAILURES_TO_BISECT = 3
_SLOWEST_TO_REPEAT_SECONDS = 60
# When a run leaves no results at all, its cause is the news, and not each test by name.
_MOST_LOST_BY_NAME = 10


@dataclass(frozen=True)
class SuiteDiff:
    base_suite: Suite
    candidate: Suite
    base: SuiteRun
    run: SuiteRun
    account: Account
    first_bad: dict[str, Commit]
    """By the entries' keys."""
    less_reliable: list[str]
    unmeasured: str = ""
    """Why the flaky tests were not run further, if they were not."""
    reran: bool = False
    expectations: Sequence[ChangedExpectation] = ()

    @property
    def tests(self) -> list[ChangedTest]:
        return [
            changed_test(
                entry.case,
                entry.change,
                evidence=entry.evidence,
                candidate_only=entry.candidate_only,
                first_bad=self.first_bad.get(entry.key),
            )
            for entry in self.account.entries
        ]

    @property
    def status_only(self) -> bool:
        return not (self.base.itemised or self.run.itemised)

    @property
    def counts(self) -> TestCounts:
        return self.account.counts.but(whole_commands=self.account.passed if self.status_only else 0)

    @property
    def turns_red(self) -> bool:
        return self.base.green and bool(self.account.fated(TestChange.NEW_COVERAGE))


class Comparison:
    def __init__(self, baseline: Baseline, candidate: Suite, edits: TestEdits) -> None:
        self._baseline, self._candidate, self._edits = baseline, candidate, edits
        self._workspace = candidate.checkout.workspace
        self._reruns: dict[str, Suspect] = {}
        self._unmeasured = ""
        self._slowest = 0.0

    def compare(self) -> SuiteDiff:
        say("Running the tests on the change")
        if self._baseline.problem:
            return self._repair(self._baseline.problem)
        run, stumbled = self._first_run()
        pairs = pair(self._baseline.run.cases.values(), run.cases.values(), self._edits)
        failing = [test for test, after in pairs.items() if after.outcome is CaseOutcome.FAIL]
        unpaired = set(run.failing) - {after.id for after in pairs.values()}
        unknown = any(not self._edits.may_add(run.cases[test]) for test in unpaired)
        base = self._baseline.confirmed(failing, errors=bool(run.errors), unknown=unknown)
        pairs = pair(base.cases.values(), run.cases.values(), self._edits)
        old_tests, old = (None, {}) if run.broken else run_old_tests(base, run, self._candidate, self._edits)
        doubtful = account(base, run, self._edits, old, {}).entries
        trial = Trial(self._candidate, base, self._edits, pairs)
        suspects = self._narrow(
            trial, run, [e.before for e in doubtful if e.before and e.rerun is Rerun.TEST]
        )
        self._settle(trial, [case for case in suspects if case.id != WHOLE])
        if old_tests:
            self._settle(old_tests, [e.before for e in doubtful if e.before and e.rerun is Rerun.OLD_VERSION])
        if not self._has_regression:
            self._settle(trial, [case for case in suspects if case.id == WHOLE])
        if any(suspect.never_passed for suspect in self._reruns.values()):
            base = self._baseline.afresh()
        new = [] if self._has_regression else [e.case for e in doubtful if e.rerun is Rerun.NEW_TEST]
        result = account(base, run, self._edits, old, self._reruns | self._rerun_new(run, new))
        result = result.with_regression_settled()
        changed = [entry.case for entry in result.fated(TestChange.CHANGED_BEHAVIOUR)]
        return SuiteDiff(
            self._baseline.suite,
            self._candidate,
            base,
            run,
            replace(result, entries=[*result.entries, *stumbled]),
            self._blame(
                pairs, [case for case in suspects if self._reruns.get(case.id, Suspect()).regression]
            ),
            less_reliable=[redact(test) for test, suspect in self._reruns.items() if suspect.less_reliable],
            unmeasured=self._unmeasured,
            reran=bool(self._reruns),
            expectations=changed_expectations(changed, old_tests.suite.checkout.files) if old_tests else (),
        )

    @property
    def _has_regression(self) -> bool:
        return any(suspect.regression for suspect in self._reruns.values())

    def _repair(self, problem: NoBaselineError) -> SuiteDiff:
        """With no baseline, only a run in which nothing fails shows that nothing was broken."""
        run = self._candidate.run()
        if not run.green:
            raise problem
        result = account(self._baseline.run, run, self._edits, {}, {})
        return SuiteDiff(self._baseline.suite, self._candidate, self._baseline.run, run, result, {}, [])

    def _first_run(self) -> tuple[SuiteRun, list[Entry]]:
        """A run that breaks once must not make a suspect of every test that it did not reach."""
        first = self._candidate.run()
        if first.broken and not (second := self._candidate.run()).broken:
            evidence = "broke off in 1 of 2 runs on the change"
            return second, [Entry(first.cases[WHOLE], TestChange.FLAKY, evidence, candidate_only=True)]
        return first, []

    def _narrow(self, trial: Trial, run: SuiteRun, suspects: list[CaseResult]) -> list[CaseResult]:
        """A hang or a crash takes every result with it. Halving finds a test that does it by itself."""
        cases = tests = [case for case in suspects if case.id != WHOLE]
        if not (run.broken and tests):
            return suspects

        def breaks(some: list[CaseResult]) -> bool:
            return bool(trial.run(some, alone=True)[0].broken)

        if not self._candidate.checkout.set_up() and trial.can_run_alone(tests):
            while len(cases) > 1:
                half = cases[: len(cases) // 2]
                cases = half if breaks(half) else cases[len(half) :]
            others = [case for case in tests if family_of(case) != family_of(cases[0])]
            # If the rest break without it, the fault is wider than that one test.
            if others and not breaks(others) and breaks(cases):
                return [case for case in suspects if case == cases[0] or case.id in trial.seen_as]
        whole = [case for case in suspects if case.id == WHOLE]
        return whole if whole and len(run.cases) == 1 and len(tests) > _MOST_LOST_BY_NAME else suspects

    def _passing(self, trial: Trial, tests: Sequence[str], alone: bool) -> tuple[SuiteRun, list[str]]:
        run, found = trial.run([trial.known.cases[test] for test in tests], alone)
        if alone or not self._slowest:
            self._slowest = max(self._slowest, run.seconds)
        return run, [test for test in tests if test in found and found[test].outcome is CaseOutcome.PASS]

    def _on_base(self, tests: Sequence[str], alone: bool) -> list[str]:
        for _ in range(2):
            run, passed = self._passing(self._baseline.trial, tests, alone)
            if alone or not run.broken:
                return passed
        raise NoBaselineError(run)

    def _settle(self, trial: Trial, cases: list[CaseResult]) -> None:
        """Runs them on both sides in turn."""
        if not cases:
            return
        say(f"Rerunning {count(len(cases), 'test')} on both sides")
        suspects = {case.id: Suspect() for case in cases}
        sides = Sides(
            self._on_base, lambda *asked: self._passing(trial, *asked)[1], trial.can_run_alone(cases)
        )
        try:
            find_regressions(suspects, sides, self._workspace.settings.reruns)
            self._measure(suspects, sides)
            look_for_a_pass(suspects, sides, self._workspace.settings.reruns)
        except StoppedError as error:
            # One regression settles the verdict, whatever the other suspects would have turned out to be.
            suspects, self._unmeasured = {t: s for t, s in suspects.items() if s.regression}, str(error)
            if not (suspects or self._has_regression):
                named = list_names([redact(case.id) for case in cases], _MOST_LOST_BY_NAME)
                unsettled = (
                    "These tests passed on the base and not on the change, and the reruns did not show "
                    f"why: {named}."
                )
                raise StoppedError(f"{error.problem} {unsettled}", error.remedy) from error
        self._reruns |= suspects

    def _rerun_new(self, run: SuiteRun, cases: list[CaseResult]) -> dict[str, Suspect]:
        """A new test that fails only now and then does not turn a suite red."""
        suspects, head = {case.id: Suspect() for case in cases}, self._edits.head.tree
        if cases:
            say(f"Rerunning {count(len(cases), 'new test')}")
            trial = Trial(self._candidate, run, TestEdits(head, head))
            sides = Sides(
                lambda tests, _: tests, lambda *a: self._passing(trial, *a)[1], trial.can_run_alone(cases)
            )
            find_regressions(suspects, sides, self._workspace.settings.reruns)
        return suspects

    def _measure(self, suspects: dict[str, Suspect], sides: Sides) -> None:
        if all(suspect.regression for suspect in suspects.values()):
            return
        if self._slowest > _SLOWEST_TO_REPEAT_SECONDS:
            self._unmeasured = f"One run of them takes over {_SLOWEST_TO_REPEAT_SECONDS} seconds."
            return
        say("Measuring how often the flaky tests fail")
        measure_reliability(suspects, sides)

    def _blame(self, pairs: dict[str, CaseResult], broken: list[CaseResult]) -> dict[str, Commit]:
        settings, blamed = self._workspace.settings, dict[str, Commit]()
        if broken and settings.bisect and 1 + settings.reruns >= _FAILURES_TO_BISECT:
            alone = not any(self._reruns[case.id].in_suite.candidate_runs for case in broken)
            # The verdict is settled by now, so running out of runs costs only the commit's name.
            with suppress(StoppedError):
                for test, commit in bisect(self._candidate, self._baseline.run, pairs, broken, alone):
                    blamed[test] = commit
        return blamed
