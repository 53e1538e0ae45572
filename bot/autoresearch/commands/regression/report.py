"""The files that regression leaves in its run folder."""

from datetime import datetime

from autoresearch.commands.handoffs import handoff_of
from autoresearch.domain.stability import TestChange
from autoresearch.review.run import ReviewRun
from autoresearch.state.handoff import Summary
from autoresearch.text.plaintext import table


def report_files(run: ReviewRun, now: datetime) -> dict[str, str]:
    review, report = run.review, run.review.stability
    assert report
    rows = [("test", "class", "first_bad_commit", "evidence")]
    rows += [(t.id, t.shift, t.first_bad.sha if t.first_bad else "", t.evidence) for t in report.tests]
    summary: Summary = {
        "verdict": report.verdict,
        **{shift.name.lower(): len(report.shifted(shift)) for shift in TestChange},
    }
    handoff = handoff_of("regression", review, (), now, summary).but(
        regressions=tuple(report.shifted(TestChange.REGRESSION))
    )
    return {"regression-results.tsv": table(rows), "handoff.json": handoff.text}
