"""Chooses the dimensions of each round."""

import math
from collections.abc import Sequence

from autoresearch.commands.saturation.loop import ExplorationRound, StopRule, most_fruitful
from autoresearch.commands.scenario.answers import CaseDimension
from autoresearch.text.similarity import title_similarity


def _width(limit: int) -> int:
    """A short run takes several at once, so that it still covers them all."""
    return math.ceil(len(CaseDimension) / limit)


def rule_for(limit: int) -> StopRule:
    return StopRule(after=math.ceil(len(CaseDimension) / _width(limit)))


def next_dimensions(rounds: Sequence[ExplorationRound], focus: str, limit: int) -> tuple[str, ...]:
    """Those that the focus names go first."""
    order = sorted((d.value for d in CaseDimension), key=lambda name: not title_similarity(name, focus))
    return tuple(most_fruitful(order, rounds)[: _width(limit)])
