"""Findings as marks on lines, for check runs and for the Actions log."""

from typing import Literal, TypedDict

from autoresearch.core.changes import Side
from autoresearch.core.findings import Finding
from autoresearch.core.plaintext import printable
from autoresearch.core.results import Review


class Annotation(TypedDict):
    path: str
    start_line: int
    end_line: int
    annotation_level: Literal["warning", "failure"]
    title: str
    message: str


def lines_in_head(finding: Finding) -> tuple[int, int]:
    """Removed code has no line at the head, so it is marked at the top of its file."""
    return (finding.place.line, finding.place.end_line) if finding.place.side is Side.NEW else (1, 1)


def annotations(review: Review, gate: str | None = None) -> list[Annotation]:
    """For the prominent findings, blockers first."""
    findings = [f for f in review.findings if review.prominent(f) and gate in (None, f.gate)]
    return [
        Annotation(
            path=finding.place.path,
            start_line=lines_in_head(finding)[0],
            end_line=lines_in_head(finding)[1],
            annotation_level="failure" if review.blocks(finding) else "warning",
            title=f"{finding.severity.capitalize()}: {finding.title}",
            message=printable(f"{finding.description}\n\n{finding.recommendation}"),
        )
        for finding in sorted(findings, key=lambda finding: not review.blocks(finding))
    ]
