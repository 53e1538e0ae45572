"""A deployment's log."""

from collections.abc import Mapping
from datetime import datetime

from autoresearch.commands.deploy.plan import SHORT_SHA, Deployment, Phase, setting_of
from autoresearch.commands.result import CommandResult
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff
from autoresearch.text.fitting import cut_to, fits
from autoresearch.text.markdown import code, fenced, inline
from autoresearch.text.plaintext import one_line, printable, table
from autoresearch.text.redaction import redact

_LAST_LINES = 15


def _page(deployment: Deployment) -> str:
    rows = (f"| {e.phase} | {e.result} | {inline(redact(e.detail), cell=True)} |" for e in deployment.entries)
    failures = (
        fenced("\n".join(redact(entry.output).strip().split("\n")[-_LAST_LINES:]), "text")
        for entry in deployment.entries
        if entry.output.strip() and entry.result is not Result.PASS
    )
    parts = [
        f"**{deployment.result}** {code(deployment.commit[:SHORT_SHA])} {inline(redact(deployment.reason))}",
        "\n".join(["| Phase | Result | Detail |", "|---|---|---|", *rows]),
        *failures,
    ]
    return "\n\n".join(parts) + "\n"


def build_result(deployment: Deployment, started: datetime, checklist: Mapping[str, str]) -> CommandResult:
    """`checklist` is the gate's own reports."""
    page, reason = _page(deployment), one_line(redact(deployment.reason))
    rows = ((entry.phase, entry.result, redact(entry.detail)) for entry in deployment.entries)
    output = "".join(
        f"== {e.phase}: {e.detail}\n{e.output.rstrip()}\n\n" for e in deployment.entries if e.output
    )
    return CommandResult(
        topic=f"deploy {deployment.commit[:SHORT_SHA]}",
        result=deployment.result,
        reason=reason,
        reply=lambda limit: page if fits(page, limit) else cut_to(deployment.result, limit),
        brief=page,
        files={
            "ship-log.md": page,
            "ship-results.tsv": table([("item", "result", "detail"), *rows]),
            "output.log": redact(printable(output)),
            **checklist,
        },
        handoff=Handoff(
            tool="ship",
            status="incomplete" if deployment.result is Result.INCOMPLETE else "complete",
            generated_at=started,
            commit_hash=deployment.commit,
            summary={setting_of(phase): deployment.outcome(phase) for phase in Phase},
            outcome=reason,
            mode=deployment.mode,
        ),
    )
