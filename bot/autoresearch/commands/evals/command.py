"""Finds the table, and analyses it."""

from functools import partial

from autoresearch.commands.context import CommandContext
from autoresearch.commands.evals import wording
from autoresearch.commands.evals.analysis import Analysis
from autoresearch.commands.evals.arguments import EvalsArguments
from autoresearch.commands.evals.report import SUMMARY_FILE, in_a_line, page
from autoresearch.commands.evals.series import series_of
from autoresearch.commands.evals.sources import find_table
from autoresearch.commands.ratchet.attempts import round_metric
from autoresearch.commands.result import CommandResult
from autoresearch.domain.results import Result
from autoresearch.state.handoff import Handoff, Summary
from autoresearch.text.plaintext import one_line, table
from autoresearch.text.redaction import redact


def _summary(analysis: Analysis) -> Summary:
    summary: Summary = {
        "iterations": len(analysis.attempts),
        "trend": analysis.trend.value,
        "plateau": analysis.plateau,
        "regressions": len(analysis.regressions),
    }
    if analysis.standing:
        summary |= {
            "first": round_metric(analysis.standing[0][1]),
            "last": round_metric(analysis.standing[-1][1]),
        }
    if analysis.best:
        summary |= {"best": round_metric(analysis.best[1]), "direction": str(analysis.series.direction)}
    if analysis.keep_rate is not None:
        summary["keep_rate"] = round(analysis.keep_rate, 3)
    return summary


def _results(analysis: Analysis) -> str:
    """The table as it was understood."""
    deltas = {move.point: round_metric(move.after - move.before) for move in analysis.moves}
    rows = (
        (
            point.iteration,
            "" if point.metric is None else round_metric(point.metric),
            deltas.get(point, ""),
            analysis.series.direction or "",
            redact(point.status),
            redact(point.description),
        )
        for point in analysis.series.points
    )
    return table([("iteration", "metric", "delta", "direction", "status", "description"), *rows])


def run(arguments: EvalsArguments, context: CommandContext) -> CommandResult:
    source, sheet = find_table(arguments.text("source"), context)
    analysis = Analysis(series_of(sheet, arguments.values.get("metric", ""), arguments.direction))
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
            commit_hash=context.commit,
            summary=_summary(analysis),
            task=context.handoff.task if context.handoff else "",
            outcome=redact("\n".join(map(one_line, sentences))),
        ),
    )
