"""The answer as people read it: in a comment, or on a terminal."""

from autoresearch.commands.reason import wording
from autoresearch.commands.reason.record import ReasonRecord, gravest
from autoresearch.text.fitting import cut_to, fits
from autoresearch.text.formatted import formatted
from autoresearch.text.plaintext import clipped
from autoresearch.text.templates import Templates

TEMPLATES = Templates(__package__, "templates")
_RECENT_ROUNDS = 10
_OBJECTION_CHARACTERS = 1_000
_SHRINKING = 0.9


def render(name: str, record: ReasonRecord, **values: object) -> str:
    return TEMPLATES.render(
        name, record=record, wording=wording, formatted=formatted, clipped=clipped, gravest=gravest, **values
    )


def _reply(record: ReasonRecord, *, folds: bool, lineage: bool = False, room: int | None = None) -> str:
    """`room` is the characters that each candidate may take."""
    rounds = record.rounds if room is None else record.rounds[-_RECENT_ROUNDS:]
    return render(
        "reply.md.j2",
        record,
        folds=folds,
        lineage=lineage,
        rounds=rounds,
        room=room,
        most=_OBJECTION_CHARACTERS,
    )


def brief(record: ReasonRecord) -> str:
    return _reply(record, folds=False)


def reply(record: ReasonRecord, limit: int) -> str:
    """At most `limit` bytes. Texts are cut before they are escaped, since half a code span is live text."""
    text = _reply(record, folds=True, lineage=True)
    longest = max((len(c.text) for c in (record.best, *record.alternatives) if c), default=0)
    room = min(longest, limit)
    while not fits(text, limit) and room > 0:
        text = _reply(record, folds=True, room=room)
        room = int(room * _SHRINKING)
    return text if fits(text, limit) else cut_to(wording.headline(record), limit)
