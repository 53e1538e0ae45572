"""A quick judgement of an edit, by the tests near it. It is no substitute for the gate."""

import difflib
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.repo.paths import is_within
from autoresearch.repo.tree import Tree
from autoresearch.workspace.checkout import StoppedError
from autoresearch.workspace.file_runs import FileRun, FileRunner
from autoresearch.workspace.nearby import definitions_at, holds_tests, nearby_tests
from autoresearch.workspace.workspace import Workspace

MOST_FILES = 8
_FILE_SECONDS = 60
_ALL_SECONDS = 90


@dataclass(frozen=True)
class NearbyResult:
    files: tuple[str, ...] = ()
    """Those that had a passing test before the edit. With none, nothing was shown."""
    passed: int = 0
    broken: tuple[CaseResult, ...] = ()
    """Tests that passed twice before the edit, and twice did not with it."""


def _edited_lines(before: Tree, after: Tree, path: str) -> list[int]:
    matcher = difflib.SequenceMatcher(None, before.text(path).split("\n"), after.text(path).split("\n"))
    return [start + 1 for tag, start, *_ in matcher.get_opcodes() if tag != "equal"]


def _lost(old: FileRun, new: FileRun) -> set[str]:
    """A test's parameters may come from the code, so one that passes under another id is not lost."""
    known, present = ({case.id for case in run.cases} for run in (old, new))
    fresh = new.passing - known
    renamed = {case.family for case in new.cases if case.family and case.id in fresh}
    gone = old.passing - new.passing
    return {c.id for c in old.cases if c.id in gone and (c.id in present or c.family not in renamed)}


class NearbyCheck:
    """A file that is slow, or whose suite cannot be set up, is tried once and then left to the gate."""

    def __init__(self, workspace: Workspace, runner: FileRunner) -> None:
        self._target, self._runner = workspace.target, runner
        self._runs: dict[tuple[str, str, int], FileRun] = {}
        self.slow: set[str] = set()
        self._prepared: set[SuiteCommands] = set()
        self._unusable: set[SuiteCommands] = set()

    def compare(self, before: Tree, after: Tree) -> NearbyResult:
        """Old failures and flaky tests count for nothing. It stops at the first file that the edit breaks."""
        changed = before.changed_paths(after)
        sources = [path for path in changed if not is_test_file(path)]
        # The lines are found in the head's outline, and earlier edits may have moved them.
        head = self._target.head
        names = {n for p in sources for n in definitions_at(self._target, p, _edited_lines(head, after, p))}
        nearest = [*filter(holds_tests, changed), *nearby_tests(self._target, sources or changed, names)]
        files, passed = list[str](), 0
        for path in self._passing_files(before, list(dict.fromkeys(nearest)), sources or changed):
            files.append(path)
            if broken := self._broken(before, after, path):
                return NearbyResult(tuple(files), passed, broken)
            passed += len(self._run(before, path).passing & self._run(after, path).passing)
        return NearbyResult(tuple(files), passed)

    def first_passing(self, tree: Tree, source: str) -> str:
        """The nearest file that runs by itself and has a passing test, if any."""
        sources = [source] if source else []
        return next(self._passing_files(tree, nearby_tests(self._target, sources), sources), "")

    def prepare(self, source: str, test_path: str, test_source: str) -> None:
        """Has the runner learn how tests work in the suite of a test that is not yet in the head."""
        if self._runner.can_run_alone(test_path, test_source):
            nearest = nearby_tests(self._target, [source or test_path])
            self._prepare(self._runner.suite_of(test_path, test_source), nearest, source)

    def _alone(self, paths: Iterable[str]) -> Iterator[tuple[str, SuiteCommands]]:
        head = self._target.head
        for path in paths:
            if path in head.blobs and self._runner.can_run_alone(path, head.text(path)):
                yield path, self._runner.suite_of(path, head.text(path))

    def _prepare(self, suite: SuiteCommands, nearest: Sequence[str], source: str) -> None:
        if suite not in self._prepared:
            own = (path for path, its in self._alone(nearest) if its == suite)
            self._runner.find_example(list(islice(own, MOST_FILES)), source)
            self._prepared.add(suite)

    def _passing_files(self, tree: Tree, nearest: Sequence[str], sources: Sequence[str]) -> Iterator[str]:
        """Only the nearest file's suite is set up, and those that hold the sources."""
        first: SuiteCommands | None = None
        tried, found, started = 0, False, time.monotonic()
        for path, suite in self._alone(nearest):
            if tried == MOST_FILES or time.monotonic() - started > _ALL_SECONDS * (1 if found else 2):
                return
            if suite in self._unusable:
                continue
            if suite != (first or suite) and not any(is_within(each, suite.folder) for each in sources):
                continue
            tried += 1
            try:
                preparing = time.monotonic()
                self._prepare(suite, nearest, next(iter(sources), ""))
                started += time.monotonic() - preparing
                run = None if path in self.slow else self._run(tree, path, seconds=_FILE_SECONDS)
            except StoppedError:
                raise
            except UnavailableError:
                self._unusable.add(suite)
                continue
            first = first or suite
            if run is None or run.timed_out:
                self.slow.add(path)
            elif run.passing:
                found = True
                yield path

    def _run(self, tree: Tree, path: str, turn: int = 0, seconds: float | None = None) -> FileRun:
        """A file that has finished once gets more time, so that a busy machine is not taken for a hang."""
        if (key := (tree.oid, path, turn)) not in self._runs:
            self._runs[key] = self._runner.run(tree, path, seconds or 2 * _FILE_SECONDS, types=False)
        return self._runs[key]

    def _broken(self, before: Tree, after: Tree, path: str) -> tuple[CaseResult, ...]:
        old, new = self._run(before, path), self._run(after, path)
        lost = _lost(old, new)
        lost = lost and lost & _lost(old, self._run(after, path, 1))
        # A test whose id varies is not in the second run either.
        lost = lost and lost & self._run(before, path, 1).passing
        failures = {case.id: case for case in new.failing}
        why = new.trouble or "It no longer runs."
        return tuple(
            failures.get(case.id) or case.but(outcome=CaseOutcome.FAIL, message=why)
            for case in old.cases
            if case.id in lost
        )
