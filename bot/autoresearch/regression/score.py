"""From the dimensions to the verdict."""

from collections.abc import Sequence

from autoresearch.domain.stability import Dimension, Stability

WEIGHTS = {"flakiness": 0.30, "performance": 0.30, "resource": 0.20, "visual-ui": 0.20}
STABLE_FROM = 95


def flakiness_score(less_reliable: int) -> float:
    return max(100 - 20 * less_reliable, 0)


def weighted_score(dimensions: Sequence[Dimension]) -> tuple[float | None, str]:
    """The mean over the scored dimensions that ran, and its arithmetic."""
    scored = [(WEIGHTS[d.name], d.score, d.name) for d in dimensions if d.score is not None]
    if not scored:
        return None, ""
    total = sum(weight for weight, _, _ in scored)
    score = round(sum(weight * value for weight, value, _ in scored) / total, 2)
    terms = " + ".join(f"{weight:.2f} x {value:.4g} ({name})" for weight, value, name in scored)
    return score, f"({terms}) / {total:.2f} = {score:g}"


def verdict(dimensions: Sequence[Dimension]) -> Stability:
    score, _ = weighted_score(dimensions)
    if any(dimension.breaks for dimension in dimensions) or (score is not None and score < STABLE_FROM):
        return Stability.UNSTABLE
    if any(dimension.unavailable for dimension in dimensions):
        return Stability.BASELINE_UNAVAILABLE
    return Stability.STABLE
