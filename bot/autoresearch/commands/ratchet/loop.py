"""The keep-or-revert loop. Each attempt is a commit that no ref points to, so reverting is not moving on."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autoresearch.commands.context import CommandContext
from autoresearch.commands.ratchet.attempts import Assessment, Attempt, AttemptStatus, results_table, tidy
from autoresearch.commands.ratchet.editor import Revision
from autoresearch.commands.ratchet.guards import Guard
from autoresearch.commands.result import Proposal
from autoresearch.domain.goals import Direction
from autoresearch.domain.proofs import Edit
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.repo.tree import Tree
from autoresearch.text.plaintext import clipped, one_line
from autoresearch.text.redaction import redact
from autoresearch.workspace.edit_policy import EditPolicy
from autoresearch.workspace.edits import EditError, apply_edits

# Once pushed, a commit's message can notify people and close issues.
_NOTIFIES = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<=/issues)/(?=\d)", re.IGNORECASE)


def _line(text: str, length: int) -> str:
    return clipped(one_line(redact(text)), length)


@dataclass(frozen=True)
class Snapshot:
    commit: str
    tree: Tree

    def then(self, tree: Tree, title: str, body: str = "") -> "Snapshot":
        message = _NOTIFIES.sub(r"\g<0> ", f"{_line(title, 100)}\n\n{_line(body, 1000)}".strip())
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


def _revised(tree: Tree, revision: Revision, policy: EditPolicy) -> Tree:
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
        return self.log[0].ruling.metric or 0

    @property
    def best(self) -> float:
        return [self.log[0], *self.kept][-1].ruling.metric or 0

    @property
    def table(self) -> str:
        return results_table(self.log, self.direction)

    @property
    def proposal(self) -> Proposal | None:
        return Proposal(self.start.commit, self.tip.commit) if self.tip != self.start else None

    def turn(self, revision: Revision, trial: Criteria) -> Attempt:
        """One iteration: edit, commit, judge, guard, keep or not, log."""
        description = _line(f"{trial.label}{revision.description}", 200)
        point, ruling = self._try(revision, trial, description)
        return self._record(point, ruling, description, trial.topic, revision.edits)

    def adopt(self, point: Snapshot, metric: float, description: str) -> None:
        """Keeps a commit that no model wrote, and that the caller has judged."""
        self._record(point, Assessment(AttemptStatus.KEEP, metric), _line(description, 200))

    def _record(
        self,
        point: Snapshot | None,
        ruling: Assessment,
        description: str,
        topic: str = "",
        edits: tuple[Edit, ...] = (),
    ) -> Attempt:
        attempt = Attempt(
            iteration=len(self.log),
            commit=point.commit if point else "",
            ruling=replace(ruling, why=_line(ruling.why, 400)),
            delta=None if ruling.metric is None else ruling.metric - self.best,
            description=description,
            topic=topic,
            edits=edits,
        )
        self.log.append(attempt)
        if point and attempt.kept:
            self.tip = point
        metric = "" if ruling.metric is None else f" at {tidy(ruling.metric)}"
        say(f"Iteration {attempt.iteration}: {ruling.status}{metric}: {description}")
        self._context.checkpoint(self.table, self.limit)
        return attempt

    def _try(
        self, revision: Revision, trial: Criteria, description: str
    ) -> tuple[Snapshot | None, Assessment]:
        parent = trial.on or self.tip
        if not revision.edits:
            return None, Assessment(AttemptStatus.NO_CHANGE, why=revision.reasoning)
        try:
            tree = _revised(parent.tree, revision, trial.policy)
        except EditError as error:
            return None, Assessment(AttemptStatus.REFUSED, why=str(error))
        if tree.blobs == parent.tree.blobs:
            return None, Assessment(AttemptStatus.REFUSED, why="The edits leave every file as it was.")
        point = parent.then(tree, description, revision.reasoning)
        ruling = trial.judge(tree)
        if ruling.status is AttemptStatus.KEEP and self.guard and (objection := self.guard(tree)):
            ruling = Assessment(AttemptStatus.GUARD_FAILED, ruling.metric, objection.why, objection.output)
        return point, ruling
