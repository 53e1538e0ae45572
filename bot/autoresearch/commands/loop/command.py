"""Measures the baseline, turns the ratchet, and reports."""

from autoresearch.commands.loop import briefing
from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.loop.chart import chart
from autoresearch.commands.loop.gauge import Gauge
from autoresearch.commands.loop.guard import guard_for
from autoresearch.commands.loop.rules import NOISY_SAMPLES, out_of_ideas
from autoresearch.core.errors import UsageError
from autoresearch.core.handoff import Summary
from autoresearch.core.plaintext import clipped, count, one_line
from autoresearch.core.product import Product
from autoresearch.core.redaction import redact
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.ratchet.attempts import tidy
from autoresearch.lab.ratchet.editor import ask_for_revision
from autoresearch.lab.ratchet.fence import Fence, files_named
from autoresearch.lab.ratchet.loop import Ratchet, Trial
from autoresearch.lab.ratchet.readings import HOW
from autoresearch.lab.ratchet.report import Account, product_of


def _improve(
    arguments: LoopArguments, assignment: Assignment, ratchet: Ratchet, gauge: Gauge, fence: Fence
) -> None:
    assignment.progress(f"Measuring the baseline; {ratchet.direction} is better")
    baseline = gauge.baseline(ratchet.start.tree)
    ratchet.guard = guard_for(assignment.laboratory(), arguments.script("guard"))
    ratchet.begin(baseline)
    trial = Trial(fence, lambda tree: gauge.judge(ratchet.tip.tree, tree))
    while ratchet.has_turns and not out_of_ideas(ratchet.log):
        tree = ratchet.tip.tree
        revision = ask_for_revision(
            assignment,
            tree,
            ratchet.log,
            role=briefing.PROMPTS.render("role.md.j2"),
            context=briefing.context(arguments, assignment.thread, tree, fence),
            task=briefing.task(ratchet, gauge.outputs[tree.oid], gauge.noisy),
        )
        ratchet.turn(revision, trial)


def _headline(ratchet: Ratchet, metric: str) -> str:
    if not ratchet.log:
        return "Nothing was tried."
    baseline, best = ratchet.baseline, ratchet.best
    tally = f"Kept {len(ratchet.kept)} of {count(len(ratchet.log) - 1, 'attempt')}."
    if not ratchet.kept:
        return f"{metric} is still {tidy(baseline)}. {tally}"
    share = f" ({(best - baseline) / abs(baseline):+.1%})" if baseline else ""
    return f"{metric} went from {tidy(baseline)} to {tidy(best)}{share}. {tally}"


def _notes(arguments: LoopArguments, ratchet: Ratchet, gauge: Gauge) -> list[str]:
    notes = {
        f"{ratchet.direction.capitalize()} is better. {HOW}": True,
        f"The metric varies, so a kept figure is the median of {NOISY_SAMPLES} runs.": gauge.noisy,
        "There is no guard and no tests were found, so nothing checked the project.": not ratchet.guard,
        "The project's tests were the guard.": bool(ratchet.guard) and not arguments.script("guard"),
        "It stopped early, as the model had no more ideas.": out_of_ideas(ratchet.log),
    }
    return [note for note, applies in notes.items() if applies and ratchet.log]


def run(arguments: LoopArguments, assignment: Assignment) -> Product:
    verify, guard = arguments.script("verify"), arguments.script("guard")
    if not verify:
        raise UsageError(
            "There is no Verify command to print the metric.",
            'Give one with `--verify`, or have one written: `autoresearch plan "your goal"`.',
        )
    if (direction := arguments.direction) is None:
        raise UsageError(
            "It is not clear which way is better.", "Add `--direction higher` or `--direction lower`."
        )
    lab = assignment.laboratory()
    # A test command may name the very file to improve, as `python -m doctest app.py` does.
    run_by_tests = () if guard else files_named(*lab.plan.tests).difference(arguments.scope)
    fence = Fence(arguments.scope, files_named(verify, guard).union(run_by_tests))
    if not fence.editable(lab.subject.head):
        raise UsageError(
            "No file in the scope may be edited. "
            "Tests, configuration and what Verify or the guard runs are barred.",
            "Give patterns from the repository's root, such as 'src/**/*.py'.",
        )
    ratchet, gauge = Ratchet(assignment, direction, arguments.limit), Gauge(lab, verify, direction)
    with ratchet.running():
        _improve(arguments, assignment, ratchet, gauge, fence)
    metric = clipped(one_line(redact(arguments.text("metric"))), 60)
    summary: Summary = {"metric": metric, "direction": direction.value}
    if ratchet.log:
        summary |= {"baseline": tidy(ratchet.baseline), "best": tidy(ratchet.best)}
    account = Account(
        command="loop",
        task=arguments.text("goal") or metric or "metric",
        scope=arguments.scope,
        succeeded=bool(ratchet.kept),
        headline=_headline(ratchet, metric or "The metric"),
        metric=metric or "Metric",
        summary=summary,
        notes=_notes(arguments, ratchet, gauge),
        chart=chart(ratchet.log),
    )
    return product_of(ratchet, account)
