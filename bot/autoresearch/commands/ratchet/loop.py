"""The keep-or-revert loop. Each attempt is a commit that no ref points to, so reverting is not moving on."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from autoresearch.commands.context import CommandContext
from autoresearch.commands.ratchet.attempts import Assessment, Attempt, AttemptStatus, results_table, tidy
from autoresearch.commands.ratchet.editor import Revision
from autoresearch.commands.result import Proposal, redacted_line
from autoresearch.domain.goals import Direction
from autoresearch.domain.proofs import Edit
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.repo.tree import Tree
from autoresearch.workspace.edit_policy import EditPolicy
from autoresearch.workspace.edits import EditError, apply_edits
from autoresearch.workspace.scripts import failure, run_script, transcript
from autoresearch.workspace.workspace import Workspace

# Once pushed, a commit's message can notify people and close issues.
_NOTIFIES = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<=/issues)/(?=\d)", re.IGNORECASE)


class Objection(NamedTuple):
    why: str
    output: str
    """For the model."""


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
        head = self._workspace.target.head
        self.start = self.tip = Snapshot(commit_of(head, self._workspace.target.change.head), head)
        self.log: list[Attempt] = []
        self.error: UnavailableError | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        """An interrupt, a spent budget or an outage ends the block, and leaves what was kept."""
        try:
            yield
        except UnavailableError as error:
            self.error = error

    def begin(self, metric: float) -> None:
        self.log.append(
            Attempt(0, self.start.commit, Assessment(AttemptStatus.BASELINE, metric), 0, "As it stood")
        )
        say(f"Baseline: {tidy(metric)}")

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
    def proposal(self) -> Proposal | None:
        return Proposal(self.start.commit, self.tip.commit) if self.tip != self.start else None

    def turn(self, revision: Revision, criteria: Criteria) -> Attempt:
        """One iteration: edit, commit, judge, guard, keep or not, log."""
        description = redacted_line(f"{criteria.label}{revision.description}", 200)
        point, outcome = self._try(revision, criteria, description)
        return self._record(point, outcome, description, criteria.topic, revision.edits)

    def adopt(self, point: Snapshot, metric: float, description: str) -> None:
        """Keeps a commit that no model wrote, and that the caller has judged."""
        self._record(point, Assessment(AttemptStatus.KEEP, metric), redacted_line(description, 200))

    def _record(
        self,
        point: Snapshot | None,
        outcome: Assessment,
        description: str,
        topic: str = "",
        edits: tuple[Edit, ...] = (),
    ) -> Attempt:
        attempt = Attempt(
            iteration=len(self.log),
            commit=point.commit if point else "",
            outcome=replace(outcome, why=redacted_line(outcome.why, 400)),
            delta=None if outcome.metric is None else outcome.metric - self.best,
            description=description,
            topic=topic,
            edits=edits,
        )
        self.log.append(attempt)
        if point and attempt.kept:
            self.tip = point
        metric = "" if outcome.metric is None else f" at {tidy(outcome.metric)}"
        say(f"Iteration {attempt.iteration}: {outcome.status}{metric}: {description}")
        self._context.checkpoint(self.table, self.limit)
        return attempt

    def _try(
        self, revision: Revision, criteria: Criteria, description: str
    ) -> tuple[Snapshot | None, Assessment]:
        parent = criteria.on or self.tip
        if not revision.edits:
            return None, Assessment(AttemptStatus.NO_CHANGE, why=revision.reasoning)
        try:
            tree = _revise(parent.tree, revision, criteria.policy)
        except EditError as error:
            return None, Assessment(AttemptStatus.REFUSED, why=str(error))
        if tree.blobs == parent.tree.blobs:
            return None, Assessment(AttemptStatus.REFUSED, why="The edits leave every file as it was.")
        point = parent.then(tree, description, revision.reasoning)
        outcome = criteria.judge(tree)
        if outcome.status is AttemptStatus.KEEP and self.guard and (objection := self.guard(tree)):
            outcome = Assessment(AttemptStatus.GUARD_FAILED, outcome.metric, objection.why, objection.output)
        return point, outcome
