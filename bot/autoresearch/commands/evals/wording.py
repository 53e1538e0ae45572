"""An analysis in plain sentences."""

from collections.abc import Iterator

from autoresearch.commands.evals.analysis import Analysis, Move, Trend
from autoresearch.commands.evals.series import BROKEN, KEPT, REJECTED, SeriesKind
from autoresearch.commands.ratchet.attempts import AttemptStatus, round_metric
from autoresearch.text.plaintext import clip, count
from autoresearch.text.redaction import redact

_MOST_NAMED = 3
_MOST_STATUSES = 8
_OFTEN = 0.25
_FEW_KEPT, _ENOUGH_TO_TELL = 0.2, 5
_BY_TREND = {
    Trend.IMPROVING: "It has not levelled off: more iterations may help.",
    Trend.SLOWING: "The gains are tailing off: stop soon, or change the approach.",
    Trend.PLATEAU: "More of the same is unlikely to help: stop, or change the approach or the scope.",
    Trend.WORSENING: "It ended worse than it began: go back to the best iteration.",
    Trend.FLAT: "Nothing has been gained yet. Check that the work can move this metric.",
}
_TROUBLES: tuple[tuple[set[str], str], ...] = (
    (BROKEN, "gave no measurement: run the measuring command by hand, and check its time limit."),
    ({AttemptStatus.GUARD_FAILED}, "broke the guard: say in the goal what must keep working."),
    ({AttemptStatus.REFUSED}, "had their edits refused: the scope may be too narrow."),
    ({"inconclusive"}, "were inconclusive: describe the symptom more exactly."),
)


def _course(analysis: Analysis) -> str:
    name, first, last = analysis.series.name, analysis.standing[0][1], analysis.standing[-1][1]
    if first == last:
        return f"{name} {'ended where it began, at' if analysis.moves else 'stands at'} {round_metric(last)}"
    share = f" ({(last - first) / abs(first):+.1%})" if first else ""
    return f"{name} went from {round_metric(first)} to {round_metric(last)}{share}"


def headline(analysis: Analysis) -> str:
    length = count(len(analysis.attempts), "iteration" if analysis.standing else "row")
    if not analysis.standing:
        return f"{length}, with no metric to follow."
    if analysis.trend is Trend.UNKNOWN:
        return f"After {length}, {_course(analysis)}."
    return f"{analysis.trend.capitalize()}: after {length}, {_course(analysis)}."


def _move(move: Move) -> str:
    what = f" ({clip(redact(move.point.description), 80)})" if move.point.description else ""
    return (
        f"iteration {move.point.iteration}, {round_metric(move.before)} to {round_metric(move.after)}{what}"
    )


def keeps(analysis: Analysis) -> str:
    if analysis.keep_rate is None:
        return ""
    return f"Kept {analysis.counted(KEPT)} of {analysis.counted(KEPT | REJECTED)} ({analysis.keep_rate:.0%})."


def facts(analysis: Analysis) -> Iterator[str]:
    if analysis.best and analysis.moves:
        point, value = analysis.best
        best = round_metric(value)
        yield f"Best: {best} at iteration {point.iteration}; {analysis.series.direction} is better."
    if analysis.plateau:
        yield f"Plateau: no new best in the last {count(analysis.since_best, 'iteration')}."
    if rate := keeps(analysis):
        yield rate
    if statuses := analysis.statuses.most_common(_MOST_STATUSES):
        yield f"Statuses: {', '.join(f'{number} {clip(redact(name), 30)}' for name, number in statuses)}."
    if gains := [move for move in analysis.moves if move.gain > 0]:
        yield f"Largest gain: {_move(max(gains, key=lambda move: move.gain))}."
    if worse := sorted(analysis.regressions, key=lambda move: move.gain):
        yield f"{count(len(worse), 'regression')} not reverted: {'; '.join(map(_move, worse[:_MOST_NAMED]))}."
    yield from analysis.series.notes


def _on_course(analysis: Analysis) -> str:
    kind, last = analysis.series.kind, analysis.standing[-1][1]
    if kind is SeriesKind.CONTEST:
        settled = "The last answer withstood its challengers."
        return settled if last > 1 else "No answer has held yet: add rounds, or narrow the question."
    if kind is SeriesKind.DEBATE:
        return "Ballots were still changing: another round may help." if last else "The ballots have settled."
    if not analysis.series.direction:
        return "For a trend, say which way is better, with `--direction higher` or `--direction lower`."
    if analysis.series.direction == "lower" and last == 0 and min(v for _, v in analysis.standing) == 0:
        return "It has reached zero: if it is a count, the work is done."
    return _BY_TREND.get(analysis.trend, "")


def advice(analysis: Analysis) -> Iterator[str]:
    if analysis.standing and (course := _on_course(analysis)):
        yield course
    if analysis.regressions and analysis.trend is not Trend.WORSENING:
        yield "Look at the regressions: either they were meant, or the metric is noisy."
    total = len(analysis.attempts)
    for statuses, remedy in _TROUBLES:
        if (number := analysis.counted(statuses)) > 1 and number >= _OFTEN * total:
            yield f"{number} of {total} {remedy}"
    if analysis.keep_rate is not None and analysis.keep_rate < _FEW_KEPT and total >= _ENOUGH_TO_TELL:
        yield "Few attempts are kept: give a narrower goal, or more context."
