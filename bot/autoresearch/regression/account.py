"""The tests' account. Every test that passed on the base, and every failure on the change, gets one fate.

It runs nothing. What no run or edit explains is UNEXPLAINED, and says which reruns could settle it.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from autoresearch.domain.stability import TestChange, TestCounts
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.generated import GeneratedTests
from autoresearch.regression.identity import family_of, pair, parameters_of
from autoresearch.regression.reruns import Suspect
from autoresearch.workspace.suite import WHOLE, SuiteRun

_SHIFTED = "has another id now, and its old version "
_SKIPPED = "It is skipped, and nothing in its own definition says so."


class Rerun(Enum):
    TEST = auto()
    """As the change has it, and on the base."""
    OLD_VERSION = auto()
    """As the base has it, on both sides' code."""
    NEW_TEST = auto()
    """On the change alone."""


@dataclass(frozen=True)
class Entry:
    case: CaseResult
    """Its failure, if it has one."""
    change: TestChange
    evidence: str = ""
    before: CaseResult | None = None
    """Its pass on the base."""
    rerun: Rerun | None = None
    candidate_only: bool = False
    size: int = 1
    """How many tests it stands for. A file that cannot be loaded has several."""
    failed: bool = False
    """Whether the run itself shows that it fails, or that its file does not load."""

    @property
    def key(self) -> str:
        return (self.before or self.case).id


@dataclass(frozen=True)
class Account:
    entries: list[Entry]
    """All but those that simply pass."""
    passed: int
    cut_off: int = 0
    """How many were lost only because a regression, such as a hang, ended the run."""

    def fated(self, *changes: TestChange) -> list[Entry]:
        return [entry for entry in self.entries if entry.change in changes]

    def with_regression_settled(self) -> "Account":
        """One regression settles the verdict, so what was not rerun because of it is only counted."""
        if not self.fated(TestChange.REGRESSION):
            return self
        left = {entry.key for entry in self.fated(TestChange.UNEXPLAINED) if entry.rerun}
        return Account([e for e in self.entries if e.key not in left], self.passed, len(left - {WHOLE}))

    @property
    def counts(self) -> TestCounts:
        sizes = Counter[TestChange]()
        for entry in self.entries:
            sizes[entry.change] += entry.size
        return TestCounts(
            passed=self.passed,
            regressed=sizes[TestChange.REGRESSION],
            flaky=sizes[TestChange.FLAKY],
            removed=sizes[TestChange.REMOVED],
            could_not_run=sizes[TestChange.COULD_NOT_RUN] + self.cut_off,
            unexplained=sizes[TestChange.UNEXPLAINED],
        )


def _passes(case: CaseResult | None) -> bool:
    return case is not None and case.outcome is CaseOutcome.PASS


def _fails(case: CaseResult | None) -> bool:
    return case is not None and case.outcome is CaseOutcome.FAIL


