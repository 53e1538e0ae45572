"""How far a result is from meeting a goal's predicate."""

import re
from collections.abc import Sequence

from autoresearch.domain.goals import Direction, Predicate
from autoresearch.ecosystems.results import CaseOutcome
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.workspace.suite import WHOLE, SuiteRun

_TARGET = re.compile(
    r"(?:\b(by|to|under|below|above|over|at least|at most|less than|more than)|[<>]=?) *"
    r"(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) *(%?)",
    re.IGNORECASE,
)
_DIAGNOSTIC = re.compile(r"^[^\w\n]*+[\w./-]*\.\w++[:(]\d+", re.MULTILINE)
_CANNOT_RUN = (126, 127)


def target_in(goal: str, baseline: float, direction: Direction) -> float | None:
    """As in "by 20%", or "under 200". A number that the baseline already meets is not the target."""
    sign = 1 if direction is Direction.LOWER else -1
    for found in sorted(_TARGET.finditer(goal), key=lambda found: (found[1] or "").lower() != "by"):
        number = float(found[2].replace(",", ""))
        if (found[1] or "").lower() == "by":
            number = baseline - sign * (abs(baseline) * number / 100 if found[3] else number)
        if sign * number < sign * baseline and not re.match("st|nd|rd|th", goal[found.end(2) :][:2]):
            return number
    return None


# Each of these gives the units that remain: 0 if the predicate is met, None if that is unknown.


def metric_units(predicate: Predicate, value: float | None) -> float | None:
    if value is None:
        return None
    sign = 1 if predicate.direction is Direction.LOWER else -1
    if predicate.target is None:
        return 0 if sign * value < sign * predicate.baseline else 1
    return max(sign * (value - predicate.target), 0)


def command_units(done: Completed) -> float | None:
    if done.ending is not Ending.EXITED or done.status in _CANNOT_RUN:
        return None
    return 0 if done.ok else max(len(_DIAGNOSTIC.findall(f"{done.stdout}\n{done.stderr}")), 1)


def failing_units(runs: Sequence[SuiteRun]) -> float | None:
    if not runs or any(run.broken for run in runs):
        return None
    failing = (
        len(run.errors)
        + sum(case.outcome is CaseOutcome.FAIL and case.id != WHOLE for case in run.cases.values())
        or not run.passed(WHOLE)
        for run in runs
    )
    return sum(failing)
