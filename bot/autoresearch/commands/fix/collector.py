"""Runs the tests, and the type checker or linter, on a tree, and reads the errors that they report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from autoresearch.commands.fix.diagnostics import read_diagnostics
from autoresearch.commands.fix.faults import Failures, Fault, FaultKind, merge_failures
from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import only, setup_builds
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import pair
from autoresearch.repo.tree import Tree
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.edits import apply_edits
from autoresearch.workspace.file_runs import FileRun
from autoresearch.workspace.ignored_files import ignored_and_missing
from autoresearch.workspace.loading import set_up_remedy, why_nothing_loads
from autoresearch.workspace.plan import command_of
from autoresearch.workspace.scripts import command_name, run_script, timeout_for, transcript
from autoresearch.workspace.suite import WHOLE, Suite, SuiteRun
from autoresearch.workspace.workspace import Workspace

_TRACEBACK_LINES = 150
_FILE_SECONDS = 300


def _faults(command: str, run: SuiteRun) -> Iterator[Fault]:
    for error in run.errors:
        yield Fault(error.id, FaultKind.CRASH, error.message, error.at, case=error, command=command)
    for name, case in run.cases.items():
        if case.outcome is CaseOutcome.FAIL:
            kind = FaultKind.BREAKDOWN if case.id == WHOLE and run.itemised else FaultKind.TEST
            place = case.at or ((case.file, 1) if case.file else None)
            yield Fault(name, kind, case.message, place, case.family, case, command)


def failures_of(command: str, run: SuiteRun, number: int = 1) -> Failures:
    """Each command has a result as a whole, and its `number` gives that a name of its own."""
    whole = WHOLE if number == 1 else f"(test command {number})"
    run = run.but(cases={whole if test == WHOLE else test: case for test, case in run.cases.items()})
    cases = {name: case for name, case in run.cases.items() if case.id != WHOLE or not run.itemised}
    passed = {name: case.family or name for name, case in cases.items() if case.outcome is CaseOutcome.PASS}
    return Failures(
        faults=tuple(_faults(command, run)),
        passed=passed,
        skipped=frozenset(name for name, case in cases.items() if case.outcome is CaseOutcome.SKIP),
        files=frozenset(case.file for case in cases.values() if case.file),
        comparable=bool(passed) and not run.broken,
        timed_out=run.timed_out,
    )


@dataclass(frozen=True)
class TestSelection:
    """What one run covers: a test command, some of its tests, or one file."""

    command: str = ""
    cases: tuple[CaseResult, ...] = ()
    path: str = ""
    added: Edit | None = None
    """A proof's test, which is put in any tree that lacks it."""

    @property
    def is_whole(self) -> bool:
        return not (self.cases or self.path)


def _as_suite_run(path: str, run: FileRun) -> SuiteRun:
    error = CaseResult(id=path, outcome=CaseOutcome.FAIL, message=run.trouble, file=path, ran=False)
    return SuiteRun(
        cases={c.id: c.but(file=c.file or path) for c in run.cases}, errors=(error,) if run.trouble else ()
    )


