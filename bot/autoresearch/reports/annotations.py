"""Findings as marks on lines, for check runs and for the Actions log."""

from typing import Literal, TypedDict

from autoresearch.domain.findings import Finding
from autoresearch.domain.places import Side
from autoresearch.domain.results import Review
from autoresearch.domain.stability import TestChange
from autoresearch.reports import regression_wording
from autoresearch.text.plaintext import clip, one_line, printable


class Annotation(TypedDict):
    path: str
    start_line: int
    end_line: int
    annotation_level: Literal["warning", "failure"]
    title: str
    message: str


def lines_in_head(finding: Finding) -> tuple[int, int]:
    """Removed code has no line at the head, so it is marked at the top of its file."""
    return (
        (finding.place.line, finding.place.end_line)
        if finding.place.side is Side.NEW and not finding.place.commit
        else (1, 1)
    )


def _regressions(review: Review) -> list[Annotation]:
    return [
        Annotation(
            path=test.path,
            start_line=test.line or 1,
            end_line=test.line or 1,
            annotation_level="failure",
            title=clip(one_line(f"Regression: {test.id}"), 200),
            message=printable(
                f"{test.message}\n\nIt {test.evidence}. {regression_wording.first_bad(test)}".strip()
            ),
        )
        for test in (review.stability.shifted(TestChange.REGRESSION) if review.stability else ())
        if test.path
    ]


def annotations(review: Review, gate: str | None = None) -> list[Annotation]:
    """For regressions and prominent findings, blockers first."""
    findings = [f for f in review.findings if review.prominent(f) and gate in (None, f.gate)]
    return (_regressions(review) if gate in (None, "regression") else []) + [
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
