"""Chooses loop's guard: the command that it was given, or else the project's tests."""

from autoresearch.commands.ratchet.loop import Guard, command_guard
from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.results import CaseOutcome
from autoresearch.errors import UnavailableError
from autoresearch.regression.account import account
from autoresearch.regression.edits import TestEdits
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import count, list_names, one_line
from autoresearch.workspace.ignored_files import ignored_and_missing
from autoresearch.workspace.loading import why_nothing_loads
from autoresearch.workspace.scripts import Objection, failure, run_script, timeout_for, transcript
from autoresearch.workspace.suite import run_tests
from autoresearch.workspace.workspace import Workspace

_MOST_NAMED = 3
_HARM = (TestChange.UNEXPLAINED, TestChange.REMOVED, TestChange.NEW_COVERAGE)
_REMEDY = "Fix that first, for example with `autoresearch fix`, or name another command with `--guard`."


class _Suite:
    """One test command, and how it ran before any change.

    It runs twice, to show which tests pass reliably. Those that already fail have no say, so a project with
    a red test can still be improved.
    """

    def __init__(self, workspace: Workspace, command: str) -> None:
        self._checkout, self._command, self._start = workspace.checkout, command, workspace.target.head
        first, second = (run_tests(self._checkout, self._start, command) for _ in range(2))
        unreliable = account(first, second, TestEdits(self._start, self._start), {}, {}).entries
        flaky = {
            entry.key: entry.before.but(outcome=CaseOutcome.FAIL) for entry in unreliable if entry.before
        }
        self._base = first.but(cases=first.cases | flaky)
        self._seconds = timeout_for(max(first.seconds, second.seconds))
        if error := why_nothing_loads(self._checkout, first):
            raise error
        if first.broken or not self._base.passing:
            last_line = one_line(first.output.rpartition("\n")[2]).rstrip(".")
            cause = first.broken or f"None of them passes{last_line and f': {last_line}'}."
            raise UnavailableError(
                f"The project's tests are the guard, and cannot judge a change. {cause}",
                ignored_and_missing(self._checkout, first.output) or _REMEDY,
            )

    def objection(self, tree: Tree) -> Objection | None:
        run = run_tests(self._checkout, tree, self._command, seconds=self._seconds)
        lost = account(self._base, run, TestEdits(self._start, tree), {}, {}).fated(*_HARM)
        if not lost:
            return None
        why = (
            f"It broke {count(len(lost), 'test')}: {list_names([entry.key for entry in lost], _MOST_NAMED)}."
        )
        return Objection(why, lost[0].case.message)


def guard_for(workspace: Workspace, script: str) -> Guard | None:
    """None if there is no command and the project has no tests."""
    if script:
        if not (done := run_script(workspace.checkout, workspace.target.head, script)).ok:
            problem = f"Guard fails before any change, so none could be kept. {failure('It', done)}"
            raise UnavailableError(
                problem, ignored_and_missing(workspace.checkout, transcript(done)) or _REMEDY
            )
        return command_guard(workspace, script, timeout_for(done.seconds))
    if not (suites := [_Suite(workspace, command) for command in workspace.plan.tests]):
        return None
    return lambda tree: next(filter(None, (suite.objection(tree) for suite in suites)), None)
