"""The outcome of a review."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from autoresearch.domain.acceptance import AcceptedFinding, UncheckedFinding
from autoresearch.domain.candidates import CandidateRecord
from autoresearch.domain.checks import CheckResult
from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.hits import Extent
from autoresearch.domain.issues import IssueComparison
from autoresearch.domain.overrides import Override
from autoresearch.domain.stability import StabilityReport, TestChange
from autoresearch.domain.usage import Usage
from autoresearch.domain.walkthrough import Walkthrough
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.settings.schema import Mode, Settings
from autoresearch.values import Choice, Value

EXIT_PASS, EXIT_FAIL, EXIT_USAGE, EXIT_INCOMPLETE = 0, 1, 2, 3


def exit_status_of(error: Exception) -> int:
    misused = isinstance(error, UsageError) and not isinstance(error, UnavailableError)
    return EXIT_USAGE if misused else EXIT_INCOMPLETE


class Result(Choice):
    PASS = "PASS"
    FAIL = "FAIL"
    INCOMPLETE = "INCOMPLETE"
    SKIPPED = "SKIPPED"


class FileStatus(Choice):
    """What became of a changed file, from the least attention to the most worrying."""

    SKIPPED = "skipped"
    UNCHANGED = "unchanged"
    REVIEWED = "reviewed"
    UNREVIEWED = "unreviewed"


@dataclass(frozen=True)
class FileResult:
    path: str
    status: FileStatus
    reason: str = ""


@dataclass(frozen=True)
class GateResult:
    result: Result
    reason: str
    stopped: bool = False
    """Whether it is INCOMPLETE because it was interrupted or kept from starting. No setting excuses that."""


class Level(Choice):
    BLOCKER = "BLOCKER"
    NOT_RUN = "NOT RUN"
    WARNING = "WARNING"
    INFO = "INFO"
    OK = "OK"


@dataclass(frozen=True)
class Check:
    """A line of ship's checklist."""

    name: str
    level: Level
    text: str = ""


NO_TESTS_RAN = "No tests ran"
"""How the regression gate's reason starts where the App has no way to run them. The headline repeats it."""


class TestResults(Value):
    """What running a change's code has shown."""

    gate: GateResult
    report: StabilityReport | None = None
    checks: tuple[Check, ...] = ()
    """The results of `ship.commands`."""
    notes: tuple[str, ...] = ()
    awaited: bool = False
    """Whether another workflow's results are still to come."""

    @property
    def finished(self) -> bool:
        return self.gate.result is not Result.INCOMPLETE and all(
            c.level is not Level.NOT_RUN for c in self.checks
        )


def overall(results: Iterable[Result]) -> Result:
    seen = set(results)
    return next((result for result in (Result.FAIL, Result.INCOMPLETE) if result in seen), Result.PASS)


@dataclass(frozen=True)
class Review:
    base: str
    head: str
    settings: Settings
    gates: dict[str, GateResult]
    verdict: Result
    incomplete_blocks: bool = True
    findings: tuple[Finding, ...] = ()
    """Those that are open, best first."""
    closed: tuple[Finding, ...] = ()
    """Those that this run found to be fixed or dismissed."""
    files: tuple[FileResult, ...] = ()
    notes: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    effort: str = ""
    """Which reviewers looked, and why."""
    follows_review: bool = False
    stability: StabilityReport | None = None
    checklist: tuple[Check, ...] = ()
    unposted: str = ""
    """What GitHub would not take. A result that nobody can see is not a pass."""
    dismissed: tuple[Finding, ...] = ()
    """Every finding that a command has dismissed."""
    withdrawn: tuple[Finding, ...] = ()
    """Every finding that a test has disproven."""
    set_aside: tuple[Finding, ...] = ()
    """Every finding that could have blocked, and was cleared or left in doubt."""
    candidates: tuple[CandidateRecord, ...] = ()
    """The fate of all that was raised in this run."""
    override: Override | None = None
    awaited: bool = False
    """Whether another workflow's test results are still to come."""
    scope: tuple[str, ...] = ()
    """Set for an audit of whole files."""
    accepted: tuple[AcceptedFinding, ...] = ()
    """They are not among `findings`, and decide nothing."""
    unchecked: tuple[UncheckedFinding, ...] = ()
    extent: tuple[Extent, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    """The team's own."""
    issues: IssueComparison | None = None
    walkthrough: Walkthrough | None = None
    went_without: tuple[str, ...] = ()
    """Notes on optional context that was not read. They ask nothing of the author, so they are folded."""
    mode: Mode = Mode.ENFORCE
    """That of the settings, if this is for a pull request's check. It never changes the verdict."""

    @property
    def exit_status(self) -> int:
        return self.enforced_status if self.mode.blocks else EXIT_PASS

    @property
    def enforced_status(self) -> int:
        """The exit status that `mode: enforce` would give."""
        if self.verdict is Result.INCOMPLETE and self.incomplete_blocks:
            return EXIT_INCOMPLETE
        return EXIT_FAIL if self.verdict is Result.FAIL else EXIT_PASS

    def blocks(self, finding: Finding) -> bool:
        return finding.blocks(self.settings.fail_on.severity)

    def prominent(self, finding: Finding) -> bool:
        return finding.prominent(self.settings.fail_on.severity)

    def with_status(self, status: Status) -> list[Finding]:
        return [finding for finding in (*self.findings, *self.closed) if finding.status is status]

    def test_ids(self, shift: TestChange) -> tuple[str, ...]:
        return tuple(test.id for test in self.stability.shifted(shift)) if self.stability else ()

    def covered(self, status: FileStatus) -> list[FileResult]:
        return [file for file in self.files if file.status is status]
