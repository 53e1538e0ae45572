"""The files that ship leaves in its run folder."""

from datetime import datetime

from autoresearch.commands.handoffs import handoff_of
from autoresearch.domain.results import Level
from autoresearch.review.run import ReviewRun
from autoresearch.text.plaintext import table


def report_files(run: ReviewRun, now: datetime) -> dict[str, str]:
    review = run.review
    rows = [(name, gate.result, gate.reason) for name, gate in review.gates.items()]
    items = [(check.name, check.level, check.text) for check in review.checklist]
    warnings = sum(check.level is Level.WARNING for check in review.checklist)
    return {
        "ship-results.tsv": table([("item", "result", "detail"), *rows, *items]),
        "handoff.json": handoff_of(
            "ship", review, (), now, {"gate": review.gates["ship"].result, "warnings": warnings}
        ).text,
    }
