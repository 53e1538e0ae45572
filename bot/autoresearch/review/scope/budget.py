"""Estimates what a batch will take, before anything is sent."""

from enum import Enum
from typing import NamedTuple

from autoresearch.model.client import Model
from autoresearch.settings.predict import MAX_ROUNDS

WARN_TOKENS, SPLIT_TOKENS, REFUSE_TOKENS = 200_000, 400_000, 600_000
CALLERS_SHARE, FACTS_SHARE = 0.10, 0.04
"""The room that each has in a prompt, as a share of the code."""

_SMALLEST_BATCH = 2_000
# Guesses at a typical batch. They steer the planning only: the meter is what holds the cap.
_FIXED_PREFIX, _QUESTION, _VERIFICATIONS, _TURNS = 3_500, 1_000, 3, 1.5
# Past this a lead reads less closely, and a second call costs little beside the input.
_LEAD_BATCH = 50_000
_LEAST_RELATED, _MOST_RELATED, _RELATED_SHARE = 8_000, 20_000, 0.6
# The meter admits a call only if it can be paid for at this many times its likely input.
_MARGIN = 1.6


class PanelSize(NamedTuple):
    """Who reads a batch, and how often they then debate."""

    seats: int
    rounds: int

    @property
    def calls(self) -> int:
        return self.seats * (1 + min(self.rounds, MAX_ROUNDS))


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


def cost_of_calls(model: Model, tokens: int, calls: int) -> float:
    """On a prompt that is in the cache already, with thinking and the answer counted."""
    return model.quote(
        read=round((tokens + _FIXED_PREFIX) * calls * _TURNS),
        uncached=calls * _QUESTION,
        output=calls * model.usual_output,
    )


def cost_of_reading(model: Model, tokens: int, calls: int) -> float:
    return model.quote(written=tokens + _FIXED_PREFIX) + cost_of_calls(model, tokens, calls)


def estimated_cost(model: Model, tokens: int, panel: PanelSize) -> float:
    """Of reading a batch, and verifying the usual number of findings."""
    return cost_of_reading(model, tokens, panel.calls + _VERIFICATIONS)


def batch_capacity(model: Model, shared: int, full: PanelSize, lowest: PanelSize) -> int:
    """The tokens of code in one batch: under the tier at which to split, and affordable in one run.

    `shared` is what every batch carries, such as the guidelines.
    """
    per_token = 1 + _readings(full) * (1 + CALLERS_SHARE + FACTS_SHARE)
    capacity = int((SPLIT_TOKENS - 1 - _readings(full) * shared) / per_token)
    return _affordable(model, capacity, shared, lowest)


def lead_capacity(model: Model, shared: int) -> int:
    """The tokens of changed code in one of the lead's batches."""
    return _affordable(model, _LEAD_BATCH, shared + _LEAST_RELATED, PanelSize(1, 0))


def _affordable(model: Model, capacity: int, shared: int, readers: PanelSize) -> int:
    """Small enough to be read in one run."""
    while capacity > _SMALLEST_BATCH:
        tokens = round((capacity + shared) * _MARGIN)
        # Once the answers cost most, smaller batches only add answers. Then the debate may have to go.
        calls = readers.seats if model.quote(written=tokens) <= model.remaining / 3 else readers.calls
        if cost_of_reading(model, tokens, calls) <= model.remaining:
            break
        capacity //= 2
    return max(capacity, _SMALLEST_BATCH)


def related_room(code: int) -> int:
    """The tokens of other code that the lead is shown, beside this many of changed code."""
    return min(max(round(code * _RELATED_SHARE), _LEAST_RELATED), _MOST_RELATED)
