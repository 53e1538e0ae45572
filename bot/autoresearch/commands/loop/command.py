"""Measures the baseline, turns the ratchet, and reports."""

from autoresearch.commands.context import CommandContext
from autoresearch.commands.loop import briefing
from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.loop.chart import chart
from autoresearch.commands.loop.guard import guard_for
from autoresearch.commands.loop.metric_reader import MetricReader
from autoresearch.commands.loop.picture import PICTURE_FILE, picture
from autoresearch.commands.ratchet.attempts import AttemptStatus, round_metric
from autoresearch.commands.ratchet.editor import ask_for_revision
from autoresearch.commands.ratchet.loop import Criteria, Ratchet
from autoresearch.commands.ratchet.readings import HOW
from autoresearch.commands.ratchet.report import RatchetReport, build_result
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.errors import UsageError
from autoresearch.progress import say
from autoresearch.regression.significance import deviation
from autoresearch.state.handoff import Summary
from autoresearch.text.plaintext import count
from autoresearch.workspace.edit_policy import EditPolicy, files_named

_PASSES_TO_STOP = 2


def _out_of_ideas(ratchet: Ratchet) -> bool:
    last = [attempt.outcome.status for attempt in ratchet.log[-_PASSES_TO_STOP:]]
    return last.count(AttemptStatus.NO_CHANGE) == _PASSES_TO_STOP


def _improve(
    arguments: LoopArguments,
    context: CommandContext,
    ratchet: Ratchet,
    reader: MetricReader,
    policy: EditPolicy,
) -> None:
    say(f"Measuring the baseline; {ratchet.direction} is better")
    baseline = reader.baseline(ratchet.start.tree)
    ratchet.guard = guard_for(context.require_workspace(), arguments.script("guard"))
    ratchet.begin(baseline, deviation(reader.baseline_runs))
    criteria = Criteria(policy, lambda tree: reader.judge(ratchet.tip.tree, tree))
    while ratchet.has_turns and not _out_of_ideas(ratchet):
        tree = ratchet.tip.tree
        revision = ask_for_revision(
            context,
            tree,
            ratchet.log,
            role=briefing.PROMPTS.render("role.md.j2"),
            code=briefing.context(arguments, context.thread, tree, policy),
            task=briefing.task(ratchet, reader.outputs[tree.oid], reader.noisy),
        )
        ratchet.turn(revision, criteria)


def _headline(ratchet: Ratchet, metric: str) -> str:
    if not ratchet.log:
        return "Nothing was tried."
    baseline, best = ratchet.baseline, ratchet.best
    tally = f"Kept {len(ratchet.kept)} of {count(len(ratchet.log) - 1, 'attempt')}."
    if not ratchet.kept:
        return f"{metric} is still {round_metric(baseline)}. {tally}"
    share = f" ({(best - baseline) / abs(baseline):+.1%})" if baseline else ""
    return f"{metric} went from {round_metric(baseline)} to {round_metric(best)}{share}. {tally}"


def _notes(arguments: LoopArguments, ratchet: Ratchet, reader: MetricReader) -> list[str]:
    runs = ", ".join(str(round_metric(figure)) for figure in reader.varied)
    noise = (
        f"The metric varies: runs of the same code gave {runs}. So each change was run alternately with the "
        "best version so far, and its figure is their ratio applied to the last kept one."
    )
    notes = {
        f"{ratchet.direction.capitalize()} is better. {HOW}": True,
        noise: reader.noisy,
        "There is no guard and no tests were found, so nothing checked the project.": not ratchet.guard,
        "The project's tests were the guard.": bool(ratchet.guard) and not arguments.script("guard"),
        "It stopped early, as the model had no more ideas.": _out_of_ideas(ratchet),
    }
    return [note for note, applies in notes.items() if applies and ratchet.log]


def run(arguments: LoopArguments, context: CommandContext) -> CommandResult:
    verify, guard = arguments.script("verify"), arguments.script("guard")
    if not verify:
        raise UsageError(
            "There is no Verify command to print the metric.",
            'Give one with `--verify`, or have one written: `autoresearch plan "your goal"`.',
        )
    if (direction := arguments.direction) is None:
        raise UsageError(
            "It is not clear whether a higher or a lower number is better.",
            "Add `--direction higher` or `--direction lower`.",
        )
    workspace = context.require_workspace()
    # A test command may name the very file to improve, as `python -m doctest app.py` does.
    run_by_tests = () if guard else files_named(*workspace.plan.tests).difference(arguments.scope)
    policy = EditPolicy(arguments.scope, files_named(verify, guard).union(run_by_tests))
    if not policy.editable(workspace.target.head):
        raise UsageError(
            "No file in the scope may be edited. "
            "Tests, configuration, and scripts that Verify or the guard runs are never edited.",
            "Give patterns from the repository's root, such as 'src/**/*.py'.",
        )
    ratchet = Ratchet(context, direction, arguments.limit)
    reader = MetricReader(workspace.checkout, verify, direction)
    metric = redacted_line(arguments.text("metric"), 60)
    ratchet.pictures = lambda: {PICTURE_FILE: picture(ratchet.log, metric or "Metric", direction)}
    with ratchet.running():
        _improve(arguments, context, ratchet, reader, policy)
    with ratchet.running():
        if ratchet.kept and (doubt := reader.doubt(ratchet.start.tree, ratchet.tip.tree)):
            ratchet.drop(ratchet.kept[0], doubt)
    summary: Summary = {"metric": metric, "direction": direction.value}
    if ratchet.log:
        summary |= {"baseline": round_metric(ratchet.baseline), "best": round_metric(ratchet.best)}
    report = RatchetReport(
        command="loop",
        task=arguments.text("goal") or metric or "metric",
        scope=arguments.scope,
        succeeded=bool(ratchet.kept),
        headline=_headline(ratchet, metric or "The metric"),
        metric=metric or "Metric",
        summary=summary,
        notes=_notes(arguments, ratchet, reader),
        chart=chart(ratchet.log),
    )
    return build_result(ratchet, report)