@dataclass(frozen=True)
class _Evidence:
    base: SuiteRun
    run: SuiteRun
    edits: TestEdits
    old: Mapping[str, CaseResult]

    @cached_property
    def pairs(self) -> dict[str, CaseResult]:
        return pair(self.base.cases.values(), self.run.cases.values(), self.edits)

    @cached_property
    def new_errors(self) -> list[CaseResult]:
        known = {self.edits.moved(error.id) for error in self.base.errors}
        return [error for error in self.run.errors if error.id not in known]

    @cached_property
    def _generated(self) -> GeneratedTests:
        return GeneratedTests(self.base, self.run, self.pairs, self.edits)

    def error_of(self, test: CaseResult) -> CaseResult | None:
        """The new failure to load or build that took its result away."""
        files = set(map(self.edits.moved, self.edits.base.files_of(test))) if self.new_errors else set()
        return next((e for e in self.new_errors if e.file in files or test.id.startswith(f"{e.id}::")), None)

    def _missing(self, before: CaseResult, old: CaseResult | None) -> Entry | None:
        """For a test that has no result. None if it is to be judged as one that was turned off."""
        edits, generated, error = self.edits, self._generated, self.error_of(before)
        is_whole = not (self.run.broken or self.new_errors)
        if is_whole and generated.entry_is_deleted(before):
            return Entry(before, TestChange.REMOVED, "deleted", before)
        if old and _fails(old) and old.ran and generated.may_be_a_failure(before):
            return Entry(old, TestChange.UNEXPLAINED, _SHIFTED, before, Rerun.OLD_VERSION)
        if (not error and edits.is_deleted(before)) or (
            is_whole and generated.list_is_shortened(before, old)
        ):
            return Entry(before, TestChange.REMOVED, "deleted", before)
        if not is_whole:
            lost = self.run.but(errors=(error,) if error else tuple(self.new_errors)).why_not(before)
            return Entry(lost, TestChange.UNEXPLAINED, before=before, rerun=Rerun.TEST, failed=bool(error))
        if generated.has_survivors(before) and not (old and old.ran):
            return Entry(
                before, TestChange.UNEXPLAINED, "no longer generated, and no edit deletes its case", before
            )
        return None

    def _turned_off(self, before: CaseResult, after: CaseResult | None, old: CaseResult | None) -> Entry:
        how, own_edit = "now skipped" if after else "no longer run", self.edits.is_turned_off(before)
        if _passes(old):
            if own_edit:
                return Entry(before, TestChange.REMOVED, f"{how}; its old version passes", before)
            return Entry(before, TestChange.UNEXPLAINED, f"{how}, with no edit to its own definition", before)
        if old and _fails(old) and (old.ran or own_edit):
            return Entry(
                old, TestChange.UNEXPLAINED, f"is {how}, and its old version ", before, Rerun.OLD_VERSION
            )
        if own_edit and old is None:
            return Entry(
                before, TestChange.UNEXPLAINED, f"{how}, and its old version could not be run", before
            )
        failure = before.but(message=_SKIPPED) if after else self.run.but(errors=()).why_not(before)
        return Entry(failure, TestChange.UNEXPLAINED, before=before, rerun=Rerun.TEST)

    def _changed(self, before: CaseResult, old: CaseResult) -> Entry:
        """It passes, and its old version does not."""
        if before.id == WHOLE and self.edits.adds_a_skip:
            return Entry(
                old, TestChange.UNEXPLAINED, "has a new skip, and its old version ", before, Rerun.OLD_VERSION
            )
        if self._generated.may_be_a_failure(before):
            return Entry(old, TestChange.UNEXPLAINED, _SHIFTED, before, Rerun.OLD_VERSION)
        return Entry(
            old, TestChange.CHANGED_BEHAVIOUR, "the base's version of it fails on the change", before
        )

    def of_passing(self, before: CaseResult) -> Entry | None:
        """None if it still passes."""
        after, old = self.pairs.get(before.id), self.old.get(before.id)
        if _passes(after):
            return None if old is None or _passes(old) else self._changed(before, old)
        if after and _fails(after):
            if _passes(old) and self._generated.is_another_case(before, after):
                return None
            return Entry(after, TestChange.UNEXPLAINED, before=before, rerun=Rerun.TEST, failed=True)
        # An id that came back with the old test files does not vary, so a skipped case of another id is new.
        is_replaced = (
            after
            and after.family
            and old
            and old.id == before.id
            and parameters_of(after) != parameters_of(before)
        )
        return ((after is None or is_replaced) and self._missing(before, old)) or self._turned_off(
            before, after, old
        )

    def of_failures(self, taken: set[str]) -> Iterator[Entry]:
        """For the failures that are not `taken` by a test that passed on the base."""
        earlier = {after.id: self.base.cases[test] for test, after in self.pairs.items()}
        # Failures that only swapped ids within their family are as old as those that kept theirs.
        spare = Counter(
            family_of(after)
            for test, after in self.pairs.items()
            if _fails(self.base.cases[test]) and not _fails(after)
        )
        for case in (self.run.cases[test] for test in self.run.failing if test not in taken):
            before = earlier.get(case.id)
            if _fails(before) or spare[family_of(case)] > 0:
                spare[family_of(case)] -= not _fails(before)
                yield Entry(case, TestChange.PRE_EXISTING if case.ran else TestChange.COULD_NOT_RUN)
            else:
                yield Entry(case, TestChange.NEW_COVERAGE, rerun=Rerun.NEW_TEST if self.base.green else None)

    def of_errors(self, lost: list[CaseResult]) -> Iterator[Entry]:
        """For the files that do not load. One that took away `lost` tests is told of with those."""
        sources, told = self.edits.head, {error.id for error in map(self.error_of, lost) if error}
        for error in self.run.errors:
            if error not in self.new_errors:
                size = sum(map(sources.declared_in, sources.files_behind(error))) or 1
                yield Entry(error, TestChange.COULD_NOT_RUN, "on both sides", size=size)
            elif error.id not in told and not (lost and len(self.run.cases) == 1):
                yield Entry(error, TestChange.NEW_COVERAGE, "it fails to load, or outside its tests")
        # Some reporters leave out a file that does not load. Then only the exit status tells of it.
        if self.run.itemised and not (self.run.broken or self.run.passed(WHOLE) or self.base.passed(WHOLE)):
            languages = {ecosystem_of(p) for case in self.run.cases.values() for p in sources.files_of(case)}
            for path in (path for path in sources.silent_in([self.run]) if ecosystem_of(path) in languages):
                silent = self.run.cases[WHOLE].but(id=path, file=path, ran=False)
                yield Entry(silent, TestChange.COULD_NOT_RUN, "on both sides", size=sources.declared_in(path))


