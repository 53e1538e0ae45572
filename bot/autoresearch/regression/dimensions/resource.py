"""Whether peak memory and the size of what is built stay within their budgets."""

from functools import partial

from autoresearch.domain.stability import Dimension
from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError, dimension, on_base, on_candidate
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.settings.regression import Resource

NAME = "resource"
# Two runs of one program differ a little in peak memory.
MEMORY_NOISE = 0.05


@dimension(NAME)
def measure(settings: Resource, base: SideRunner, candidate: SideRunner) -> Dimension:
    if bool(settings.artifacts) != bool(settings.artifacts_mb):
        raise UnmeasuredError("`artifacts` and `artifacts_mb` need each other. Set both, or neither.")
    if not (settings.memory_mb or settings.artifacts_mb):
        raise UnmeasuredError(
            "There is no budget. Set `memory_mb`, or `artifacts` and `artifacts_mb`, under "
            "`regression.resource`."
        )
    before = on_base(partial(base.run, settings.command))
    after = on_candidate(partial(candidate.run, settings.command))
    parts = []
    if settings.memory_mb:
        if not (before.peak_mb and after.peak_mb):
            raise UnmeasuredError(
                "The command ended before its memory was measured. Use a command that runs for longer."
            )
        parts.append(_score("Peak memory", before.peak_mb, after.peak_mb, settings.memory_mb, MEMORY_NOISE))
    if settings.artifacts_mb:
        old, new = (_sizes(side, settings.artifacts) for side in (base, candidate))
        if not new:
            raise UnmeasuredError("No file on the change matches `artifacts`. Correct the patterns.")
        parts.append(_score("Artefact size", sum(old), sum(new), settings.artifacts_mb))
    scores, sentences = zip(*parts, strict=True)
    return Dimension(name=NAME, summary=" ".join(sentences), score=min(scores))


def _sizes(side: SideRunner, patterns: tuple[str, ...]) -> list[float]:
    """In megabytes. A file and the links to it count once."""
    return [path.stat().st_size / 1e6 for path in set(checkout.find(side.tree, patterns).values())]


def _score(what: str, before: float, after: float, budget: float, noise: float = 0) -> tuple[float, str]:
    allowed, limit = budget, f"the budget of {budget:g} MB"
    if before > budget:
        allowed = before * (1 + noise)
        limit = f"the {allowed:.5g} MB allowed since the base already exceeds {limit}"
    excess = max(0, after / allowed - 1)
    standing = f"{excess:.1%} over" if excess else "within"
    sentence = f"{what} is {after:.5g} MB ({before:.5g} MB on the base), {standing} {limit}."
    return max(0, 100 - 100 * excess), sentence
