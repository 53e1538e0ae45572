"""The metric by iteration, with its spread, drawn as an SVG."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from autoresearch.commands.ratchet.attempts import Attempt, AttemptStatus, round_metric
from autoresearch.domain.goals import Direction
from autoresearch.text.templates import Templates

PICTURE_FILE = "loop-metric.svg"
_TEMPLATES = Templates(__package__, "templates")
_LEFT, _RIGHT, _TOP, _BOTTOM = 100, 700, 60, 280
_MOST_LABELS = 20
# A reverted attempt widens the scale only within this many times the span of what was kept.
_REACH = 2


class _Dot(NamedTuple):
    attempt: Attempt
    x: float
    kind: str
    """kept, reverted, above, below or unmeasured."""
    y: float = _BOTTOM + 14
    bar: tuple[float, float] | None = None


def _stands(attempt: Attempt) -> bool:
    return attempt.outcome.status in (AttemptStatus.BASELINE, AttemptStatus.KEEP)


def _ends(attempt: Attempt) -> tuple[float, ...]:
    metric, spread = attempt.outcome.metric, attempt.outcome.spread
    return () if metric is None else (metric - spread, metric + spread)


def _scale(log: Sequence[Attempt]) -> tuple[float, float]:
    """One wild attempt must not flatten the rest."""
    kept = [end for attempt in log if _stands(attempt) for end in _ends(attempt)]
    low, high = min(kept), max(kept)
    reach = _REACH * ((high - low) or abs(high) or 1)
    near = [
        a for a in log if a.outcome.metric is not None and low - reach <= a.outcome.metric <= high + reach
    ]
    ends = [end for attempt in near for end in _ends(attempt)]
    return min(ends), max(ends)


def _dot(attempt: Attempt, x: float, low: float, high: float, height: Callable[[float], float]) -> _Dot:
    if (metric := attempt.outcome.metric) is None:
        return _Dot(attempt, x, "unmeasured")
    if not low <= metric <= high:
        return _Dot(attempt, x, "above", _TOP - 12) if metric > high else _Dot(attempt, x, "below")
    bottom, top = map(height, _ends(attempt))
    kind = "kept" if _stands(attempt) else "reverted"
    return _Dot(attempt, x, kind, height(metric), (top, bottom) if attempt.outcome.spread else None)


def picture(log: Sequence[Attempt], metric: str, direction: Direction) -> str:
    """The log starts with the baseline."""
    low, high = _scale(log)

    def height(figure: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * ((figure - low) / (high - low) if high > low else 0.5), 1)

    step = (_RIGHT - _LEFT) / len(log)
    dots = [_dot(a, round(_LEFT + step * (a.iteration + 0.5), 1), low, high, height) for a in log]
    levels = dict.fromkeys([low, low + (high - low) / 2, high])
    return _TEMPLATES.render(
        "metric.svg.j2",
        title=f"{metric}: {direction} is better",
        dots=dots,
        labelled=dots[:: -(-len(dots) // _MOST_LABELS)],
        levels=[(height(level), f"{level:.6g}") for level in levels],
        left=_LEFT,
        right=_RIGHT,
        round_metric=round_metric,
    )
