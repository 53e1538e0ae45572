"""Estimates what a batch will take, before anything is sent."""

from enum import Enum
from typing import NamedTuple

from autoresearch.model.client import Model
from autoresearch.settings.schema import MAX_ROUNDS

WARN_TOKENS, SPLIT_TOKENS, REFUSE_TOKENS = 200_000, 400_000, 600_000
CALLERS_SHARE, FACTS_SHARE = 0.10, 0.04
"""The room that each has in a prompt, as a share of the code."""

_SMALLEST_BATCH = 2_000
# Guesses at a typical batch. They steer the planning only: the meter is what holds the cap.
_FIXED_PREFIX, _QUESTION, _ANSWER, _VERIFICATIONS, _TURNS = 2_500, 1_000, 1_200, 3, 1.5


class PanelSize(NamedTuple):
    """Of a panel."""

    seats: int
    rounds: int


class SizeTier(Enum):
    PROCEED = "proceed"
    WARN = "warn"
    SPLIT = "split"
    REFUSE = "refuse"


def _readings(panel: PanelSize) -> float:
    return panel.seats * (1 + min(panel.rounds, MAX_ROUNDS) * 0.6)


def estimated_tokens(source: int, knowledge: int, panel: PanelSize) -> int:
    """The input of all calls on one batch, as if nothing were cached."""
    return round(source + _readings(panel) * (knowledge + source))


def tier(tokens: int) -> SizeTier:
    limits = ((REFUSE_TOKENS, SizeTier.REFUSE), (SPLIT_TOKENS, SizeTier.SPLIT), (WARN_TOKENS, SizeTier.WARN))
    return next((level for limit, level in limits if tokens >= limit), SizeTier.PROCEED)


def estimated_cost(model: Model, tokens: int, panel: PanelSize) -> float:
    calls = panel.seats * (1 + min(panel.rounds, MAX_ROUNDS)) + _VERIFICATIONS
    prefix = tokens + _FIXED_PREFIX
    return model.quote(
        written=prefix,
        read=round(prefix * calls * _TURNS),
        uncached=calls * _QUESTION,
        output=calls * _ANSWER,
    )


def batch_capacity(model: Model, shared: int, full: PanelSize, lowest: PanelSize) -> int:
    """The tokens of code in one batch: under the tier at which to split, and affordable in one run.

    `shared` is what every batch carries, such as the guidelines.
    """
    per_token = 1 + _readings(full) * (1 + CALLERS_SHARE + FACTS_SHARE)
    capacity = int((SPLIT_TOKENS - 1 - _readings(full) * shared) / per_token)
    while capacity > _SMALLEST_BATCH and estimated_cost(model, capacity + shared, lowest) > model.remaining:
        capacity //= 2
    return max(capacity, _SMALLEST_BATCH)
