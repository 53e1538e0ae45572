"""Decides what counts as an error, and reports what became of them."""

from autoresearch.commands.context import CommandContext
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.fixer import Fixer
from autoresearch.commands.ratchet.loop import Ratchet, command_guard
from autoresearch.commands.ratchet.report import RatchetReport, build_result
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.domain.findings import Confidence
from autoresearch.domain.goals import Direction
from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.stability import TestChange
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.state.handoff import Handoff, Hypothesis, Summary
from autoresearch.text.plaintext import count

_LISTED = 10


def _undisproven(handoff: Handoff) -> list[Hypothesis]:
    return [h for h in handoff.hypotheses if not (h.proof and h.proof.conclusion is Conclusion.DISPROVEN)]


def _fix(arguments: FixArguments, handoff: Handoff | None, fixer: Fixer, ratchet: Ratchet) -> None:
    collector, start = fixer.collector, ratchet.start.tree
    regressions = [t.id for t in handoff.regressions if t.shift is TestChange.REGRESSION] if handoff else []
    if arguments.script("check"):
        if collector.diagnostics(start).faults and not collector.tests(start).comparable:
            fixer.notes.append("No passing tests could show that the changes break nothing.")
        fixer.fix_errors(collector.diagnostics)
    elif not collector.commands:
        raise UnavailableError(
            "No tests were found, so nothing could judge a fix.", "Set `regression.test`, or give `--check`."
        )
    elif regressions:
        fixer.fix_errors(lambda tree: collector.tests(tree).limit_to(regressions))
    elif handoff and handoff.hypotheses:
        if skipped := len(handoff.hypotheses) - len(_undisproven(handoff)):
            fixer.notes.append(f"Skipped as disproven: {count(skipped, 'finding')}.")
        fixer.fix_hypotheses(_undisproven(handoff))
    elif (target := arguments.text("target")) and not collector.tests(start).faults:
        location = arguments.text("scope")
        fixer.fix_hypotheses(
            [Hypothesis(rank=1, id="target", hypothesis=target, confidence=Confidence.LOW, location=location)]
        )
    else:
        if target:
            fixer.notes.append(
                "Tests were failing, so they were the errors, and the target only chose their order."
            )
        fixer.fix_errors(collector.tests)


def _headline(ratchet: Ratchet, fixer: Fixer) -> str:
    if not ratchet.log:
        return "Nothing was tried."
    before, kept = int(ratchet.baseline), len(ratchet.kept)
    if not before:
        return "There are no errors to fix."
    untested = f", {len(fixer.untested)} of them untested" if fixer.untested else ""
    tried = count(len(ratchet.log) - 1, "attempt")
    return f"Errors: {before} before, {len(fixer.remaining)} after. Kept {kept} of {tried}{untested}."


def _listed(heading: str, names: list[str]) -> list[str]:
    more = [f"And {len(names) - _LISTED} more."] if names[_LISTED:] else []
    return [*(f"{heading}: {redacted_line(name, 200)}" for name in names[:_LISTED]), *more]


def run(arguments: FixArguments, context: CommandContext) -> CommandResult:
    ratchet = Ratchet(context, Direction.LOWER, arguments.limit)
    if guard := arguments.script("guard"):
        ratchet.guard = command_guard(context.require_workspace(), guard)
    fixer = Fixer(arguments, context, ratchet)
    with ratchet.running():
        _ = context.require_workspace().executor  # a missing sandbox comes before any other complaint
        say("Looking for errors")
        _fix(arguments, context.handoff, fixer, ratchet)
    summary: Summary = {"untested": len(fixer.untested)}
    if ratchet.log:
        summary |= {"errors_before": int(ratchet.baseline), "errors_after": len(fixer.remaining)}
    report = RatchetReport(
        command="fix",
        task=arguments.text("target") or "errors",
        scope=arguments.scope,
        succeeded=not fixer.remaining,
        headline=_headline(ratchet, fixer),
        metric="Errors",
        summary=summary,
        notes=[
            *_listed("Untested (the tests still pass, but none shows that it is mended)", fixer.untested),
            *_listed("Not fixed", fixer.remaining),
            *fixer.notes,
        ],
    )
    return build_result(ratchet, report)
