"""What each step saves under the output folder, for the next step and the next run."""

import os
from pathlib import Path
from typing import TypeVar

from autoresearch.domain.places import Place
from autoresearch.domain.usage import Usage
from autoresearch.settings.severity import Severity
from autoresearch.values import Value, digest
from benchmarks.quality.labels import PullRequest

PLAIN = "plain"
ARMS = (PLAIN, "auto", "shallow", "standard")
HEADLINE = "prominent"
V = TypeVar("V", bound=Value)


class Comment(Value):
    place: Place
    title: str
    description: str
    severity: Severity

    @property
    def key(self) -> str:
        """The same at every stage, whatever becomes of its severity."""
        place = self.place
        return digest(place.path, place.side, place.line, place.end_line, self.title, self.description)


class Reviewed(Value):
    """One arm's review of one pull request."""

    model: str
    stages: dict[str, list[Comment]] = {}  # noqa: RUF012  (pydantic copies defaults)
    usage: Usage = Usage()
    problem: str = ""
    """Why it is incomplete."""
    notes: tuple[str, ...] = ()

    @property
    def comments(self) -> list[Comment]:
        return [comment for stage in self.stages.values() for comment in stage]


class Judgement(Value):
    labels: list[str]
    """The keys of the labels that the judge saw."""
    same: dict[str, list[str]]
    """From each comment's key to those of the labels that make the same point."""
    usage: Usage = Usage()

    def covers(self, pull: PullRequest, comments: list[Comment]) -> bool:
        labels_seen = {label.key for label in pull.labels} <= set(self.labels)
        return labels_seen and all(comment.key in self.same for comment in comments)


class Records:
    """One pull request's. Each arm has files of its own, so arms can run in separate processes."""

    def __init__(self, out: Path, pull: PullRequest) -> None:
        commits = digest(pull.base, pull.head, length=6)
        self._folder = out / f"{pull.repo.replace('/', '+')}-{pull.number}-{commits}"

    def workspace(self, name: str) -> Path:
        """Not shared: an arm that reused another's answers would look cheaper than it is."""
        return self._folder / name

    def review(self, arm: str) -> Reviewed | None:
        return self._read(arm, Reviewed)

    def finished(self) -> dict[str, Reviewed]:
        return {arm: review for arm in ARMS if (review := self.review(arm)) and not review.problem}

    def judgement(self) -> Judgement | None:
        return self._read("judge", Judgement)

    def save(self, name: str, record: Reviewed | Judgement) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{name}.{os.getpid()}.tmp"
        draft.write_text(record.model_dump_json(indent=2), encoding="utf-8")
        draft.replace(self._folder / f"{name}.json")

    def _read(self, name: str, kind: type[V]) -> V | None:
        file = self._folder / f"{name}.json"
        return kind.model_validate_json(file.read_bytes()) if file.exists() else None