class FailureCollector:
    """No run is repeated needlessly. A selection's first complete run sets the time limit of later ones."""

    def __init__(self, workspace: Workspace, check: str) -> None:
        self._workspace, self._check = workspace, check
        self.runner = workspace.file_runner
        self.suites = {command_of(suite): suite for suite in workspace.head_plan.suites}
        self.commands = (*self.suites, *filter(None, [workspace.head_plan.settings.e2e]))
        self.test_files: set[str] = set()
        """Those that have been seen to define tests."""
        self._seconds: dict[TestSelection | str, float] = {}
        self._seen_failing: set[str] = set()
        self._seen_passing: set[str] = set()
        self._first: dict[TestSelection, tuple[Tree, SuiteRun]] = {}
        self._runs: dict[tuple[str, TestSelection, int], Failures] = {}
        self._confirmed: dict[tuple[str, TestSelection], Failures] = {}
        self.diagnostics = cache(self._diagnostics)
        self.output = cache(self._output)

    def _checkout(self, command: str) -> Checkout:
        suite = self.suites.get(command)
        return self._workspace.checkout_for(suite) if suite else self._workspace.checkout

    def can_narrow(self, command: str, cases: Sequence[CaseResult]) -> bool:
        return bool(Suite(self._checkout(command), command).narrowed(cases))

    def _run(self, tree: Tree, selection: TestSelection) -> SuiteRun:
        if selection.path:
            return _as_suite_run(selection.path, self.runner.run(tree, selection.path, _FILE_SECONDS))
        checkout = self._checkout(selection.command)
        builds = setup_builds(checkout.plan.setup) if tree.changed_paths(checkout.files) else []
        checkout.reset(tree)
        suite = Suite(checkout, selection.command, seconds=self._seconds.get(selection), first=builds)
        run = suite.run(selection.cases)
        if run.passed(WHOLE) and not run.errors:
            self._seconds.setdefault(selection, timeout_for(run.seconds))
        return run

    def once(self, tree: Tree, selection: TestSelection, turn: int = 0) -> Failures:
        if selection.added and selection.added.path not in tree.blobs:
            tree = apply_edits(tree, [selection.added])
        if (key := (tree.oid, selection, turn)) not in self._runs:
            run = self._run(tree, selection)
            # A test whose id varies keeps the one that it had at first.
            start, first = self._first.setdefault(selection, (tree, run))
            pairs = pair(first.cases.values(), run.cases.values(), TestEdits(start, tree))
            names = {case.id: test for test, case in pairs.items() if test not in run.cases}
            run = run.but(cases={names.get(test, test): case for test, case in run.cases.items()})
            number = self.commands.index(selection.command) + 1 if selection.command else 1
            self._runs[key] = failures_of(selection.command, run, number)
            self.test_files |= self._runs[key].files
            self._seen_passing |= self._runs[key].passed.keys()
        return self._runs[key]

    def tests(self, tree: Tree, selection: TestSelection) -> Failures:
        """A test's failure is believed once it has been repeated."""
        if (key := (tree.oid, selection)) not in self._confirmed:
            failures, steady = self.once(tree, selection), self._seen_failing - self._seen_passing
            if any(f.kind is FaultKind.TEST and f.name not in steady for f in failures.faults):
                failures = failures.without_flaky(self.once(tree, selection, 1))
                self._seen_failing |= failures.failing
            self._confirmed[key] = failures
        return self._confirmed[key]

    def require_loading(self, command: str, request: str) -> None:
        """After its first whole run: raises UnavailableError if no edit could make its tests load."""
        _, run = self._first[TestSelection(command)]
        if error := why_nothing_loads(self._checkout(command), run, request):
            raise error

    def require_check(self, tree: Tree, request: str) -> None:
        """The same for the type checker or linter."""
        for fault in self.diagnostics(tree).faults:
            is_broken = fault.kind is FaultKind.BREAKDOWN
            if is_broken and (remedy := set_up_remedy(self._workspace.checkout, fault.message, request)):
                raise UnavailableError(f"The check {command_name(self._check)} cannot run.", redact(remedy))

    def missing_file(self, fault: Fault) -> str:
        """Sentences on the ignored file for want of which it fails, if that is why."""
        checkout = self._checkout(fault.command) if fault.command else None
        return ignored_and_missing(checkout, fault.message) if checkout else ""

    def whole_runs(self, tree: Tree) -> Failures | None:
        """What all the commands said of the tree, if each has been run whole on it."""
        runs = [self._runs.get((tree.oid, TestSelection(command), 0)) for command in self.commands]
        return merge_failures(filter(None, runs)) if all(runs) else None

    def _diagnostics(self, tree: Tree) -> Failures:
        done = run_script(self._workspace.checkout, tree, self._check, self._seconds.get(self._check))
        failures = read_diagnostics(done, tree.blobs)
        if all(fault.kind is FaultKind.DIAGNOSTIC for fault in failures.faults):
            self._seconds.setdefault(self._check, timeout_for(done.seconds))
        return failures

    def _output(self, tree: Tree, fault: Fault) -> str:
        """A report holds only the gist of a failure. The traceback comes from running the test by itself."""
        if fault.case is None or fault.kind is FaultKind.BREAKDOWN:
            return ""
        command = fault.command
        if not command and self.runner.can_run(path := fault.case.file, tree.text(path)):
            command = command_of(self.runner.suite_of(path, tree.text(path)))
        if not command:
            return ""
        checkout = self._checkout(command)
        checkout.hold(tree)
        alone = command if fault.case.id == WHOLE else only(command, [fault.case], checkout.tree)
        if alone is None:
            return ""
        seconds = self._seconds.get(TestSelection(command), _FILE_SECONDS)
        return transcript(run_script(checkout, tree, alone, seconds), _TRACEBACK_LINES)
