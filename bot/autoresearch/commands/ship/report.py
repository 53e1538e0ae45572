"""The files that ship leaves in its run folder."""

from datetime import datetime

from autoresearch.commands.ship.gate import GATE
from autoresearch.core.handoff import handoff_of
from autoresearch.core.plaintext import table
from autoresearch.core.results import Level, Review


def report_files(review: Review, now: datetime) -> dict[str, str]:
    rows = [(name, gate.result, gate.reason) for name, gate in review.gates.items()]
    items = [(check.name, check.level, check.text) for check in review.checklist]
    warnings = sum(check.level is Level.WARNING for check in review.checklist)
    return {
        "ship-results.tsv": table([("item", "result", "detail"), *rows, *items]),
        "handoff.json": handoff_of(
            GATE, review, (), now, {"gate": review.gates[GATE].result, "warnings": warnings}
        ).text,
    }
