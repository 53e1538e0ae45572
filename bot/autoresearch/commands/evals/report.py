"""What evals leaves behind, and what `--evals` adds to another command's result."""

from datetime import datetime
from functools import partial

from autoresearch.commands.evals import wording
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.ratchet.attempts import tidy
from autoresearch.commands.result import CommandResult
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Summary
from autoresearch.text.markdown import inline
from autoresearch.text.plaintext import one_line, table
from autoresearch.text.redaction import redact

SUMMARY_FILE = "evals-summary.md"


def in_a_line(analysis: Analysis) -> str:
    parts = [wording.headline(analysis), wording.keeps(analysis), next(wording.advice(analysis), "")]
    return one_line(redact(" ".join(parts)))


def page(analysis: Analysis, title: str, limit: int | None = None) -> str:
    """To fit `limit` bytes, whole lines are dropped."""
    lines = [f"**{inline(redact(title))}**\n", f"{inline(redact(wording.headline(analysis)))}\n"]
    lines += [f"- {inline(redact(fact))}" for fact in wording.facts(analysis)]
    if advice := " ".join(wording.advice(analysis)):
        lines.append(f"\n**Advice:** {inline(advice)}")
    while limit is not None and lines and len("\n".join(lines).encode()) >= limit:
        lines.pop()
    return "".join(f"{line}\n" for line in lines)


def _summary(analysis: Analysis) -> Summary:
    summary: Summary = {
        "iterations": len(analysis.attempts),
        "trend": analysis.trend.value,
        "plateau": analysis.plateau,
        "regressions": len(analysis.regressions),
    }
    if analysis.standing:
        summary |= {"first": tidy(analysis.standing[0][1]), "last": tidy(analysis.standing[-1][1])}
    if analysis.best:
        summary |= {"best": tidy(analysis.best[1]), "direction": str(analysis.series.direction)}
    if analysis.keep_rate is not None:
        summary["keep_rate"] = round(analysis.keep_rate, 3)
    return summary


def _results(analysis: Analysis) -> str:
    """The table as it was understood."""
    deltas = {move.point: tidy(move.after - move.before) for move in analysis.moves}
    rows = (
        (
            point.iteration,
            "" if point.metric is None else tidy(point.metric),
            deltas.get(point, ""),
            analysis.series.direction or "",
            redact(point.status),
            redact(point.description),
        )
        for point in analysis.series.points
    )
    return table([("iteration", "metric", "delta", "direction", "status", "description"), *rows])


def product_of(analysis: Analysis, source: str, commit: str, task: str) -> CommandResult:
    title = f"Evals of {source}"
    sentences = [wording.headline(analysis), *wording.facts(analysis), *wording.advice(analysis)]
    return CommandResult(
        topic=redact(source.rpartition("/")[2].removesuffix("-results.tsv")),
        result=Result.PASS,
        reason=in_a_line(analysis),
        reply=partial(page, analysis, title),
        brief=page(analysis, title),
        files={SUMMARY_FILE: page(analysis, title), "evals-results.tsv": _results(analysis)},
        handoff=Handoff(
            tool="evals",
            status="complete",
            generated_at=datetime.now().astimezone(),
            commit_hash=commit,
            scope=(),
            summary=_summary(analysis),
            task=task,
            outcome=redact("\n".join(map(one_line, sentences))),
        ),
    )
