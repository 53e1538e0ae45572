"""The files that regression leaves in its run folder."""

from datetime import datetime

from autoresearch.commands.regression.gate import GATE
from autoresearch.core.handoff import Handoff
from autoresearch.core.plaintext import table_cell
from autoresearch.core.results import Review
from autoresearch.core.stability import Shift, Stability, StabilityReport


def report_files(report: StabilityReport, review: Review, now: datetime) -> dict[str, str]:
    rows = [("test", "class", "first_bad_commit", "evidence")]
    rows += [(t.id, t.shift, t.first_bad.sha if t.first_bad else "", t.evidence) for t in report.tests]
    handoff = Handoff(
        tool=GATE,
        status="incomplete" if report.verdict is Stability.BASELINE_UNAVAILABLE else "complete",
        generated_at=now,
        commit_hash=review.head,
        scope=(f"{review.base[:12]}...{review.head[:12]}",),
        summary={
            "verdict": report.verdict,
            **{shift.name.lower(): len(report.shifted(shift)) for shift in Shift},
        },
        regressions=tuple(report.shifted(Shift.REGRESSION)),
    )
    return {
        "regression-results.tsv": "".join("\t".join(map(table_cell, row)) + "\n" for row in rows),
        "handoff.json": handoff.model_dump_json(indent=2) + "\n",
    }
