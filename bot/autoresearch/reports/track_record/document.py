"""The report as JSON. This is public: fields may be added, and never removed or changed."""

from dataclasses import asdict

from autoresearch.domain.results import Result
from autoresearch.reports.json_report import serialise
from autoresearch.reports.track_record.advice import advise
from autoresearch.reports.track_record.figures import Figures

VERSION = 1
FILE_NAME = "report.json"


def report_json(figures: Figures) -> str:
    record = figures.record
    summary = {
        "changes": figures.total,
        "verdicts": {v: figures.verdicts[v] for v in (Result.PASS, Result.FAIL, Result.INCOMPLETE)},
        "blocked": len(figures.blocked),
        "disputed": len(figures.disputed),
        "overridden": len(figures.overridden),
        "modes": figures.modes,
        "comments": figures.comments,
        "fates": figures.fates,
        "acted_on_share": round(figures.acted_on / figures.decided, 4) if figures.decided else None,
        "causes": [cause.example.model_dump() | {"changes": len(cause.changes)} for cause in figures.causes],
        "flaky": [{"test": test, "changes": number} for test, number in figures.flaky],
        "cost_usd": round(figures.cost, 6),
        "median_seconds": figures.median_seconds,
    }
    return serialise(
        {
            "version": VERSION,
            **record.model_dump(mode="json", exclude={"version", "changes"}),
            "advice": asdict(advise(figures)),
            "summary": summary,
            "changes": [c.model_dump(mode="json") | {"comments": c.comments} for c in record.changes],
        }
    )
