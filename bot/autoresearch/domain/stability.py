"""What the regression gate found. Its text is already redacted, and not yet escaped."""

from collections.abc import Sequence

from autoresearch.values import Choice, Value

RULES_VERSION = 2
"""Of the rules that lead from runs to a verdict. Raise it when they change: stored results then expire."""
NOT_CONFIGURED = "Not configured."
"""The summary of a dimension that nobody asked for."""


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


class ChangedExpectation(Value):
    """An edited test whose old version fails on the change."""

    id: str
    path: str = ""
    line: int = 0
    """In the old version."""
    expected: str = ""
    """The check on that line."""
    result: str = ""
    """What the runner says of it."""


class BaseFailure(Choice):
    ASSERTION = "assertion"
    ERROR = "error"
    """An exception, a crash or a hang."""
    DID_NOT_LOAD = "did not load"


class NewTest(Value):
    """A test that the change adds, and what it does on the base's code."""

    id: str
    fails_on_base: bool | None
    """None if that is not known."""
    failure: BaseFailure | None = None
    reason: str = ""
    """What the runner said, or why the result is not known."""
    fails_on_change: bool = False


class NewTestCounts(Value):
    fail_without: int = 0
    """And pass with the change."""
    fail_on_both: int = 0
    pass_anyway: int = 0
    unknown: int = 0

    @classmethod
    def of(cls, tests: Sequence[NewTest]) -> "NewTestCounts":
        return cls(
            fail_without=sum(bool(test.fails_on_base) and not test.fails_on_change for test in tests),
            fail_on_both=sum(bool(test.fails_on_base) and test.fails_on_change for test in tests),
            pass_anyway=sum(test.fails_on_base is False for test in tests),
            unknown=sum(test.fails_on_base is None for test in tests),
        )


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
    whole_commands: int = 0
    """How many of `passed` are commands that give only an exit status."""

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
    new_tests: tuple[NewTest, ...] = ()
    """Those that pass anyway, then the unknown, then those that fail. The counts include any cut off."""
    new_test_counts: NewTestCounts | None = None
    changed_expectations: tuple[ChangedExpectation, ...] = ()
    """The first few."""

    @property
    def unmeasured(self) -> str:
        """Why the verdict is BASELINE_UNAVAILABLE."""
        return " ".join(dict.fromkeys(d.summary for d in self.dimensions if d.unavailable))

    def with_fewer_new_tests(self, most: int) -> "StabilityReport":
        tests = sorted(self.new_tests, key=lambda test: (False, None, True).index(test.fails_on_base))
        return self.but(new_tests=tuple(tests[:most]))

    def shifted(self, shift: TestChange) -> list[ChangedTest]:
        return [test for test in self.tests if test.shift is shift]
