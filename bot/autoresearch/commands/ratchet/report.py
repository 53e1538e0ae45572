"""What a keep-or-revert loop leaves behind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from autoresearch.commands.ratchet.attempts import SHORT_SHA, round_metric
from autoresearch.commands.ratchet.loop import Ratchet
from autoresearch.commands.result import CommandResult
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Summary
from autoresearch.text.fitting import cut_to, dwindling, first_that_fits
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_ROWS_IN_BRIEF = 30


@dataclass(frozen=True)
class RatchetReport:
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
    unverified: bool = False
    """Whether a check that success depends on could not be made. The headline says so."""


def _page(ratchet: Ratchet, report: RatchetReport, rows: int) -> str:
    return _TEMPLATES.render(
        "ratchet.md.j2",
        report=report,
        error=ratchet.error,
        log=ratchet.log[-rows:] if rows and len(ratchet.log) > 1 else [],
        total=len(ratchet.log),
        redact=redact,
        round_metric=round_metric,
        short=SHORT_SHA,
    )


def _reply(ratchet: Ratchet, report: RatchetReport, limit: int) -> str:
    """Whole rows are dropped, the oldest first: text that is cut after it is escaped can come alive."""
    pages = (_page(ratchet, report, rows) for rows in dwindling(len(ratchet.log)))
    return first_that_fits(pages, limit) or cut_to(f"{len(ratchet.kept)} kept.", limit)


def build_result(ratchet: Ratchet, report: RatchetReport) -> CommandResult:
    task, error = redact(report.task), ratchet.error
    report = replace(report, notes=[*report.notes, *ratchet.notes])
    undecided = report.succeeded and report.unverified and not error
    reached = Result.PASS if report.succeeded else Result.FAIL
    return CommandResult(
        topic=task,
        result=Result.INCOMPLETE if error or undecided else reached,
        reason=one_line(redact(f"{report.headline} {error or ''}")),
        reply=partial(_reply, ratchet, report),
        brief=_page(ratchet, report, _ROWS_IN_BRIEF),
        files={
            "overview.md": _page(ratchet, report, len(ratchet.log)),
            **ratchet.files,
        },
        handoff=Handoff(
            tool=report.command,
            status="incomplete" if error or report.unverified else "complete",
            commit_hash=ratchet.tip.commit,
            scope=report.scope,
            summary={**report.summary, "kept": len(ratchet.kept), "iterations": len(ratchet.log[1:])},
            task=task,
        ),
        proposal=ratchet.proposal,
        undecided=undecided,
    )
