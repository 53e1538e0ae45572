"""Fits batches into the budget: at full depth while it lasts, then stepped down, then not at all."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from autoresearch.model.client import Model
from autoresearch.parallel import in_parallel
from autoresearch.review.scope.budget import cost_of_reading, estimated_cost
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt

T = TypeVar("T")
_SIDE_BY_SIDE = 3


def next_wave(costs: Sequence[Sequence[float]], remaining: float, size: int) -> list[int]:
    """The level at which to start each of the first batches.

    `costs` holds each waiting batch's estimates, from full depth (level 0) to the lowest. A batch gets
    the most depth that leaves enough for all later ones at the lowest. One that would probably run out
    half-way is not started: an unfinished batch is money spent on nothing.
    """
    reserve = sum(levels[-1] for levels in costs)
    wave = []
    for levels in costs[:size]:
        reserve -= levels[-1]
        if levels[-1] > remaining:
            break
        level = next((i for i, cost in enumerate(levels) if cost + reserve <= remaining), len(levels) - 1)
        remaining -= levels[level]
        wave.append(level)
    return wave


def estimated_costs(prompts: Iterable[BatchPrompt], model: Model) -> list[list[float]]:
    return [[estimated_cost(model, each.tokens, size) for size in each.sizes] for each in prompts]


def least_cost(prompt: BatchPrompt, model: Model) -> float:
    """With less, a run would spend its money and finish no file."""
    return cost_of_reading(model, prompt.tokens, prompt.sizes[-1].seats)


def run_within_budget(plan: BatchPlan, model: Model, run: Callable[[BatchPrompt, int], T]) -> list[T]:
    """Calls `run(batch, level)` for as many of the first batches as the budget allows."""
    done: list[T] = []
    while (waiting := plan.accepted[len(done) :]) and not model.halted:
        parallel = math.ceil(
            plan.target.settings.model.concurrency / min(waiting[0].sizes[-1].seats, _SIDE_BY_SIDE)
        )
        wave = next_wave(estimated_costs(waiting, model), model.remaining, parallel)
        # The next run can do the verifying, so it is worth starting a run in which only a reading fits.
        if not wave and (model.usage.calls or least_cost(waiting[0], model) > model.remaining):
            break
        jobs = zip(waiting, wave or [len(waiting[0].sizes) - 1], strict=False)
        done += in_parallel(lambda job: run(*job), jobs, parallel)
    return done
