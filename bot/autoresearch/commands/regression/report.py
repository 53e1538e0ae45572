"""The files that regression leaves in its run folder."""

from datetime import datetime

from autoresearch.commands.regression.gate import GATE
from autoresearch.core.handoff import Summary, handoff_of
from autoresearch.core.plaintext import table
from autoresearch.core.results import Review
from autoresearch.core.stability import Shift, StabilityReport


def report_files(report: StabilityReport, review: Review, now: datetime) -> dict[str, str]:
    rows = [("test", "class", "first_bad_commit", "evidence")]
    rows += [(t.id, t.shift, t.first_bad.sha if t.first_bad else "", t.evidence) for t in report.tests]
    summary: Summary = {
        "verdict": report.verdict,
        **{shift.name.lower(): len(report.shifted(shift)) for shift in Shift},
    }
    handoff = handoff_of(GATE, review, (), now, summary).but(
        regressions=tuple(report.shifted(Shift.REGRESSION))
    )
    return {"regression-results.tsv": table(rows), "handoff.json": handoff.text}
