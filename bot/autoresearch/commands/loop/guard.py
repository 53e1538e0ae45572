"""Chooses loop's guard: the command that it was given, or else the project's tests."""

from autoresearch.commands.ratchet.loop import Guard, Objection, command_guard
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import count, listed, one_line
from autoresearch.workspace.scripts import failure, patience, run_script
from autoresearch.workspace.suite import WHOLE, SuiteRun, run_tests
from autoresearch.workspace.workspace import Workspace

_MOST_NAMED = 3
_REMEDY = "Mend that first, as with `autoresearch fix`, or name another command with `--guard`."


def _failures(run: SuiteRun) -> list[CaseResult]:
    return [case for case in run.cases.values() if case.outcome is CaseOutcome.FAIL]


class _Suite:
    """One test command, and how it ran before any change.

    It runs twice, to show which tests pass reliably and keep their ids. Those that already fail have no say,
    so a project with a red test can still be improved.
    """

    def __init__(self, workspace: Workspace, command: str) -> None:
        self._checkout, self._command = workspace.checkout, command
        first, second = (run_tests(self._checkout, workspace.target.head, command) for _ in range(2))
        self._passing = [
            case for test, case in first.cases.items() if first.passed(test) and second.passed(test)
        ]
        self._failing = {case.family or case.id for run in (first, second) for case in _failures(run)}
        self._seconds = patience(max(first.seconds, second.seconds))
        if first.broken or not any(case.id != WHOLE or not first.itemised for case in self._passing):
            last_line = one_line(first.output.rpartition("\n")[2]).rstrip(".")
            cause = first.broken or f"None of them passes{last_line and f': {last_line}'}."
            raise UnavailableError(
                f"The project's tests are the guard, and cannot judge a change. {cause}", _REMEDY
            )

    def objection(self, tree: Tree) -> Objection | None:
        run = run_tests(self._checkout, tree, self._command, seconds=self._seconds)
        lost = [case for case in self._passing if not run.passed(case.id)]
        lost += [case for case in _failures(run) if (case.family or case.id) not in self._failing]
        if not (names := list(dict.fromkeys(case.id for case in lost))):
            return None
        why = f"It broke {count(len(names), 'test')}: {listed(names, _MOST_NAMED)}."
        return Objection(why, run.why_not(lost[0]).message)


def guard_for(workspace: Workspace, script: str) -> Guard | None:
    """None if there is no command and the project has no tests."""
    if script:
        if not (done := run_script(workspace.checkout, workspace.target.head, script)).ok:
            problem = f"Guard fails before any change, so none could be kept. {failure('It', done)}"
            raise UnavailableError(problem, _REMEDY)
        return command_guard(workspace, script, patience(done.seconds))
    if not (suites := [_Suite(workspace, command) for command in workspace.plan.tests]):
        return None
    return lambda tree: next(filter(None, (suite.objection(tree) for suite in suites)), None)
