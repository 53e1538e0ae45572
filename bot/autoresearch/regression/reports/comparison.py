"""Compares two sets of reports, with the change's diff as the only other evidence. It runs nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from autoresearch.domain.ci_reports import CiReports
from autoresearch.domain.stability import Dimension, StabilityReport, TestChange
from autoresearch.ecosystems.javascript import JAVASCRIPT
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.account import Account, Entry
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import pair
from autoresearch.regression.reports import fates, freshness, gaps
from autoresearch.regression.reports.leg_accounts import LegAccount, LegComparison, list_ids
from autoresearch.regression.reports.legs import find_legs
from autoresearch.regression.reports.reading import fold_retries, read_reports
from autoresearch.regression.reports.unaffected import set_aside_spared
from autoresearch.regression.reports.unreported import UnreportedTests
from autoresearch.regression.reruns import Suspect
from autoresearch.regression.score import verdict
from autoresearch.regression.setup_gaps import broken_set_up
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import clip, count, one_line
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import OTHER_DIMENSIONS
from autoresearch.workspace.suite import SuiteRun, changed_test

_MOST_PROBLEMS = 5


def _together(runs: list[SuiteRun]) -> SuiteRun:
    """Each test of any of the runs. It passes if it does in any."""
    cases = [case for run in runs for case in run.cases.values()]
    return SuiteRun(
        cases={case.id: case for case in sorted(cases, key=lambda case: case.outcome is CaseOutcome.PASS)},
        errors=tuple(error for run in runs for error in run.errors),
    )


class ReportComparison:
    def __init__(self, target: ReviewTarget, base: CiReports, head: CiReports) -> None:
        self.target, self.edits = target, TestEdits(target.base, target.head)
        before, after = read_reports(base, self.edits.base), read_reports(head, self.edits.head)
        fold_retries(after, self.edits.head, before.values())
        fold_retries(before, self.edits.base, after.values())
        self._jobs = list(gaps.unexplained_jobs(base, before, head, after))
        self._spared = set_aside_spared(target, before, after, self.edits)
        self._reports, self._undone = (base, head), TestEdits(target.head, target.base)
        self._legs = find_legs(before, after)
        self._missing = [
            f"There is no JUnit report for the {side}, so nothing was compared. "
            "Check that it builds, and that its tests write a JUnit report."
            for side, tallies in (("change", after), ("base", before))
            if not tallies
        ]
        self._gaps = [*head.problems, *base.problems, *self._missing, *gaps.unreadable(self._legs)]

    @cached_property
    def base(self) -> SuiteRun:
        return _together([leg.before for leg in self._legs])

    @cached_property
    def head(self) -> SuiteRun:
        return _together([leg.after for leg in self._legs])

    @cached_property
    def _pairs(self) -> dict[str, CaseResult]:
        return pair(self.base.cases.values(), self.head.cases.values(), self.edits)

    @cached_property
    def _accounts(self) -> list[LegAccount]:
        if self._missing:
            return []
        return LegComparison(self._legs, self.edits, self._undone, self._pairs).accounts()

    def to_rerun(self) -> tuple[dict[str, CaseResult], list[CaseResult]]:
        """The regressions as the change calls them, by the base's ids; and the new tests that fail."""
        broken, new = {}, {}
        for each in self._accounts:
            for entry, _ in each.entries:
                if entry.change is TestChange.REGRESSION and entry.before:
                    broken[entry.key] = each.pairs.get(entry.key, entry.before)
                elif entry.change is TestChange.NEW_COVERAGE and entry.rerun:
                    new[entry.key] = entry.case
        return broken, list(new.values())

    def _settled(self, reruns: Mapping[str, Suspect]) -> list[Entry]:
        """One entry for each test and fate, which stands for all the legs that have it."""
        same = defaultdict(list)
        for each in self._accounts:
            for entry, shard in each.entries:
                same[entry.key, entry.change].append((entry, shard))
        settled = []
        for (key, change), found in same.items():
            entry, where = found[0][0], list_ids([shard for _, shard in found])
            entry = replace(entry, size=sum(each.size for each, _ in found))
            if change in fates.FAILURES and not entry.evidence:
                legs = sum(key in leg.before.cases or key in leg.after.cases for leg in self._legs)
                settled.append(fates.by_reruns(entry, reruns.get(key), where, in_matrix=legs > 1))
            else:
                settled.append(replace(entry, evidence=f"{entry.evidence}; in {where}".removeprefix("; ")))
        return settled

    def _of_another_commit(self) -> Iterator[str]:
        remedy = "Run the tests on that commit, with no reports left from an earlier run."
        back = {after.id: self.base.cases[test] for test, after in self._pairs.items()}
        if freshness.are_of_one_run(*self._reports, self.edits, self.head):
            yield f"The change's reports are copies of the base's, down to their times. {remedy}"
        elif deleted := list(freshness.deleted_but_passing(self.edits, self.base, self._pairs)):
            yield (
                f"The change's reports come from another commit: the change has no {list_ids(deleted)}. "
                f"{remedy}"
            )
        elif added := list(freshness.deleted_but_passing(self._undone, self.head, back)):
            yield f"The base's reports come from another commit: the base has no {list_ids(added)}. {remedy}"

    def _silenced(self, result: Account) -> list[str]:
        """The JavaScript files that lost all their tests, though no report is lost."""
        if self._gaps or any(each.problems for each in self._accounts):
            return []
        lost = {p for e in result.fated(TestChange.UNEXPLAINED) for p in self.edits.base.files_of(e.case)}
        return [
            p for p in self.edits.head.silent_in([self.head]) if p in lost and ecosystem_of(p) is JAVASCRIPT
        ]

    def _unreported(self) -> Iterator[str]:
        if missed := UnreportedTests(self.target, self.edits, self.head).missed():
            yield (
                f"No report on either side has {list_ids(missed)}. Check that those tests load, and that a "
                "job runs them and uploads its report. If CI leaves them out on purpose, list the files in "
                "`regression.allow_not_run` on the base branch."
            )

    def _problems(self, result: Account) -> Iterator[str]:
        yield from (
            *self._gaps,
            *self._of_another_commit(),
            *(problem for each in self._accounts for problem in each.problems),
            *self._jobs,
        )
        if unexplained := [entry.key for entry in result.fated(TestChange.UNEXPLAINED)]:
            yield (
                f"{count(len(unexplained), 'test')} passed on the base, and no report shows what became of "
                f"{list_ids(unexplained)}. To turn a test off, skip or delete it in its own definition. "
                "If the change is right as it is, a maintainer can comment `/autoresearch override REASON`."
            )
            if silent := self._silenced(result):
                ids = list_ids(silent)
                yield (
                    f"Nothing at all is reported from {ids}. Some reporters leave out a file that "
                    "does not load: give jest-junit `reportTestSuiteErrors`."
                )
        once = [replace(entry, size=1) if entry.key in self.head.cases else entry for entry in result.entries]
        yield from filter(None, [broken_set_up(self.target, self.edits.head, once)])
        if not (self._missing or self.head.passing or result.fated(*fates.FAILURES, TestChange.FLAKY)):
            yield (
                "No test passes on the change, so nothing was compared. Check that the test command still "
                "finds and runs the tests."
            )

    def _unmeasured(self) -> Iterator[Dimension]:
        for key in ("e2e", *OTHER_DIMENSIONS):
            if getattr(self.target.settings.regression, key):
                why = (
                    f"`regression.{key}` cannot be checked from JUnit reports. Remove it from the settings, "
                    "and run it in your own CI."
                )
                name = "integration-e2e" if key == "e2e" else key.replace("_", "-")
                yield Dimension(name=name, summary=why, ran=False, unavailable=True)

    def report(self, reruns: Mapping[str, Suspect]) -> StabilityReport:
        """`reruns` is by the ids that `to_rerun` gives."""
        result = Account(self._settled(reruns), sum(each.passed for each in self._accounts))
        # A file that does not load can end the whole run. What that leaves unexplained is only counted.
        if any(leg.after.errors for leg in self._legs):
            result = result.with_regression_settled()
        problems = list(dict.fromkeys(self._problems(result)))
        if not (problems or result.fated(TestChange.REGRESSION)):
            problems += self._unreported()
        more = len(problems[_MOST_PROBLEMS:])
        problems[_MOST_PROBLEMS:] = [f"And {count(more, 'more problem')}."] if more else []
        tests = [
            changed_test(e.case, e.change, evidence=redact(e.evidence), candidate_only=e.candidate_only)
            for e in result.entries
        ]
        functional = Dimension(
            name="functional",
            summary=" ".join(clip(one_line(redact(problem)), 1000) for problem in problems)
            or f"{count(result.passed, 'test')} passed on both sides.",
            ran=not self._missing,
            unavailable=bool(problems),
            breaks=tuple(test.id for test in tests if test.shift is TestChange.REGRESSION),
        )
        dimensions, runs = (functional, *self._unmeasured()), [self.head]
        return StabilityReport(
            verdict=verdict(dimensions),
            commands={},
            counts=None if self._missing else result.counts,
            tests=tuple(tests),
            turns_red=bool(result.fated(TestChange.NEW_COVERAGE))
            and not any(leg.before.failing or leg.before.errors for leg in self._legs),
            left_out=tuple(map(redact, self.edits.head.silent_in(runs)))
            if not problems and self.edits.head.can_place(runs)
            else (),
            notes=tuple(map(redact, self._notes())),
            dimensions=dimensions,
        )

    def _notes(self) -> Iterator[str]:
        if (legs := sum(bool(each.leg.head) for each in self._accounts)) > 1:
            yield f"The reports are from {legs} legs of a matrix. A test counts once in each."
        if self._spared:
            spared = list_ids(sorted(self._spared))
            yield f"Only one side has reports for {spared}, which the change cannot affect."
        if dropped := [name for each in self._accounts for name in each.dropped]:
            names = list_ids(dropped)
            yield f"The change renames or drops {names}, so other legs answer for those tests."
