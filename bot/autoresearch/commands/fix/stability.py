"""What the regression gate's report means for one attempt."""

from autoresearch.commands.fix.faults import some
from autoresearch.core.errors import UnavailableError
from autoresearch.core.stability import Shift, Stability, StabilityReport
from autoresearch.lab.ratchet.attempts import Ruling, Status


def unjudged(report: StabilityReport) -> UnavailableError:
    return UnavailableError("The regression gate could not judge a change.", report.unmeasured)


def instability(report: StabilityReport, comparable: bool) -> Ruling | None:
    """The gate cannot speak where no test passed before, and then there is no test to break."""
    tests = [*report.shifted(Shift.REGRESSION), *report.shifted(Shift.CHANGED_BEHAVIOUR)]
    output = "\n\n".join(f"{test.id}\n{test.message}" for test in tests)
    if report.verdict is Stability.UNSTABLE:
        breaks = [item for dimension in report.dimensions for item in dimension.breaks]
        why = f"The regression gate is UNSTABLE: {some(breaks) or report.arithmetic}."
        return Ruling(Status.DISCARD, why=why, output=output)
    if tests:
        why = f"It changes what {some([test.id for test in tests])} expects."
        return Ruling(Status.DISCARD, why=why, output=output)
    if report.verdict is Stability.BASELINE_UNAVAILABLE and comparable:
        raise unjudged(report)
    return None
