"""Fits batches into the budget: at full depth while it lasts, then stepped down, then not at all."""

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

from autoresearch.model.client import Model
from autoresearch.parallel import in_parallel
from autoresearch.review.scope.budget import estimated_cost
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt

T = TypeVar("T")
_SMALLEST_PANEL = 3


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


def run_within_budget(plan: BatchPlan, model: Model, run: Callable[[BatchPrompt, int], T]) -> list[T]:
    """Calls `run(batch, level)` for as many of the first batches as the budget allows."""
    costs = [[estimated_cost(model, each.tokens, size) for size in plan.sizes] for each in plan.accepted]
    parallel = math.ceil(plan.target.settings.model.concurrency / _SMALLEST_PANEL)
    done: list[T] = []
    while len(done) < len(costs) and not model.halted:
        wave = next_wave(costs[len(done) :], model.remaining, parallel)
        if not wave and done:
            break
        # Estimates are rough, and the meter holds the cap, so the first batch is always tried.
        jobs = zip(plan.accepted[len(done) :], wave or [len(plan.sizes) - 1], strict=False)
        done += in_parallel(lambda job: run(*job), jobs, parallel)
    return done
