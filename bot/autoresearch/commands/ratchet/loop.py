"""The keep-or-revert loop. Each attempt is a commit that no ref points to, so reverting is not moving on."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autoresearch.commands.context import CommandContext
from autoresearch.commands.ratchet.attempts import (
    Assessment,
    Attempt,
    AttemptStatus,
    results_table,
    round_metric,
)
from autoresearch.commands.ratchet.editor import Revision
from autoresearch.commands.result import Proposal, RunProgress, redacted_line
from autoresearch.domain.goals import Direction
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.repo.tree import Tree
from autoresearch.workspace.edit_policy import EditPolicy
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.scripts import Objection, failure, run_script, transcript
from autoresearch.workspace.workspace import Workspace

# Once pushed, a commit's message can notify people and close issues.
_NOTIFIES = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<=/issues)/(?=\d)", re.IGNORECASE)


Guard = Callable[[Tree], Objection | None]
"""Says whether an attempt that is better has also left the project working."""


def command_guard(workspace: Workspace, script: str, seconds: float | None = None) -> Guard:
    def guard(tree: Tree) -> Objection | None:
        done = run_script(workspace.checkout, tree, script, seconds)
        return None if done.ok else Objection(failure("Guard", done), transcript(done))

    return guard


@dataclass(frozen=True)
class Snapshot:
    commit: str
    tree: Tree

    def then(self, tree: Tree, title: str, body: str = "") -> "Snapshot":
        text = f"{redacted_line(title, 100)}\n\n{redacted_line(body, 1000)}"
        message = _NOTIFIES.sub(r"\g<0> ", text.strip())
        return Snapshot(commit_tree(tree, self.commit, f"{message}\n"), tree)


@dataclass(frozen=True)
class Criteria:
    """What an attempt must get past."""

    policy: EditPolicy
    judge: Callable[[Tree], Assessment]
    topic: str = ""
    on: Snapshot | None = None
    """Where it starts, if that is beyond the tip. The commits between are kept only if the attempt is."""
    label: str = ""
    """Goes before the description, in the log and in the commit."""


def _revise(tree: Tree, revision: Revision, policy: EditPolicy) -> Tree:
    after = apply_edits(tree, revision.edits, policy.objection)
    for path in sorted({edit.path.removeprefix("./") for edit in revision.edits}):
        old, new = tree.text(path), after.text(path)
        if why := policy.objection_to_text(path, old, new):
            raise EditError(why)
    return after


class Ratchet:
    def __init__(self, context: CommandContext, direction: Direction, limit: int) -> None:
        self._context, self._workspace = context, context.require_workspace()
        self.direction, self.limit = direction, limit
        self.guard: Guard | None = None
        self.pictures: Callable[[], dict[str, str]] = dict
        """Draws the log, as files by name."""
        head = self._workspace.target.head
        self.start = self.tip = Snapshot(commit_of(head, self._workspace.target.change.head), head)
        self.log: list[Attempt] = []
        self.error: UnavailableError | None = None
        self.points: dict[int, Snapshot] = {0: self.start}
        """By iteration, where each attempt that is kept has led."""
        self._revisions: dict[int, Revision] = {}
        self._changes: dict[int, Proposal] = {}

    @contextmanager
    def running(self) -> Iterator[None]:
        """An interrupt, a spent budget or an outage ends the block, and leaves what was kept."""
        try:
            yield
        except UnavailableError as error:
            self.error = self.error or error

    def begin(self, metric: float, spread: float = 0) -> None:
        self.log.append(
            Attempt(
                0,
                self.start.commit,
                Assessment(AttemptStatus.BASELINE, metric, spread=spread),
                0,
                "As it stood",
            )
        )
        say(f"Baseline: {round_metric(metric)}")
        self._publish()

    def _publish(self) -> None:
        if self._context.watch:
            self._context.watch(RunProgress(self.files, self.proposal, self._changes))

    @property
    def notes(self) -> list[str]:
        return self._workspace.linting.notes

    @property
    def has_turns(self) -> bool:
        return len(self.log) <= self.limit

    @property
    def kept(self) -> list[Attempt]:
        return [attempt for attempt in self.log if attempt.kept]

    @property
    def baseline(self) -> float:
        return self.log[0].outcome.metric or 0

    @property
    def best(self) -> float:
        return [self.log[0], *self.kept][-1].outcome.metric or 0

    @property
    def table(self) -> str:
        return results_table(self.log, self.direction)

    @property
    def files(self) -> dict[str, str]:
        """Those of the run folder that are written at every iteration."""
        return {f"{self._context.command}-results.tsv": self.table, **(self.pictures() if self.log else {})}

    @property
    def proposal(self) -> Proposal | None:
        return Proposal(self.start.commit, self.tip.commit) if self.tip != self.start else None

    def turn(self, revision: Revision, criteria: Criteria) -> Attempt:
        """One iteration: edit, commit, judge, guard, keep or not, log."""
        description = redacted_line(f"{criteria.label}{revision.description}", 200)
        point, outcome = self._try(revision, criteria, description)
        self._revisions[len(self.log)] = revision
        attempt = Attempt(len(self.log), "", outcome, None, description, criteria.topic, revision.edits)
        return self._record(attempt, point)

    def adopt(self, criteria: Criteria, description: str) -> Attempt:
        """An iteration with no edit: it judges the point that an attempt would start from."""
        point = criteria.on or self.tip
        outcome, description = criteria.judge(point.tree), redacted_line(description, 200)
        return self._record(Attempt(len(self.log), "", outcome, None, description, criteria.topic), point)

    def drop(self, attempt: Attempt, outcome: Assessment) -> list[Attempt]:
        """Takes back a kept attempt, and with it the later ones, which are returned for `redo`."""
        later = [each for each in self.kept if each.iteration > attempt.iteration]
        orphaned = Assessment(AttemptStatus.DISCARD, why="It was built on a change that was dropped.")
        for each in (attempt, *later):
            said = replace(outcome, why=redacted_line(outcome.why, 400)) if each is attempt else orphaned
            self.log[each.iteration] = replace(each, outcome=said, delta=None)
            del self.points[each.iteration]
        self.tip = self.points[max(self.points)]
        say(f"Iteration {attempt.iteration} is dropped. {self.log[attempt.iteration].outcome.why}")
        self._publish()
        return later

    def redo(self, attempt: Attempt, criteria: Criteria) -> Attempt:
        """Makes an attempt again on the present tip. It keeps its row, and takes no turn."""
        point: Snapshot | None
        if revision := self._revisions.get(attempt.iteration):
            point, outcome = self._try(revision, criteria, attempt.description)
        else:
            point = criteria.on or self.tip
            outcome = criteria.judge(point.tree)
        return self._record(replace(attempt, outcome=outcome), point)

    def _record(self, attempt: Attempt, point: Snapshot | None) -> Attempt:
        outcome, is_new = attempt.outcome, attempt.iteration == len(self.log)
        attempt = replace(
            attempt,
            commit=point.commit if point else "",
            outcome=replace(outcome, why=redacted_line(outcome.why, 400)),
            delta=None if outcome.metric is None else outcome.metric - self.best,
        )
        self.log[attempt.iteration : attempt.iteration + 1] = [attempt]
        if point and point != self.tip:
            self._changes[attempt.iteration] = Proposal(self.tip.commit, point.commit)
        if point and attempt.kept:
            self.tip = self.points[attempt.iteration] = point
        metric = "" if outcome.metric is None else f" at {round_metric(outcome.metric)}"
        say(f"Iteration {attempt.iteration}: {outcome.status}{metric}: {attempt.description}")
        self._publish()
        if is_new:
            self._context.checkpoint(self.table, self.limit)
        return attempt

    def _try(
        self, revision: Revision, criteria: Criteria, description: str
    ) -> tuple[Snapshot | None, Assessment]:
        parent = criteria.on or self.tip
        if not revision.edits:
            return None, Assessment(AttemptStatus.NO_CHANGE, why=revision.explanation)
        try:
            tree = _revise(parent.tree, revision, criteria.policy)
        except EditError as error:
            return None, Assessment(AttemptStatus.REFUSED, why=str(error))
        if tree.blobs == parent.tree.blobs:
            return None, Assessment(AttemptStatus.REFUSED, why="The edits leave every file as it was.")
        linting = self._workspace.linting
        tree = linting.tidy(parent.tree, tree)
        point = parent.then(tree, description, revision.explanation)
        if lint := linting.objection(parent.tree, tree):
            return point, Assessment(AttemptStatus.GUARD_FAILED, why=lint.why, output=lint.output)
        outcome = criteria.judge(tree)
        if outcome.status is AttemptStatus.KEEP and self.guard and (objection := self.guard(tree)):
            outcome = replace(
                outcome, status=AttemptStatus.GUARD_FAILED, why=objection.why, output=objection.output
            )
        return point, outcome
