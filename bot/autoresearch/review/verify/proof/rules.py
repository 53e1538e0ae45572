"""From runs to a conclusion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from autoresearch.domain.proofs import Conclusion
from autoresearch.ecosystems.results import CaseOutcome, CaseResult

RUNS = 3
_NEVER_STARTED = re.compile(
    r"^failed on (?:setup|teardown)|^(?:\w+\.)*(?:Import|ModuleNotFound|Syntax|Indentation|Tab)Error\b"
    r"|Cannot find (?:module|package)|does not provide an export|Failed to (?:load url|resolve import)"
)


class Seen(Enum):
    PASSED = auto()
    PREDICTED = auto()
    """It failed, and only as predicted."""
    OTHER = auto()
    BROKEN = auto()
    """It did not load, was skipped, or did not end."""


@dataclass(frozen=True)
class ExperimentRun:
    seen: Seen
    output: str = ""


class Reach(StrEnum):
    """What a tripwire showed. Each completes "The test failed, but ..."."""

    NO_STATEMENT = "the cited line is not a statement in a function, so running it cannot be shown"
    MISSED = "it never runs the cited line"
    ON_LOADING = "the cited line runs while it is loaded or set up, so its own part cannot be shown"
    UNNOTICED = "it ends the same way when the cited line is made to throw"
    SHOWN = "shown"
    BY_ITS_FIX = "shown by a fix"
    """The test passes with a fix, and not without the fix's edit to the cited lines."""


@dataclass(frozen=True)
class Observations:
    """A run that could not have changed the conclusion is left out."""

    candidate: tuple[ExperimentRun, ...]
    reach: Reach = Reach.MISSED
    place: str = ""
    base: tuple[ExperimentRun, ...] = ()
    """Empty if there is no base."""
    new_code: bool = False
    fixed: tuple[ExperimentRun, ...] = ()
    no_fix: str = ""
    """Why no fix was run."""
    leniency: str = ""


@dataclass(frozen=True)
class Judgement:
    conclusion: Conclusion
    explanation: str
    output: str = ""


def _squeezed(text: str) -> str:
    return "".join(text.split())


def read_run(cases: Sequence[CaseResult], trouble: str, predicted: str) -> ExperimentRun:
    """`cases` are the new test's own. `trouble` is what went wrong with the run as a whole."""
    failures = [case.message for case in cases if case.outcome is CaseOutcome.FAIL]
    output = "\n".join(dict.fromkeys(filter(None, failures)))
    if not cases or any(case.outcome is CaseOutcome.SKIP for case in cases):
        return ExperimentRun(Seen.BROKEN, trouble or "It was skipped, or the runner did not find it.")
    if not failures:
        return ExperimentRun(Seen.BROKEN, trouble) if trouble else ExperimentRun(Seen.PASSED)
    if any(map(_NEVER_STARTED.search, failures)):
        return ExperimentRun(Seen.BROKEN, output)
    # A group fails along with a test in it, and says nothing of its own.
    told = [text for text in failures if text and not re.fullmatch(r"\d+ subtests? failed", text)]
    as_predicted = told and all(_squeezed(predicted) in _squeezed(text) for text in told)
    return ExperimentRun(Seen.PREDICTED if as_predicted else Seen.OTHER, output)


def read_reach(marked: bool, plain: ExperimentRun, wired: ExperimentRun, alone: bool) -> Reach:
    """Unless the test ran `alone`, another could have left the marker."""
    if not marked:
        return Reach.MISSED
    if wired.seen is Seen.BROKEN:
        return Reach.ON_LOADING
    return Reach.UNNOTICED if wired == plain and (plain.seen is Seen.PASSED or not alone) else Reach.SHOWN


def always(runs: Sequence[ExperimentRun], seen: Seen) -> bool:
    return len(runs) == RUNS and all(run.seen is seen for run in runs)


def _open(explanation: str, output: str = "") -> Judgement:
    return Judgement(Conclusion.INCONCLUSIVE, explanation, output)


def _of_a_pass(found: Observations) -> Judgement:
    if found.leniency:
        return _open(found.leniency)
    if found.reach is not Reach.SHOWN:
        return _open(f"The test passed, but {found.reach}.")
    return Judgement(Conclusion.DISPROVEN, f"The test runs {found.place}, and passed {RUNS} times of {RUNS}.")


def _of_a_failure(found: Observations) -> Judgement:
    output = found.candidate[0].output
    if found.base and found.base[0].seen is Seen.PREDICTED:
        return _open("The test fails in the same way on the base, so the change is not the cause.", output)
    if found.reach not in (Reach.SHOWN, Reach.BY_ITS_FIX):
        return _open(
            f"The test failed, but {found.reach}, and no fix that needs an edit there made it pass.", output
        )
    how = "runs" if found.reach is Reach.SHOWN else "depends on"
    facts = f"The test {how} {found.place}, and failed as predicted {RUNS} times of {RUNS}."
    if always(found.base, Seen.PASSED):
        return Judgement(Conclusion.PROVEN, f"{facts} It passes on the base.", output)
    if len({run.seen for run in found.base}) > 1:
        return _open("The test is flaky on the base.", output)
    if found.base and not found.new_code:
        return _open("The test does not pass on the base, and the code is not new.", found.base[0].output)
    if always(found.fixed, Seen.PASSED):
        return Judgement(Conclusion.PROVEN, f"{facts} It passes once the fix is applied.", output)
    why = found.no_fix or "It does not pass with the fix."
    unmatched = "The test failed, and with no earlier version to pass on, it must pass with a fix."
    return _open(f"{unmatched} {why}", found.fixed[-1].output if found.fixed else output)


def conclude(found: Observations) -> Judgement:
    first = found.candidate[0]
    if first.seen is Seen.BROKEN:
        return _open("The test did not load, or did not run to its end.", first.output)
    if first.seen is Seen.OTHER:
        return _open("The test failed, but not as predicted.", first.output)
    if not always(found.candidate, first.seen):
        return _open("The test is flaky: its runs did not all end the same way.")
    return _of_a_pass(found) if first.seen is Seen.PASSED else _of_a_failure(found)
