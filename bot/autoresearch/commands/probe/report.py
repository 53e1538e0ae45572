"""The constraints, conflicts and questions as a reply and as files."""

import json
from functools import partial

from autoresearch.commands.probe.answers import Basis, Constraint, Point
from autoresearch.commands.probe.arguments import ProbeArguments
from autoresearch.commands.probe.record import Record
from autoresearch.core.arguments import UNLIMITED
from autoresearch.core.plaintext import clipped, count, one_line
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.templates import Templates
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.saturation.catch import Entry
from autoresearch.lab.saturation.loop import Exploration
from autoresearch.lab.saturation.report import ending, product

_TEMPLATES = Templates("autoresearch.commands.probe", "templates")
# The next run reads them back from the reply's first 8,000 characters.
MOST_POSTED = 10


def _fields(name: str, point: Point) -> dict[str, object]:
    own = point.model_dump(exclude={"kind", "of", "citation"})
    return {"id": name, **own, "location": str(point.citation or "")}


def _json(constraints: list[Entry[Constraint]], record: Record) -> str:
    data = {
        "constraints": [_fields(entry.id, entry.item) for entry in constraints],
        "conflicts": [_fields(entry.id, entry.item) for entry in record.conflicts.entries],
        "open_questions": [
            _fields(q.id, q.query) if q.query else {"id": q.id, "title": q.text, "blocking": q.blocking}
            for q in record.open
        ],
    }
    return json.dumps(data, indent=2) + "\n"


def _outcome(constraints: list[Entry[Constraint]], record: Record) -> str:
    lines = [
        *(f"Decided by {answer.author}: {answer.decision}" for answer in record.settled),
        *(f"Conflict: {entry.item.title}" for entry in record.conflicts.entries),
        *(f"Constraint ({e.item.citation or e.item.basis}): {e.item.title}" for e in constraints),
        *(f"Open question: {question.text}" for question in record.open),
    ]
    return "\n".join(map(one_line, lines))


def report(
    arguments: ProbeArguments, assignment: Assignment, exploration: Exploration[Constraint], record: Record
) -> Product:
    constraints = sorted(exploration.catch.entries, key=lambda entry: list(Basis).index(entry.item.basis))
    questions, conflicts = record.open, record.conflicts.entries
    headline = (
        f"{count(len(questions), 'open question')}, {count(len(conflicts), 'conflict')} "
        f"and {count(len(constraints), 'constraint')}."
    )
    render = partial(
        _TEMPLATES.render,
        "probe.md.j2",
        headline=headline,
        ending=ending(exploration),
        dropped=exploration.dropped,
        questions=questions,
        conflicts=conflicts,
        constraints=constraints,
        settled=record.settled,
        clipped=clipped,
    )

    def reply(folds: bool, rows: int) -> str:
        on_thread = folds and assignment.from_comment
        posted = min(rows, MOST_POSTED) if on_thread else rows
        return render(title="", rows=rows, posted=posted, folds=folds, on_thread=on_thread)

    title = clipped(one_line(redact(arguments.task)), 200)
    return product(
        arguments,
        assignment,
        exploration,
        headline=headline,
        reply=reply,
        files={
            "probe.md": render(title=title, rows=UNLIMITED, posted=UNLIMITED, folds=False, on_thread=False),
            "constraints.json": _json(constraints, record),
        },
        counts={
            "constraints": len(constraints),
            "conflicts": len(conflicts),
            "open_questions": len(questions),
            "blocking_questions": sum(question.blocking for question in questions),
            "answered": len(record.settled),
        },
        outcome=_outcome(constraints, record),
    )
