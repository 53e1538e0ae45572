"""What learn leaves behind."""

from datetime import datetime
from functools import partial
from itertools import zip_longest

from autoresearch.commands.learn.drafting import results_table
from autoresearch.commands.learn.record import Record
from autoresearch.commands.learn.references import title_of
from autoresearch.core.fitting import cut_to, dwindling, first_that_fits
from autoresearch.core.formatted import formatted
from autoresearch.core.handoff import Handoff
from autoresearch.core.plaintext import clipped, one_line, printable
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.templates import Templates

_TEMPLATES = Templates("autoresearch.commands.learn", "templates")
_ROWS_IN_BRIEF = 50
_ALL = 1_000_000


def _page(record: Record, rows: int = _ALL, characters: int = _ALL) -> str:
    return _TEMPLATES.render(
        "report.md.j2",
        record=record,
        rows=rows,
        summary=formatted(clipped(redact(record.summary), characters)),
        redact=redact,
        title_of=title_of,
    )


def _reply(record: Record, limit: int) -> str:
    """Text is cut before it is escaped, since half a code span is live text."""
    longest = max(map(len, (record.flaws, record.pages, record.notes)))
    sizes = zip_longest(dwindling(longest), dwindling(len(record.summary)), fillvalue=0)
    pages = (_page(record, rows, max(characters, 1)) for rows, characters in sizes)
    return first_that_fits(pages, limit) or cut_to(record.headline, limit)


def _outcome(record: Record) -> str:
    pages = (f"- {path}: {title_of(text)}" for path, text in record.pages.items() if not record.summary)
    flaws = (f"- {f.page}:{f.line}: `{f.target}` {f.problem}" for f in record.flaws[:_ROWS_IN_BRIEF])
    return redact(printable("\n".join([record.summary or record.headline, *pages, *flaws])))


def product_of(record: Record, topic: str, scope: tuple[str, ...], commit: str) -> Product:
    topic = redact(printable(topic))
    drafts = {
        f"rejected/{path.replace('/', '-')}": formatted(redact(text)) + "\n"
        for path, text in record.rejected.items()
    }
    return Product(
        topic=topic or record.mode,
        result=record.result,
        reason=one_line(redact(f"{record.headline} {record.error or ''}")),
        reply=partial(_reply, record),
        brief=_page(record, _ROWS_IN_BRIEF),
        files={"overview.md": _page(record), "learn-results.tsv": results_table(record.rounds), **drafts},
        handoff=Handoff(
            tool="learn",
            status="incomplete" if record.error else "complete",
            generated_at=datetime.now().astimezone(),
            commit_hash=record.proposal.tip if record.proposal else commit,
            scope=scope,
            summary={
                "pages_written": len(record.pages) if record.proposal else 0,
                "pages_rejected": len(record.rejected),
                "pages_checked": record.checked,
                "broken_references": len(record.flaws),
                "iterations": len(record.rounds),
            },
            task=topic or "Document the project",
            outcome=_outcome(record),
            mode=record.mode,
        ),
        proposal=record.proposal,
    )
