"""What the pipeline came to, and how far that covers each gate and each file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autoresearch.domain.candidates import CandidateRecord
from autoresearch.domain.checks import CheckResult
from autoresearch.domain.findings import Finding
from autoresearch.domain.hits import Scan
from autoresearch.domain.issues import IssueComparison
from autoresearch.domain.results import FileResult, FileStatus
from autoresearch.domain.usage import Usage
from autoresearch.domain.walkthrough import FileNote
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.tracking.account import Trace, unaccounted
from autoresearch.review.verdict import GateCoverage

if TYPE_CHECKING:
    from autoresearch.review.coverage import GateRun


@dataclass(frozen=True)
class PipelineResult:
    findings: list[Finding]
    """Closed ones too."""
    scan: Scan | None
    hits: list[Trace]
    runs: "dict[str, GateRun]"
    usage: Usage
    notes: Sequence[str] = ()
    effort: str = ""
    checks: Sequence[CheckResult] = ()
    """Empty if they had no part."""
    issues: IssueComparison | None = None
    """Only one of the change and the issues as they now are."""
    walkthrough: Sequence[FileNote] = ()


def _why_idle(target: ReviewTarget) -> str:
    """Empty if there is something to review."""
    if target.change.files:
        return "Nothing here needs a review." if all(file.skipped for file in target.change.files) else ""
    return (
        "Only untracked files that are left out have changed." if target.left_out else "Nothing has changed."
    )


def gate_coverage(
    target: ReviewTarget, found: PipelineResult, records: Sequence[CandidateRecord], gate: str, model_off: str
) -> GateCoverage:
    problems = unaccounted(gate, records, found.findings, target.settings.fail_on.severity)
    problems = [*(found.runs[gate].problems[:2] if gate in found.runs else ()), *problems]
    if not (gate == "security" and found.scan):
        return GateCoverage(gate in found.runs, problems, model_off or _why_idle(target))
    problems = [
        *problems,
        *found.scan.problems,
        *(f"`{path}` was not scanned. {why}" for path, why in found.scan.unread),
        *(file.refused for file in target.change.files if not file.scannable),
    ]
    return GateCoverage(True, problems, _why_idle(target), " Only the scanners looked." if model_off else "")


def file_results(target: ReviewTarget, found: PipelineResult) -> Iterator[FileResult]:
    """Each file's most worrying status among the gates."""
    unread = dict(found.scan.unread) if found.scan else {}
    for index, file in enumerate(target.change.files):
        if file.path in unread:
            yield FileResult(file.path, FileStatus.UNREVIEWED, unread[file.path])
        elif found.runs:
            results = (run.files[index] for run in found.runs.values())
            yield max(results, key=lambda result: list(FileStatus).index(result.status))
        elif not file.scannable and found.scan:
            yield FileResult(file.path, FileStatus.UNREVIEWED, file.refused)
        elif file.skipped or not found.scan:
            yield FileResult(file.path, FileStatus.SKIPPED, file.skipped or "the model is off")
        else:
            yield FileResult(file.path, FileStatus.REVIEWED, "by the scanners only")