def _settled(entry: Entry, suspect: Suspect | None) -> Entry:
    if suspect is None:
        return entry
    total = suspect.total
    if entry.rerun is Rerun.NEW_TEST:
        evidence = f"failed {total.candidate_failures} of {total.candidate_runs} reruns"
        change = TestChange.NEW_COVERAGE if suspect.regression else TestChange.FLAKY
        return replace(
            entry, change=change, evidence=evidence, rerun=None, candidate_only=not suspect.regression
        )
    if suspect.regression:
        in_suite = suspect.in_suite.candidate_runs > 0
        mode = ", only within the full suite" if in_suite and suspect.alone.candidate_passed else ""
        evidence = f"{entry.evidence}{suspect.in_suite if in_suite else suspect.alone}{mode}"
        return replace(entry, change=TestChange.REGRESSION, evidence=evidence)
    evidence = f"{entry.evidence}failed at first, then {total}"
    if total.candidate_passed and entry.rerun is Rerun.OLD_VERSION:
        return replace(entry, change=TestChange.REMOVED, evidence=evidence)
    if suspect.never_passed:
        evidence = f"passed once on the base, then {total}; something outside the checkout has changed"
        return replace(entry, evidence=evidence, rerun=None)
    return replace(entry, change=TestChange.FLAKY, evidence=evidence, candidate_only=not total.base_failures)


def account(
    base: SuiteRun,
    run: SuiteRun,
    edits: TestEdits,
    old: Mapping[str, CaseResult],
    reruns: Mapping[str, Suspect],
) -> Account:
    """`old` has the results of the base's tests on the change's code, where those were run.

    It is by the base's ids, and `reruns` by the entries' keys.
    """
    evidence = _Evidence(base, run, edits, old)
    fates = {test: evidence.of_passing(case) for test, case in base.cases.items() if _passes(case)}
    entries = [entry for entry in fates.values() if entry]
    taken = {evidence.pairs[entry.key].id for entry in entries if entry.key in evidence.pairs}
    entries += evidence.of_failures(taken)
    entries = [_settled(entry, reruns.get(entry.key) if entry.rerun else None) for entry in entries]
    entries += evidence.of_errors([e.before for e in entries if e.before and e.key not in evidence.pairs])
    still = (None, TestChange.CHANGED_BEHAVIOUR)
    passed = sum(
        (entry and entry.change) in still
        for test, entry in fates.items()
        if test != WHOLE or not base.itemised
    )
    return Account(entries, passed)
