"""The outcome of a review."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from autoresearch.core.findings import Finding, Status
from autoresearch.core.rulings import Override
from autoresearch.core.settings import OnIncomplete, Settings
from autoresearch.core.stability import StabilityReport
from autoresearch.core.usage import Usage
from autoresearch.core.values import Choice

EXIT_PASS, EXIT_FAIL, EXIT_USAGE, EXIT_INCOMPLETE = 0, 1, 2, 3


class Result(Choice):
    PASS = "PASS"
    FAIL = "FAIL"
    INCOMPLETE = "INCOMPLETE"
    SKIPPED = "SKIPPED"


class Coverage(Choice):
    """What became of a changed file, from the least attention to the most worrying."""

    SKIPPED = "skipped"
    UNCHANGED = "unchanged"
    REVIEWED = "reviewed"
    UNREVIEWED = "unreviewed"


@dataclass(frozen=True)
class FileResult:
    path: str
    status: Coverage
    reason: str = ""


@dataclass(frozen=True)
class GateResult:
    result: Result
    reason: str
    advisory: bool = False
    """It is shown, and has no say in the verdict."""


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


def overall(results: Iterable[Result]) -> Result:
    seen = set(results)
    return next((result for result in (Result.FAIL, Result.INCOMPLETE) if result in seen), Result.PASS)


@dataclass(frozen=True)
class Review:
    base: str
    head: str
    settings: Settings
    gates: dict[str, GateResult]
    findings: tuple[Finding, ...] = ()
    """Those that are open, best first."""
    closed: tuple[Finding, ...] = ()
    """Those that this run found to be fixed or dismissed."""
    files: tuple[FileResult, ...] = ()
    notes: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    follows_review: bool = False
    stability: StabilityReport | None = None
    checklist: tuple[Check, ...] = ()
    unposted: str = ""
    """What GitHub would not take. A result that nobody can see is not a pass."""
    dismissed: tuple[Finding, ...] = ()
    """Every finding that a command has dismissed."""
    withdrawn: tuple[Finding, ...] = ()
    """Every finding that a test has disproven."""
    override: Override | None = None
    awaited: bool = False
    """Whether another workflow's test results are still to come."""

    @property
    def verdict(self) -> Result:
        results = [gate.result for gate in self.gates.values() if not (gate.advisory or self.override)]
        return overall([*results, Result.INCOMPLETE] if self.unposted else results)

    @property
    def exit_status(self) -> int:
        if self.verdict is Result.INCOMPLETE and self.settings.on_incomplete is OnIncomplete.FAIL:
            return EXIT_INCOMPLETE
        return EXIT_FAIL if self.verdict is Result.FAIL else EXIT_PASS

    def blocks(self, finding: Finding) -> bool:
        return finding.blocks(self.settings.fail_on.severity)

    def prominent(self, finding: Finding) -> bool:
        return finding.prominent(self.settings.fail_on.severity)

    def with_status(self, status: Status) -> list[Finding]:
        return [finding for finding in (*self.findings, *self.closed) if finding.status is status]

    def covered(self, status: Coverage) -> list[FileResult]:
        return [file for file in self.files if file.status is status]
