"""Whether a workload got slower, by more than noise can explain."""

from collections.abc import Sequence
from functools import partial
from statistics import median

from autoresearch.domain.stability import Dimension
from autoresearch.regression.dimensions.attempts import dimension, on_base, on_candidate
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.significance import deviation, mann_whitney_p
from autoresearch.settings.regression import Performance

NAME = "performance"
# With 7 runs a side, one stalled run on the base gives p = 0.013 at best, and must not hide a slowdown.
SIGNIFICANCE = 0.015
LEAST_SHIFT = 0.05
LEAST_DEVIATIONS = 2


@dimension(NAME)
def measure(settings: Performance, base: SideRunner, candidate: SideRunner) -> Dimension:
    before, after = [], []
    # Taking turns spreads any drift in the machine's speed over both sides.
    for _ in range(1 + settings.samples):
        before.append(on_base(partial(base.run, settings.command)).seconds)
        after.append(on_candidate(partial(candidate.run, settings.command)).seconds)
    # The first run on each side only warms the caches.
    return judge(before[1:], after[1:])


def judge(base_seconds: Sequence[float], candidate_seconds: Sequence[float]) -> Dimension:
    before, after = median(base_seconds), median(candidate_seconds)
    if before <= 0:
        summary = "The command took no measurable time on the base. Use a command that runs for longer."
        return Dimension(name=NAME, summary=summary, ran=False, unavailable=True)
    shift = (after - before) / before
    noise = deviation(base_seconds, candidate_seconds) / before
    p = mann_whitney_p(base_seconds, candidate_seconds)
    slower = p < SIGNIFICANCE and shift > max(LEAST_SHIFT, LEAST_DEVIATIONS * noise)
    summary = (
        f"{'Slower' if slower else 'No slowdown shown'}: the median of {len(base_seconds)} runs is "
        f"{before:.3f} s on the base and {after:.3f} s on the change "
        f"({shift:+.1%}, with noise of ±{noise:.1%}; p = {p:.2g})."
    )
    return Dimension(name=NAME, summary=summary, score=max(0, 100 - 100 * shift) if slower else 100)
