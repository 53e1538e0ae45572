"""Counting: labels, the anti-herd signals and the composite score."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median_high

from autoresearch.domain.findings import Label, Position
from autoresearch.settings.severity import Severity

Positions = Mapping[str, Mapping[str, Position]]
"""One round's votes, by finding and then by persona."""

_FLIP_RATE_ABOVE, _ENTROPY_BELOW, _AGREEMENT = 0.8, 0.3, 0.8


def label(confirmations: int, seats: int) -> Label | None:
    """None means discarded."""
    if 2 * confirmations > seats:
        return Label.CONFIRMED
    return Label.PROBABLE if confirmations >= 2 else Label.MINORITY if confirmations else None


def contested(positions: Collection[Position]) -> bool:
    return Position.CONFIRM in positions and Position.DISPUTE in positions


def agreed_severity(opinions: Iterable[Severity]) -> Severity:
    """The median; between two, the worse."""
    by_weight = {severity.weight: severity for severity in Severity}
    return by_weight[median_high(severity.weight for severity in opinions)]


def _entropy(positions: Collection[Position]) -> float:
    shares = [number / len(positions) for number in Counter(positions).values()]
    return sum(share * math.log2(1 / share) for share in shares)


@dataclass(frozen=True)
class Herding:
    flip_rate: float
    entropy: float
    converged_in: int | None
    """The first round after which, on average, 80% of each finding's votes agreed."""

    @property
    def groupthink(self) -> bool:
        return self.flip_rate > _FLIP_RATE_ABOVE and self.entropy < _ENTROPY_BELOW


def herding(rounds: Sequence[Positions]) -> Herding:
    standing: dict[str, dict[str, Position]] = {}
    flips: list[bool] = []
    converged_in = None
    for number, positions in enumerate(rounds, 1):
        for finding, votes in positions.items():
            before = standing.setdefault(finding, {})
            flips += [before[persona] is not vote for persona, vote in votes.items() if persona in before]
            before.update(votes)
        agreement = [
            max(Counter(votes.values()).values()) / len(votes) for votes in standing.values() if votes
        ]
        if converged_in is None and agreement and round(fmean(agreement), 9) >= _AGREEMENT:
            converged_in = number
    entropies = [_entropy(votes.values()) for votes in standing.values()]
    return Herding(fmean(flips or [0]), fmean(entropies or [0]), converged_in)


def predict_score(
    labels: Iterable[Label], *, active: int, seats: int, rounds: int, planned_rounds: int, herd_passed: bool
) -> float:
    """Measures how thorough the analysis was. It never decides a gate."""
    points = {Label.CONFIRMED: 15, Label.PROBABLE: 8, Label.MINORITY: 3}
    process = 20 * active / seats + 10 * rounds / planned_rounds + 5 * herd_passed
    return round(sum(points[each] for each in labels) + process, 1)
