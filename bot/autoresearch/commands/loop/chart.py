"""The metric by iteration, drawn in text."""

from collections.abc import Sequence

from autoresearch.commands.ratchet.attempts import Attempt, AttemptStatus, round_metric

_HEIGHT, _WIDEST = 6, 36
_MARKS = {AttemptStatus.BASELINE: "●", AttemptStatus.KEEP: "●"}


def chart(log: Sequence[Attempt]) -> str:
    """The scale spans what was kept, so that one wild attempt cannot flatten it. Empty with no attempts."""
    recent = log[-_WIDEST:]
    measured = [a.outcome.metric for a in recent if a.outcome.metric is not None]
    if len(recent) < 2 or not measured:
        return ""
    kept = [a.outcome.metric for a in log if a.outcome.status in _MARKS and a.outcome.metric is not None]
    span = kept if len(set(kept)) > 1 else measured
    low, high = min(span), max(span)
    height = _HEIGHT if high > low else 1

    def level(metric: float) -> int:
        return round((min(max(metric, low), high) - low) / (high - low) * (height - 1)) if high > low else 0

    def mark(attempt: Attempt, row: int) -> str:
        metric = attempt.outcome.metric
        if metric is None or level(metric) != row:
            return " "
        return "↑" if metric > high else "↓" if metric < low else _MARKS.get(attempt.outcome.status, "○")

    labels = {0: f"{round_metric(low)}", height - 1: f"{round_metric(high)}"}
    margin = max(map(len, labels.values()))
    rows = [
        f"{labels.get(row, ''):>{margin}} │{' '.join(mark(attempt, row) for attempt in recent)}".rstrip()
        for row in reversed(range(height))
    ]
    axis = "─".join("x" if attempt.outcome.metric is None else "─" for attempt in recent)
    legend = (
        f"Iterations {recent[0].iteration} to {recent[-1].iteration}: ● kept, ○ reverted, ↑↓ off the scale, "
    )
    return "\n".join([*rows, f"{'':{margin}} └{axis}", f"{legend}x no number"])
