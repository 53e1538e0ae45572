"""What the regression gate's report means for one attempt."""

from autoresearch.commands.fix.faults import some
from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.domain.stability import Stability, StabilityReport, TestChange
from autoresearch.errors import UnavailableError


def unjudged(report: StabilityReport) -> UnavailableError:
    return UnavailableError("The regression gate could not judge a change.", report.unmeasured)


def instability(report: StabilityReport, comparable: bool) -> Assessment | None:
    """The gate cannot speak where no test passed before, and then there is no test to break."""
    tests = [*report.shifted(TestChange.REGRESSION), *report.shifted(TestChange.CHANGED_BEHAVIOUR)]
    output = "\n\n".join(f"{test.id}\n{test.message}" for test in tests)
    if report.verdict is Stability.UNSTABLE:
        breaks = [item for dimension in report.dimensions for item in dimension.breaks]
        why = f"The regression gate is UNSTABLE: {some(breaks) or report.arithmetic}."
        return Assessment(AttemptStatus.DISCARD, why=why, output=output)
    if tests:
        why = f"It changes what {some([test.id for test in tests])} expects."
        return Assessment(AttemptStatus.DISCARD, why=why, output=output)
    if report.verdict is Stability.BASELINE_UNAVAILABLE and comparable:
        raise unjudged(report)
    return None
