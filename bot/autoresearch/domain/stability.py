"""What the regression gate found. Its text is already redacted, and not yet escaped."""

from autoresearch.values import Choice, Value

RULES_VERSION = 2
"""Of the rules that lead from runs to a verdict. Raise it when they change: stored results then expire."""


class Stability(Choice):
    STABLE = "STABLE"
    UNSTABLE = "UNSTABLE"
    BASELINE_UNAVAILABLE = "BASELINE_UNAVAILABLE"


class TestChange(Choice):
    """How a test's result differs from the base's. The first is UNSTABLE, and the last is never STABLE."""

    REGRESSION = "regression"
    PRE_EXISTING = "pre-existing"
    NEW_COVERAGE = "new coverage"
    FLAKY = "flaky"
    REMOVED = "removed"
    CHANGED_BEHAVIOUR = "changed behaviour"
    COULD_NOT_RUN = "could not run"
    UNEXPLAINED = "unexplained"


class Commit(Value):
    sha: str
    """Empty for uncommitted work."""
    subject: str


class ChangedTest(Value):
    id: str
    shift: TestChange
    message: str = ""
    path: str = ""
    line: int = 0
    evidence: str = ""
    """The runs that show it."""
    candidate_only: bool = False
    """For a flaky test: whether it never failed on the base."""
    first_bad: Commit | None = None


class Dimension(Value):
    name: str
    summary: str
    """What was measured, with its figures; or why nothing was."""
    ran: bool = True
    unavailable: bool = False
    """It was asked for and could not be measured, so the gate cannot say STABLE."""
    breaks: tuple[str, ...] = ()
    """Hard regressions. Any makes the verdict UNSTABLE."""
    score: float | None = None
    """From 0 to 100, for a scored dimension."""


class TestCounts(Value):
    passed: int = 0
    """On both sides."""
    regressed: int = 0
    flaky: int = 0
    removed: int = 0
    could_not_run: int = 0
    unexplained: int = 0

    def __add__(self, other: "TestCounts") -> "TestCounts":
        return TestCounts(**{name: number + getattr(other, name) for name, number in self})


class StabilityReport(Value):
    verdict: Stability
    commands: dict[str, str]
    """What was run, by setting."""
    detected: str = ""
    """The runner whose commands were inferred, if they were not configured."""
    counts: TestCounts | None = None
    tests: tuple[ChangedTest, ...] = ()
    turns_red: bool = False
    """Whether a suite that is green on the base has a new test that fails."""
    left_out: tuple[str, ...] = ()
    """Test files that the commands, or the runners' own settings, do not run."""
    notes: tuple[str, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    score: float | None = None
    arithmetic: str = ""
    blind_spot: str = ""
    """What the reruns could have missed."""
    runs: int = 0

    @property
    def unmeasured(self) -> str:
        """Why the verdict is BASELINE_UNAVAILABLE."""
        return " ".join(dict.fromkeys(d.summary for d in self.dimensions if d.unavailable))

    def shifted(self, shift: TestChange) -> list[ChangedTest]:
        return [test for test in self.tests if test.shift is shift]
