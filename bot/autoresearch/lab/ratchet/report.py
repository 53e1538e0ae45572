"""What a keep-or-revert loop leaves behind."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from autoresearch.core.fitting import cut_to, dwindling, first_that_fits
from autoresearch.core.handoff import Handoff, Summary
from autoresearch.core.plaintext import one_line
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.core.results import Result
from autoresearch.core.templates import Templates
from autoresearch.lab.ratchet.attempts import SHORT_SHA, tidy
from autoresearch.lab.ratchet.loop import Ratchet

_TEMPLATES = Templates("autoresearch.lab.ratchet", "templates")
_ROWS_IN_BRIEF = 30


@dataclass(frozen=True)
class Account:
    """A command's own part of the report, in plain text."""

    command: str
    task: str
    scope: tuple[str, ...]
    succeeded: bool
    headline: str
    metric: str
    summary: Summary
    notes: Sequence[str] = ()
    chart: str = ""


def _page(ratchet: Ratchet, account: Account, rows: int) -> str:
    return _TEMPLATES.render(
        "ratchet.md.j2",
        account=account,
        error=ratchet.error,
        log=ratchet.log[-rows:] if rows and len(ratchet.log) > 1 else [],
        total=len(ratchet.log),
        redact=redact,
        tidy=tidy,
        short=SHORT_SHA,
    )


def _reply(ratchet: Ratchet, account: Account, limit: int) -> str:
    """Whole rows are dropped, the oldest first: text that is cut after it is escaped can come alive."""
    pages = (_page(ratchet, account, rows) for rows in dwindling(len(ratchet.log)))
    return first_that_fits(pages, limit) or cut_to(f"{len(ratchet.kept)} kept.", limit)


def product_of(ratchet: Ratchet, account: Account) -> Product:
    task, error = redact(account.task), ratchet.error
    reached = Result.PASS if account.succeeded else Result.FAIL
    return Product(
        topic=task,
        result=Result.INCOMPLETE if error else reached,
        reason=one_line(redact(f"{account.headline} {error or ''}")),
        reply=partial(_reply, ratchet, account),
        brief=_page(ratchet, account, _ROWS_IN_BRIEF),
        files={
            "overview.md": _page(ratchet, account, len(ratchet.log)),
            f"{account.command}-results.tsv": ratchet.table,
        },
        handoff=Handoff(
            tool=account.command,
            status="incomplete" if error else "complete",
            generated_at=datetime.now().astimezone(),
            commit_hash=ratchet.tip.commit,
            scope=account.scope,
            summary={**account.summary, "kept": len(ratchet.kept), "iterations": len(ratchet.log[1:])},
            task=task,
        ),
        proposal=ratchet.proposal,
    )
