"""Runs the tests, and the type checker or linter, on a tree, and reads the errors that they report."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache

from autoresearch.commands.fix.faults import Failures, Fault, FaultKind
from autoresearch.ecosystems.registry import only
from autoresearch.ecosystems.results import CaseOutcome
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import pair
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.workspace.scripts import patience, run_script, transcript
from autoresearch.workspace.suite import WHOLE, SuiteRun, run_tests
from autoresearch.workspace.workspace import Workspace

# `path:line`, tsc's `path(line,column)`, and the arrow that ruff and rustc put under their message.
_PLACE = re.compile(r"\s*+(-->\s)?(?:\./)?([^:(\n]++)[:(](\d{1,9})[\d:,)]*+\s*+(.*)")
_REMARK = re.compile(r"(?:note|help)\b")
_UNPARSED = re.compile(r"\[syntax\]|invalid-syntax|SyntaxError|\bE999\b|Parsing error|\bTS1[01]\d\d\b")
_CHECK = "(the check command)"
_TRACEBACK_LINES = 150


def read_diagnostics(done: Completed, paths: Collection[str]) -> Failures:
    """A line counts if it starts with a place in one of the `paths`. With none, the exit status does."""
    lines = f"{done.stdout}\n{done.stderr}".split("\n")
    faults = []
    for above, line in zip(["", *lines], lines, strict=False):
        if not (found := _PLACE.match(line)) or found[2] not in paths:
            continue
        arrow, path, number, rest = found.groups()
        if not _REMARK.match(said := (above if arrow else rest).strip()):
            kind = FaultKind.CRASH if _UNPARSED.search(said) else FaultKind.DIAGNOSTIC
            name = f"{path}:{number}: {said}"
            faults.append(Fault(name, kind, name, (path, int(number)), family=f"{path}: {said}"))
    if done.ending is not Ending.EXITED or not (faults or done.ok):
        return Failures((Fault(_CHECK, FaultKind.BREAKDOWN, f"It {done.how}.\n{transcript(done)}"),))
    return Failures(tuple(faults))


def _faults(command: str, run: SuiteRun) -> Iterator[Fault]:
    for error in run.errors:
        yield Fault(error.id, FaultKind.CRASH, error.message, error.at, case=error, command=command)
    for name, case in run.cases.items():
        if case.outcome is CaseOutcome.FAIL:
            kind = FaultKind.BREAKDOWN if case.id == WHOLE and run.itemised else FaultKind.TEST
            place = case.at or ((case.file, 1) if case.file else None)
            yield Fault(name, kind, case.message, place, case.family, case, command)


def _numbered(run: SuiteRun, number: int) -> SuiteRun:
    """Each command has a result as a whole, and they need names of their own."""
    name = WHOLE if number == 1 else f"(test command {number})"
    return run.but(cases={name if test == WHOLE else test: case for test, case in run.cases.items()})


def failures_of(runs: Mapping[str, SuiteRun]) -> Failures:
    """`runs` are by command."""
    named = {command: _numbered(run, n) for n, (command, run) in enumerate(runs.items(), 1)}
    tests = [
        {name: case for name, case in run.cases.items() if case.id != WHOLE or not run.itemised}
        for run in named.values()
    ]
    cases = {name: case for each in tests for name, case in each.items()}
    return Failures(
        faults=tuple(fault for command, run in named.items() for fault in _faults(command, run)),
        passed={
            name: case.family or name for name, case in cases.items() if case.outcome is CaseOutcome.PASS
        },
        skipped=frozenset(name for name, case in cases.items() if case.outcome is CaseOutcome.SKIP),
        files=frozenset(case.file for case in cases.values() if case.file),
        comparable=bool(runs)
        and not any(run.broken for run in runs.values())
        and all(any(case.outcome is CaseOutcome.PASS for case in each.values()) for each in tests),
    )


class FailureCollector:
    """Each tree is examined once. A command's first complete run sets the time limit of the later ones."""

    def __init__(self, workspace: Workspace, check: str) -> None:
        self._workspace, self._check = workspace, check
        self.commands = (*workspace.plan.tests, *filter(None, [workspace.plan.settings.e2e]))
        self._seconds: dict[str, float] = {}
        self._seen_failing: set[str] = set()
        self._first: dict[str, tuple[Tree, SuiteRun]] = {}
        self.tests = cache(self._tests)
        self.diagnostics = cache(self._diagnostics)
        self.output = cache(self._output)

    def _run(self, tree: Tree, command: str) -> SuiteRun:
        run = run_tests(self._workspace.checkout, tree, command, seconds=self._seconds.get(command))
        if run.passed(WHOLE) and not run.errors:
            self._seconds.setdefault(command, patience(run.seconds))
        # A test whose id varies keeps the one that it had at first.
        start, first = self._first.setdefault(command, (tree, run))
        pairs = pair(first.cases.values(), run.cases.values(), TestEdits(start, tree))
        names = {case.id: test for test, case in pairs.items() if test not in run.cases}
        return run.but(cases={names.get(test, test): case for test, case in run.cases.items()})

    def _once(self, tree: Tree) -> Failures:
        return failures_of({command: self._run(tree, command) for command in self.commands})

    def _tests(self, tree: Tree) -> Failures:
        failures = self._once(tree)
        if any(f.kind is FaultKind.TEST and f.name not in self._seen_failing for f in failures.faults):
            failures = failures.without_flaky(self._once(tree))
            self._seen_failing |= failures.failing
        return failures

    def _diagnostics(self, tree: Tree) -> Failures:
        done = run_script(self._workspace.checkout, tree, self._check, self._seconds.get(self._check))
        failures = read_diagnostics(done, tree.blobs)
        if all(fault.kind is FaultKind.DIAGNOSTIC for fault in failures.faults):
            self._seconds.setdefault(self._check, patience(done.seconds))
        return failures

    def _output(self, tree: Tree, fault: Fault) -> str:
        """A report holds only the gist of a failure. The traceback comes from running the test by itself."""
        checkout = self._workspace.checkout
        if fault.case is None or fault.kind is FaultKind.BREAKDOWN:
            return ""
        checkout.hold(tree)
        alone = fault.command if fault.case.id == WHOLE else only(fault.command, [fault.case], checkout.tree)
        if alone is None:
            return ""
        return transcript(
            run_script(checkout, tree, alone, self._seconds.get(fault.command)), _TRACEBACK_LINES
        )
