"""Pairs comments with labels, and turns the counts into figures."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from benchmarks.quality.labels import Label, PullRequest
from benchmarks.quality.records import Comment

NEAR_LINES = 3
RESAMPLES = 2000
Same = Callable[[Comment, Label], bool]


class Tally(NamedTuple):
    comments: int = 0
    labels: int = 0
    hits: int = 0
    other: int = 0
    rejected: int = 0

    @property
    def precision(self) -> float | None:
        return self.hits / self.comments if self.comments else None

    @property
    def recall(self) -> float | None:
        return self.hits / self.labels if self.labels else None

    @property
    def f1(self) -> float:
        return 2 * self.hits / (self.comments + self.labels) if self.hits else 0.0


@dataclass(frozen=True)
class Score:
    hits: list[Comment]
    misses: list[Label]
    other: list[Comment]
    """Paired with a valid label of a category that is not counted."""
    rejected: list[Comment]
    unlabelled: list[Comment]

    @property
    def tally(self) -> Tally:
        hits, other, rejected = len(self.hits), len(self.other), len(self.rejected)
        return Tally(
            hits + other + rejected + len(self.unlabelled), hits + len(self.misses), hits, other, rejected
        )


def same_place(comment: Comment, label: Label) -> bool:
    return comment.place.near(label.place, NEAR_LINES)


def _pairs(comments: Sequence[Comment], labels: Sequence[Label], same: Same) -> dict[int, int]:
    """From comment to label, by index: as many pairs as can be, and earlier labels never lose to later."""
    taken: dict[int, int] = {}

    def seat(label: int, tried: set[int]) -> bool:
        for index, comment in enumerate(comments):
            if index not in tried and same(comment, labels[label]):
                tried.add(index)
                if index not in taken or seat(taken[index], tried):
                    taken[index] = label
                    return True
        return False

    for label in range(len(labels)):
        seat(label, set())
    return taken


def score(comments: Sequence[Comment], pull: PullRequest, same: Same) -> Score:
    counted = [label for label in pull.valid if label.counts]
    labels = [*counted, *(label for label in pull.valid if not label.counts), *pull.rejected]
    pairs = _pairs(comments, labels, same)

    def paired_within(start: int, end: int) -> list[Comment]:
        return [comments[index] for index, label in sorted(pairs.items()) if start <= label < end]

    return Score(
        hits=paired_within(0, len(counted)),
        misses=[label for index, label in enumerate(counted) if index not in pairs.values()],
        other=paired_within(len(counted), len(pull.valid)),
        rejected=paired_within(len(pull.valid), len(labels)),
        unlabelled=[comment for index, comment in enumerate(comments) if index not in pairs],
    )


def total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def f1_interval(ours: Sequence[Tally], baseline: Sequence[Tally]) -> tuple[float, float]:
    """The middle 95% of the difference in F1, when pull requests are redrawn with both their results."""
    chance, pairs = random.Random(0), list(zip(ours, baseline, strict=True))
    draws = (chance.choices(pairs, k=len(pairs)) for _ in range(RESAMPLES))
    differences = sorted(total(a for a, _ in draw).f1 - total(b for _, b in draw).f1 for draw in draws)
    tail = RESAMPLES // 40
    return differences[tail], differences[-1 - tail]
