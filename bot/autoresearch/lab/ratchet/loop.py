"""The keep-or-revert loop. Each attempt is a commit that no ref points to, so reverting is not moving on."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from autoresearch.core.errors import UnavailableError
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.product import Proposal
from autoresearch.core.proofs import Edit
from autoresearch.core.redaction import redact
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.edits import EditError, apply_edits
from autoresearch.lab.ratchet.attempts import Attempt, Direction, Ruling, Status, results_table, tidy
from autoresearch.lab.ratchet.editor import Revision
from autoresearch.lab.ratchet.fence import Fence
from autoresearch.lab.ratchet.guards import Guard
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.repo.tree import Tree

# Once pushed, a commit's message can notify people and close issues.
_NOTIFIES = re.compile(r"@(?=\w)|#(?=\d)|\bGH-(?=\d)|(?<=/issues)/(?=\d)", re.IGNORECASE)


def _line(text: str, length: int) -> str:
    return clipped(one_line(redact(text)), length)


@dataclass(frozen=True)
class Point:
    commit: str
    tree: Tree

    def then(self, tree: Tree, subject: str, body: str = "") -> "Point":
        message = _NOTIFIES.sub(r"\g<0> ", f"{_line(subject, 100)}\n\n{_line(body, 1000)}".strip())
        return Point(commit_tree(tree, self.commit, f"{message}\n"), tree)


@dataclass(frozen=True)
class Trial:
    """What an attempt must get past."""

    fence: Fence
    judge: Callable[[Tree], Ruling]
    topic: str = ""
    on: Point | None = None
    """Where it starts, if that is beyond the tip. The commits between are kept only if the attempt is."""
    label: str = ""
    """Goes before the description, in the log and in the commit."""


def _revised(tree: Tree, revision: Revision, fence: Fence) -> Tree:
    after = apply_edits(tree, revision.edits, fence.objection)
    for path in sorted({edit.path.removeprefix("./") for edit in revision.edits}):
        old, new = (document.text if (document := side.document(path)) else "" for side in (tree, after))
        if why := fence.objection_to_text(path, old, new):
            raise EditError(why)
    return after


class Ratchet:
    def __init__(self, assignment: Assignment, direction: Direction, limit: int) -> None:
        self._assignment, self._lab = assignment, assignment.laboratory()
        self.direction, self.limit = direction, limit
        self.guard: Guard | None = None
        head = self._lab.subject.head
        self.start = self.tip = Point(commit_of(head, self._lab.subject.change.head), head)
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
        self.log.append(Attempt(0, self.start.commit, Ruling(Status.BASELINE, metric), 0, "As it stood"))
        self._assignment.progress(f"Baseline: {tidy(metric)}")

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

    def turn(self, revision: Revision, trial: Trial) -> Attempt:
        """One iteration: edit, commit, judge, guard, keep or not, log."""
        description = _line(f"{trial.label}{revision.description}", 200)
        point, ruling = self._try(revision, trial, description)
        return self._record(point, ruling, description, trial.topic, revision.edits)

    def adopt(self, point: Point, metric: float, description: str) -> None:
        """Keeps a commit that no model wrote, and that the caller has judged."""
        self._record(point, Ruling(Status.KEEP, metric), _line(description, 200))

    def _record(
        self,
        point: Point | None,
        ruling: Ruling,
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
        self._assignment.progress(f"Iteration {attempt.iteration}: {ruling.status}{metric}: {description}")
        self._assignment.checkpoint(self.table, self.limit)
        return attempt

    def _try(self, revision: Revision, trial: Trial, description: str) -> tuple[Point | None, Ruling]:
        parent = trial.on or self.tip
        if not revision.edits:
            return None, Ruling(Status.NO_CHANGE, why=revision.reasoning)
        try:
            tree = _revised(parent.tree, revision, trial.fence)
        except EditError as error:
            return None, Ruling(Status.REFUSED, why=str(error))
        if tree.blobs == parent.tree.blobs:
            return None, Ruling(Status.REFUSED, why="The edits leave every file as it was.")
        point = parent.then(tree, description, revision.reasoning)
        ruling = trial.judge(tree)
        if ruling.status is Status.KEEP and self.guard and (objection := self.guard(tree)):
            ruling = Ruling(Status.GUARD_FAILED, ruling.metric, objection.why, objection.output)
        return point, ruling
