"""How often the regression gate is wrong, by seeded simulation of its own decision code."""

import random

from autoresearch.domain.stability import Dimension, Stability
from autoresearch.regression.dimensions.performance import judge
from autoresearch.regression.reruns import (
    Sides,
    Suspect,
    find_regressions,
    look_for_a_pass,
    measure_reliability,
)
from autoresearch.regression.score import flakiness_score, verdict
from autoresearch.settings.regression import RegressionSettings
from benchmarks.measure import Row

TRIALS = 5_000


def side(rng, failure_rates):
    return lambda tests, alone=False: {test for test in tests if rng.random() >= failure_rates.get(test, 0)}


def outcome(rng, size, base_rates, candidate_rates, can_run_alone):
    """The regressions found, and whether the verdict blocks."""
    tests = [f"t{n}" for n in range(size)]
    sides = Sides(side(rng, base_rates), side(rng, candidate_rates), can_run_alone)
    suspects = {test: Suspect() for test in sorted(sides.base(tests) - sides.candidate(tests))}
    find_regressions(suspects, sides, RegressionSettings().reruns)
    measure_reliability(suspects, sides)
    look_for_a_pass(suspects, sides, RegressionSettings().reruns)
    found = tuple(test for test, suspect in suspects.items() if suspect.regression)
    score = flakiness_score(sum(suspect.less_reliable for suspect in suspects.values()))
    dimensions = [
        Dimension(
            name="functional",
            summary="",
            breaks=found,
            unavailable=any(s.never_passed for s in suspects.values()),
        ),
        Dimension(name="flakiness", summary="", score=score),
    ]
    return found, verdict(dimensions) is not Stability.STABLE


def slower(rng, factor):
    base, candidate = ([rng.gauss(mean, 0.05 * mean) for _ in range(7)] for mean in (1, factor))
    return (
        verdict([Dimension(name="flakiness", summary="", score=100), judge(base, candidate)])
        is Stability.UNSTABLE
    )


def rows(_):
    rng = random.Random(1)
    missed = 0
    for size in (5, 500):
        for rate in (0.05, 0.2, 0.5):
            flaky = {"t0": rate}
            false = sum(outcome(rng, size, flaky, flaky, trial % 2)[1] for trial in range(TRIALS)) / TRIALS
            yield Row(
                f"False blocks, one of {size} tests flaking at {rate:.0%}",
                f"{false:.2%}",
                "1%",
                false <= 0.01,
            )
            missed += sum(
                "t1" not in outcome(rng, size, flaky, flaky | {"t1": 1}, trial % 2)[0]
                for trial in range(TRIALS)
            )
    yield Row(
        "Deterministic regressions missed, beside such a flake",
        f"{missed} of {6 * TRIALS:,}",
        "0",
        not missed,
    )
    alarms, caught = (sum(slower(rng, factor) for _ in range(TRIALS)) / TRIALS for factor in (1, 1.25))
    yield Row("Performance at 5% noise: false alarms", f"{alarms:.2%}", "1%", alarms <= 0.01)
    yield Row("Performance at 5% noise: 25% slowdowns caught", f"{caught:.1%}", "90%", caught >= 0.9)
