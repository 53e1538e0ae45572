"""Finds the smallest runs that show given tests."""

from collections.abc import Collection, Iterator, Sequence

from autoresearch.commands.fix.collector import FailureCollector, TestSelection
from autoresearch.commands.fix.faults import Failures, FaultKind
from autoresearch.domain.stability import ChangedTest
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.repo.paths import is_within
from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact


def whole_commands(collector: FailureCollector, path: str) -> list[TestSelection]:
    """Those that may run the file, the likeliest first. With no `path`, all of them."""
    folders = {command: suite.folder for command, suite in collector.suites.items()}
    near = [c for c in collector.commands if not path or is_within(path, folders.get(c, "."))]
    return [TestSelection(c) for c in sorted(near, key=lambda c: -len(folders.get(c, "").strip(".")))]


def of_file(collector: FailureCollector, tree: Tree, path: str) -> list[TestSelection]:
    """The ways to run a test file, the smallest first."""
    alone = collector.runner.can_run_alone(path, tree.text(path))
    return [TestSelection(path=path)] if alone else whole_commands(collector, path)


def of_failures(collector: FailureCollector, tree: Tree, command: str) -> tuple[TestSelection, set[str]]:
    """After a run of the whole command: a selection that repeats its failures, and the tests that passed."""
    whole = TestSelection(command)
    first = collector.once(tree, whole)
    cases = tuple(fault.case for fault in first.faults if fault.case)
    # With no passing test, or a run that broke off, the failures may hide others anywhere.
    if first.comparable and cases and collector.can_narrow(command, cases):
        narrow = TestSelection(command, cases)
        alone = collector.tests(tree, narrow).failing
        # One that passes by itself is flaky, or fails only among the others.
        if first.failing <= alone:
            return narrow, set(first.passed)
        if (twice := collector.tests(tree, whole)).failing <= alone:
            return narrow, set(twice.passed)
    return whole, set(collector.tests(tree, whole).passed)


def _as_case(test: ChangedTest, tree: Tree) -> CaseResult:
    """Most runners' ids begin with the file. Otherwise the place of the failure may be in it."""
    first, *names = test.id.partition("[")[0].split("::")
    is_test = test.path in tree.blobs and is_test_file(test.path)
    file = first if first in tree.blobs else test.path if is_test else ""
    return CaseResult(id=test.id, outcome=CaseOutcome.FAIL, file=file, names=tuple(names or [first]))


def _candidates(
    collector: FailureCollector, tree: Tree, cases: list[CaseResult], changed: Collection[str]
) -> Iterator[TestSelection]:
    """`cases` shrinks as they are found."""
    for command in collector.commands:
        own = tuple(
            case
            for case in cases
            if case.file and whole_commands(collector, case.file)[:1] == [TestSelection(command)]
        )
        if own and collector.can_narrow(command, own):
            yield TestSelection(command, own)
    for path in dict.fromkeys(case.file for case in cases if case.file):
        yield from (each for each in of_file(collector, tree, path) if each.path)
    for path in dict.fromkeys(case.file for case in cases):
        # A test of unknown whereabouts is likeliest to be in a suite whose code has changed.
        for near in [path] if path else [*changed, ""]:
            yield from whole_commands(collector, near)


def _shows(failures: Failures, test: CaseResult, selection: TestSelection) -> bool:
    if test.id in {redact(name) for name in (*failures.failing, *failures.skipped)}:
        return True
    if selection.is_whole:
        return test.id in set(map(redact, failures.passed))
    return any(f.kind is FaultKind.CRASH and f.case and f.case.file == test.file for f in failures.faults)


def of_tests(
    collector: FailureCollector, tree: Tree, tests: Sequence[ChangedTest], changed: Collection[str]
) -> list[TestSelection]:
    """For tests that do not pass on the tree. One that passes by itself needs its whole command."""
    missing, chosen = [_as_case(test, tree) for test in tests], list[TestSelection]()
    for selection in _candidates(collector, tree, missing, changed):
        failures = collector.once(tree, selection)
        left = [test for test in missing if not _shows(failures, test, selection)]
        if selection.is_whole or len(left) < len(missing):
            chosen.append(selection)
        missing[:] = left
        if not missing:
            break
    return list(dict.fromkeys(chosen))
