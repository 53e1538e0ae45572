"""What a series shows: its trend, a plateau, the keep rate and regressions."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from autoresearch.commands.evals.series import DISCARDED, KEPT, REJECTED, Iteration, Series, SeriesKind
from autoresearch.commands.ratchet.attempts import AttemptStatus
from autoresearch.domain.goals import Direction

# Most attempts of a keep-or-revert loop fail, so three in a row say little there.
_PLATEAU, _PLATEAU_OF_ATTEMPTS = 3, 5
_SLOWING = 0.25


class Trend(StrEnum):
    IMPROVING = auto()
    SLOWING = auto()
    PLATEAU = auto()
    WORSENING = auto()
    FLAT = auto()
    UNKNOWN = auto()


class Move(NamedTuple):
    point: Iteration
    before: float
    after: float
    gain: float
    """Positive if it is for the better."""


@dataclass(frozen=True)
class Analysis:
    series: Series

    @cached_property
    def attempts(self) -> list[Iteration]:
        return [point for point in self.series.points if point.status != AttemptStatus.BASELINE]

    @cached_property
    def statuses(self) -> Counter[str]:
        return Counter(point.status for point in self.attempts if point.status)

    def counted(self, statuses: set[str]) -> int:
        return sum(self.statuses[status] for status in statuses)

    @property
    def keep_rate(self) -> float | None:
        """None for a command that does not keep and revert."""
        judged = self.counted(KEPT | REJECTED)
        keeps = self.counted(KEPT | DISCARDED) or len(self.attempts) < len(self.series.points)
        return self.counted(KEPT) / judged if keeps and judged else None

    @cached_property
    def standing(self) -> list[tuple[Iteration, float]]:
        return [(p, p.metric) for p in self.series.points if p.stands and p.metric is not None]

    @cached_property
    def moves(self) -> list[Move]:
        sign = {Direction.HIGHER: 1, Direction.LOWER: -1, None: 0}[self.series.direction]
        return [Move(point, a, b, sign * (b - a)) for (_, a), (point, b) in pairwise(self.standing)]

    @property
    def gain(self) -> float:
        if not (self.standing and self.series.direction):
            return 0
        change = self.standing[-1][1] - self.standing[0][1]
        return change if self.series.direction is Direction.HIGHER else -change

    @cached_property
    def best(self) -> tuple[Iteration, float] | None:
        """Where the best value was first reached."""
        if not (self.standing and self.series.direction):
            return None
        choose = max if self.series.direction is Direction.HIGHER else min
        return choose(self.standing, key=lambda pair: pair[1])

    @property
    def regressions(self) -> list[Move]:
        """Changes for the worse that were not reverted. In a contest or a debate, those are just turns."""
        return [move for move in self.moves if move.gain < 0 and self.series.kind is SeriesKind.LOOP]

    @property
    def since_best(self) -> int:
        points = self.series.points
        return len(points) - 1 - points.index(self.best[0]) if self.best else 0

    @property
    def plateau(self) -> bool:
        reverts = any(point.status in (AttemptStatus.BASELINE, *DISCARDED) for point in self.series.points)
        return self.since_best >= (_PLATEAU_OF_ATTEMPTS if reverts else _PLATEAU)

    @property
    def trend(self) -> Trend:
        if not self.best or len(self.series.points) < 2:
            return Trend.UNKNOWN
        if self.gain < 0:
            return Trend.WORSENING
        if self.plateau:
            return Trend.PLATEAU
        if self.gain == 0:
            return Trend.FLAT
        third = len(self.attempts) // 3
        early, late = (
            sum(move.gain for move in self.moves if move.point in part)
            for part in (set(self.attempts[:third]), set(self.attempts[-third:]))
        )
        return Trend.SLOWING if third > 1 and late < early * _SLOWING else Trend.IMPROVING
