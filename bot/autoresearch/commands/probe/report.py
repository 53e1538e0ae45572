"""The constraints, conflicts and questions as a reply and as files."""

import json
from functools import partial

from autoresearch.commands.arguments import UNLIMITED
from autoresearch.commands.context import CommandContext
from autoresearch.commands.probe.answers import Basis, Constraint, ProbeItem
from autoresearch.commands.probe.arguments import ProbeArguments
from autoresearch.commands.probe.record import ProbeRecord
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.commands.saturation.found import FoundItem
from autoresearch.commands.saturation.loop import Exploration
from autoresearch.commands.saturation.report import build_result, ending
from autoresearch.text.plaintext import clip, count, one_line
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
# The next run reads them back from the reply's first 8,000 characters.
MOST_POSTED = 10


def _fields(name: str, point: ProbeItem) -> dict[str, object]:
    own = point.model_dump(exclude={"kind", "of", "citation"})
    return {"id": name, **own, "location": str(point.citation or "")}


def _json(constraints: list[FoundItem[Constraint]], record: ProbeRecord) -> str:
    data = {
        "constraints": [_fields(entry.id, entry.item) for entry in constraints],
        "conflicts": [_fields(entry.id, entry.item) for entry in record.conflicts.entries],
        "open_questions": [
            _fields(q.id, q.query) if q.query else {"id": q.id, "title": q.text, "blocking": q.blocking}
            for q in record.open
        ],
    }
    return json.dumps(data, indent=2) + "\n"


def _outcome(constraints: list[FoundItem[Constraint]], record: ProbeRecord) -> str:
    lines = [
        *(f"Decided by {answer.author}: {answer.decision}" for answer in record.settled),
        *(f"Conflict: {entry.item.title}" for entry in record.conflicts.entries),
        *(f"Constraint ({e.item.citation or e.item.basis}): {e.item.title}" for e in constraints),
        *(f"Open question: {question.text}" for question in record.open),
    ]
    return "\n".join(map(one_line, lines))


def report(
    arguments: ProbeArguments,
    context: CommandContext,
    exploration: Exploration[Constraint],
    record: ProbeRecord,
) -> CommandResult:
    constraints = sorted(exploration.found.entries, key=lambda entry: list(Basis).index(entry.item.basis))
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
        clip=clip,
    )

    def reply(folds: bool, rows: int) -> str:
        on_thread = folds and context.from_comment
        posted = min(rows, MOST_POSTED) if on_thread else rows
        return render(title="", rows=rows, posted=posted, folds=folds, on_thread=on_thread)

    title = redacted_line(arguments.task, 200)
    return build_result(
        arguments,
        context,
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
