"""Chooses the dimensions of each round."""

import math
from collections.abc import Sequence

from autoresearch.commands.scenario.answers import Dimension
from autoresearch.core.sameness import title_similarity
from autoresearch.lab.saturation.loop import Round, Rule, most_fruitful


def _width(limit: int) -> int:
    """A short run takes several at once, so that it still covers them all."""
    return math.ceil(len(Dimension) / limit)


def rule_for(limit: int) -> Rule:
    return Rule(after=math.ceil(len(Dimension) / _width(limit)))


def next_dimensions(rounds: Sequence[Round], focus: str, limit: int) -> tuple[str, ...]:
    """Those that the focus names go first."""
    order = sorted((d.value for d in Dimension), key=lambda name: not title_similarity(name, focus))
    return tuple(most_fruitful(order, rounds)[: _width(limit)])
