"""Runs one suite's new tests on the base's code: once, and again only for those that others held up."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from autoresearch.domain.stability import BaseFailure, NewTest, TestChange
from autoresearch.ecosystems.registry import TEST_MODULE, ecosystem_of, is_test_file
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.regression.baseline import gist_of, last_words
from autoresearch.regression.comparison import SuiteDiff
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import family_of
from autoresearch.regression.new_tests.added import AddedTests
from autoresearch.regression.new_tests.base_suite import BaseSuite
from autoresearch.regression.new_tests.base_tree import is_in_new_code, with_new_tests
from autoresearch.regression.new_tests.causes import Causes, is_assertion
from autoresearch.regression.new_tests.pruning import is_pruned, without
from autoresearch.regression.sources import TestSources
from autoresearch.regression.trials import Trial
from autoresearch.repo.symbols.languages import is_source
from autoresearch.text.plaintext import clip, count
from autoresearch.text.redaction import redact
from autoresearch.workspace.suite import WHOLE, SuiteRun

_MOST_RUNS = 4
_MOST_FILES_PRUNED = 200
_LONGEST_TEXT = 300
_NEVER_STARTED = re.compile(
    r'\AThe test program ended before|\A(?!"before)(?s:.*)\nThe test was never started'
)
_CRASH = re.compile(r"Segmentation fault|Fatal Python error|heap out of memory|overflowed its stack")
_SET_UP = "The base's set-up may lack something that it needs"

Explanation = tuple[BaseFailure | None, str]
"""How a test failed on the base, or None if its result is unknown; and the reason."""


class NewTestTrial:
    def __init__(self, diff: SuiteDiff, added: AddedTests, edits: TestEdits) -> None:
        self._diff, self._added, self._edits = diff, added, edits
        self._tree = with_new_tests(edits, added.cases)
        self._carried = self._tree.differences(edits.base.tree)
        self._has_support = any(not TEST_MODULE.search(path) for path in self._carried)
        self._causes = Causes(edits, self._tree)
        self._found: dict[str, NewTest] = {}
        """By the ids in `added`."""
        self._pruned: dict[str, Explanation] = {}
        """By file, for the tests that went with what was taken out of it."""
        self._stand_ins: set[str] = set()
        self._afresh = False

    def results(self) -> list[NewTest]:
        flaky, cases = {entry.case.id for entry in self._diff.account.fated(TestChange.FLAKY)}, []
        for case in self._added.cases:
            if is_in_new_code(case, self._edits, self._tree):
                self._record([case], BaseFailure.DID_NOT_LOAD, "It is part of code that the change adds.")
            elif not self._comes_from_an_edit(case):
                continue
            elif case.outcome is CaseOutcome.SKIP or case.id in flaky:
                self._record(
                    [case], None, f"It is {'flaky' if case.id in flaky else 'skipped'} on the change."
                )
            else:
                cases.append(case)
        if cases:
            say(f"Running {count(len(cases), 'new test')} on the base's code")
            try:
                self._run(cases)
            except UnavailableError as error:
                self._record(cases, None, str(error))
        return [self._found[case.id] for case in self._added.cases if case.id in self._found]

    def _is_built(self, case: CaseResult) -> bool:
        return bool(case.file) and case.file not in self._edits.head.tree.blobs

    def _comes_from_an_edit(self, case: CaseResult) -> bool:
        """Otherwise its id comes from chance, or from a list in the code, and the change adds no test."""
        files = [] if self._is_built(case) else self._edits.head.files_of(case)
        if self._has_support or (self._carried.intersection(files) if files else self._carried):
            return True
        if self._edits.head.definitions_of(case):
            return not case.family and self._edits.may_add(case)
        # Its class may inherit it from one in another test file.
        return any(self._edits.head.name_in(path, case) for path in self._carried)

    def _pending(self, cases: Iterable[CaseResult]) -> list[CaseResult]:
        return [case for case in cases if case.id not in self._found]

    def _record(self, cases: Iterable[CaseResult], how: BaseFailure | None, reason: str) -> None:
        for case in self._pending(cases):
            self._found[case.id] = NewTest(
                id=clip(redact(case.id), _LONGEST_TEXT),
                fails_on_base=True if how else None,
                failure=how,
                reason=clip(redact(reason), _LONGEST_TEXT),
                fails_on_change=case.outcome is CaseOutcome.FAIL,
            )

    def _run(self, everything: list[CaseResult]) -> None:
        diff, added, batches = self._diff, self._added, [everything]
        self._afresh = any(map(self._is_built, everything))
        for number in range(_MOST_RUNS):
            if not batches:
                return
            cases = batches.pop(0)
            others = [other for case in cases for other in added.confusable(case) if not other.family]
            wanted = {case.id for case in (*cases, *others, *([] if number else added.companions(cases)))}
            suite = BaseSuite(diff, self._tree, afresh=self._afresh)
            trial = Trial(suite, diff.run, TestEdits(self._edits.head.tree, self._tree))
            run, found = trial.run([case for case in diff.run.cases.values() if case.id in wanted], True)
            for case in (case for case in cases if case.id in found):
                # After a hang, any test that was still running is reported as failed.
                if not (run.timed_out and found[case.id].outcome is CaseOutcome.FAIL):
                    self._judge(case, found)
            if cases := self._pending(cases):
                batches[:0] = filter(None, self._account_for(cases, run, found, trial.can_run_alone(cases)))
        self._record(everything, None, f"Other tests kept it from running on the base, in {_MOST_RUNS} runs.")

    def _judge(self, case: CaseResult, found: Mapping[str, CaseResult]) -> None:
        result, name = found[case.id], case.id
        for other in self._added.confusable(case) if result.outcome is CaseOutcome.PASS else ():
            if (
                other.id not in self._stand_ins
                and other.id in found
                and found[other.id].outcome is CaseOutcome.FAIL
            ):
                result, name = found[other.id], other.id
                self._stand_ins.add(name)
                break
        if result.outcome is CaseOutcome.SKIP:
            self._record([case], None, "It is skipped on the base.")
        elif result.outcome is CaseOutcome.PASS:
            self._record([case], None, "")
            self._found[case.id] = self._found[case.id].but(fails_on_base=False)
        elif _NEVER_STARTED.search(result.message):
            self._record([case], None, "The run on the base ended before it started.")
        elif self._causes.is_the_set_up(result):
            self._record([case], None, f"{_SET_UP}: {gist_of(result)}")
        else:
            self._record(
                [case], BaseFailure.ASSERTION if is_assertion(result) else BaseFailure.ERROR, gist_of(result)
            )
        self._found[case.id] = self._found[case.id].but(id=clip(redact(name), _LONGEST_TEXT))

    def _account_for(
        self, cases: list[CaseResult], run: SuiteRun, found: Mapping[str, CaseResult], alone: bool
    ) -> list[list[CaseResult]]:
        """For tests that a run gave no result. Returns those that are worth another, in batches."""
        known = {error.id for error in self._diff.base.errors if error.file not in self._carried}
        errors = [error for error in run.errors if error.id not in known]
        if not errors and run.passed(WHOLE):
            return self._not_generated(cases, found)
        if not run.timed_out and self._prune(cases, errors or [run.cases[WHOLE]]):
            return [self._pending(cases)]
        families = list(dict.fromkeys(map(family_of, cases)))
        is_cut_off = (
            alone
            and (run.timed_out or run.remedy or _CRASH.search(run.output))
            and not run.broken.startswith("`setup`")
        )
        if is_cut_off and len(families) > 1:
            first = set(families[: len(families) // 2])
            return [[case for case in cases if (family_of(case) in first) is half] for half in (True, False)]
        if is_cut_off and len(cases) == 1:
            self._record(
                cases,
                BaseFailure.ERROR,
                run.broken if run.timed_out or run.remedy else "It crashes the runner.",
            )
        sizes = Counter(case.file for case in self._diff.run.cases.values())
        for case in cases:
            own = next((error for error in errors if case.file and error.file == case.file), None)
            if own and self._causes.is_the_set_up(own):
                self._record([case], None, f"{_SET_UP}: {gist_of(own)}")
            elif own and sizes[case.file] == 1:
                self._record([case], BaseFailure.DID_NOT_LOAD, gist_of(own))
        what = (
            run.broken or "Its file does not load on the base, and nothing shows that this test is the cause."
        )
        self._record(cases, None, f"{what}{last_words(run.but(errors=tuple(errors), cases={}))}")
        return []

    def _not_generated(
        self, cases: list[CaseResult], found: Mapping[str, CaseResult]
    ) -> list[list[CaseResult]]:
        """For tests that are missing from a run in which nothing went wrong."""
        for case in cases:
            for path in self._edits.head.files_of(case) or self._pruned:
                if path in self._pruned:
                    self._record([case], *self._pruned[path])
        heard = {family_of(self._diff.run.cases[test]) for test in found}
        unheard = [case for case in self._pending(cases) if family_of(case) not in heard]
        if unheard and self._diff.base_suite.checkout.plan.setup and not self._afresh:
            self._afresh = True
            return [self._pending(cases)]
        self._record(cases, None, "The runner does not find it on the base.")
        return []

    def _prune(self, cases: list[CaseResult], errors: Sequence[CaseResult]) -> bool:
        """Settles the tests that need what the errors name, and takes them out. False if there are none."""
        head, start = self._edits.head, self._tree
        named = (error.at[0] for error in errors if error.at and is_test_file(error.at[0]))
        holders = (path for case in cases for path in head.files_of(case) if path in self._carried)
        paths = [
            path
            for path in dict.fromkeys([*named, *holders, *sorted(self._carried)])
            if is_source(path) and path in start.blobs
            if start.blobs[path] == head.tree.blobs.get(path)
            or path in self._pruned
            or _has_inline_tests(path)
        ][:_MOST_FILES_PRUNED]
        for lack, is_own in zip(self._causes.lacks(errors, paths), (True, False), strict=True):
            before, self._tree = (
                TestSources(self._tree),
                without(self._tree, paths, lack, cautious=not is_own),
            )
            after, causes = (
                TestSources(self._tree),
                [e for e in errors if self._causes.is_the_set_up(e) != is_own],
            )
            for path in self._tree.changed_paths(before.tree):
                said = gist_of(next((error for error in causes if error.file == path), (causes or errors)[0]))
                self._pruned[path] = (
                    (BaseFailure.DID_NOT_LOAD, said) if is_own else (None, f"{_SET_UP}: {said}")
                )
                self._settle(
                    [
                        c
                        for c in self._pending(cases)
                        if path in head.files_of(c) and is_pruned(c, path, before, after)
                    ],
                    self._pruned[path],
                )
        return self._tree is not start

    def _settle(self, cases: list[CaseResult], explanation: Explanation) -> None:
        """Where an older test has gained several cases, any one of them can be what keeps it from loading."""
        sizes = Counter(family_of(case) for case in cases if family_of(case) in self._added.older_families)
        shared = [case for case in cases if sizes[family_of(case)] > 1]
        self._record(
            shared, None, f"It or another new case of its test does not load on the base: {explanation[1]}"
        )
        self._record(cases, *explanation)


def _has_inline_tests(path: str) -> bool:
    language = ecosystem_of(path)
    return bool(language and language.inline_tests)
