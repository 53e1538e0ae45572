"""When a measurement counts as better, and when the loop has nothing left to try."""

from collections.abc import Sequence

from autoresearch.commands.ratchet.attempts import Attempt, AttemptStatus
from autoresearch.domain.goals import Direction

NOISY_SAMPLES = 3
_PASSES_TO_STOP = 2


def beats(new: Sequence[float], old: Sequence[float], direction: Direction) -> bool:
    """Every new sample must beat every old one. With three of each, chance does that once in twenty."""
    return min(new) > max(old) if direction is Direction.HIGHER else max(new) < min(old)


def out_of_ideas(log: Sequence[Attempt]) -> bool:
    return [attempt.ruling.status for attempt in log[-_PASSES_TO_STOP:]] == [
        AttemptStatus.NO_CHANGE
    ] * _PASSES_TO_STOP
