"""Decides what counts as an error, and reports what became of them."""

import re
from collections.abc import Collection
from dataclasses import replace

from autoresearch.commands.context import CommandContext
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.collector import FailureCollector, TestSelection
from autoresearch.commands.fix.error_fixer import ErrorFixer
from autoresearch.commands.fix.faults import Fault, FaultKind, is_named_in
from autoresearch.commands.fix.finding_fixer import FindingFixer
from autoresearch.commands.fix.fixer import Fixer
from autoresearch.commands.fix.full_comparison import FullComparison
from autoresearch.commands.fix.reproduction import reproduce
from autoresearch.commands.fix.selections import of_failures, of_tests
from autoresearch.commands.ratchet.attempts import AttemptStatus
from autoresearch.commands.ratchet.loop import Ratchet, command_guard
from autoresearch.commands.ratchet.report import RatchetReport, build_result
from autoresearch.commands.requests import names_only_checks, speaks_of_failing_tests
from autoresearch.commands.result import CommandResult, redacted_line
from autoresearch.domain.findings import Confidence
from autoresearch.domain.goals import Direction
from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.stability import TestChange
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.state.handoff import Handoff, Hypothesis, Summary
from autoresearch.text.plaintext import count
from autoresearch.workspace.checkout import StoppedError
from autoresearch.workspace.scripts import command_name

_LISTED = 10
_TEST_NAME = re.compile(r"\b(?:[Tt]est[_A-Z]\w+|(?:tests?|spec)/[\w/-]*|\w+[_.](?:test|spec)\b)")


def _undisproven(handoff: Handoff) -> list[Hypothesis]:
    return [h for h in handoff.hypotheses if not (h.proof and h.proof.conclusion is Conclusion.DISPROVEN)]


def _failing_tests(
    collector: FailureCollector, ratchet: Ratchet, target: str, unread: list[str]
) -> dict[TestSelection, set[str]]:
    """What repeats the failures, with the tests that pass. `unread` gets each suite that cannot be run."""
    selections, start = {}, ratchet.start.tree
    for command in collector.commands:
        try:
            collector.once(start, TestSelection(command))
            collector.require_loading(command, target)
            selection, passed = of_failures(collector, start, command)
        except UnavailableError as error:
            if isinstance(error, StoppedError) or len(unread) == len(collector.commands) - 1:
                raise
            unread.append(f"Not searched for errors: {command_name(command)}. {error}")
            continue
        if collector.tests(start, selection).failing - passed:
            selections[selection] = passed
    return selections


def _is_about_tests(target: str, failing: Collection[Fault], commands: Collection[str]) -> bool:
    """Whether it asks for the failing tests to be fixed, and is no symptom of its own."""
    names = _TEST_NAME.findall(target)
    return bool(failing) and (
        names_only_checks(target, commands)
        or speaks_of_failing_tests(target)
        or any(is_named_in(fault, target) or any(name in fault.topic for name in names) for fault in failing)
    )


def _reproduced(arguments: FixArguments, context: CommandContext, notes: list[str]) -> Hypothesis | None:
    """What a chain hands on as a target is a design, or a symptom that debug has already tried."""
    if arguments.builds or context.handoff:
        return None
    if isinstance(found := reproduce(arguments, context), Hypothesis):
        return found
    notes.append(redacted_line(f"No test could be made to show the fault. {found}", 600))
    return None


def _unproven(arguments: FixArguments) -> Hypothesis:
    target, location = arguments.text("target"), arguments.text("scope")
    return Hypothesis(rank=1, id="target", hypothesis=target, confidence=Confidence.LOW, location=location)


def _begin(arguments: FixArguments, context: CommandContext, ratchet: Ratchet, unread: list[str]) -> Fixer:
    workspace = context.require_workspace()
    collector = FailureCollector(workspace, arguments.script("check"))
    errors = ErrorFixer(arguments, context, ratchet, collector)
    findings = FindingFixer(arguments, context, ratchet, collector)
    handoff, target = context.handoff, arguments.text("target")
    regressions = [t for t in handoff.regressions if t.shift is TestChange.REGRESSION] if handoff else []
    if arguments.script("check"):
        collector.require_check(ratchet.start.tree, target)
        errors.begin({})
        return errors
    if not collector.commands:
        raise UnavailableError(
            "No tests were found, so nothing could judge a fix.", "Set `regression.test`, or give `--check`."
        )
    if regressions:
        shown_by = of_tests(collector, ratchet.start.tree, regressions, workspace.target.change.by_path)
        errors.begin(dict.fromkeys(shown_by, ()), [test.id for test in regressions])
        return errors
    if handoff and handoff.hypotheses:
        if skipped := len(handoff.hypotheses) - len(_undisproven(handoff)):
            findings.notes.append(f"Skipped as disproven: {count(skipped, 'finding')}.")
        findings.begin(_undisproven(handoff))
        return findings
    selections = _failing_tests(collector, ratchet, target, unread)
    failing = [fault for each in selections for fault in collector.tests(ratchet.start.tree, each).faults]
    # A file that cannot be loaded would spoil any new test too.
    is_testable = all(fault.kind is FaultKind.TEST for fault in failing)
    if target and is_testable and not _is_about_tests(target, failing, workspace.target.settings.commands):
        proven = _reproduced(arguments, context, findings.notes)
        if proven or not failing:
            findings.notes += _listed(
                "Failed from the start, and not part of the target", [fault.name for fault in failing]
            )
            findings.begin([proven or _unproven(arguments)])
            return findings
        errors.notes += findings.notes
    if target:
        errors.notes.append(
            "Tests were failing, so they were the errors, and the target only chose their order."
        )
    errors.begin(selections)
    return errors


def _listed(heading: str, names: list[str]) -> list[str]:
    more = [f"And {len(names) - _LISTED} more."] if names[_LISTED:] else []
    return [*(f"{heading}: {redacted_line(name, 200)}" for name in names[:_LISTED]), *more]


def _report(
    blank: RatchetReport, ratchet: Ratchet, fixer: Fixer, comparison: FullComparison, unread: list[str]
) -> RatchetReport:
    before, remaining, untested = (
        int(ratchet.baseline),
        [*fixer.remaining, *comparison.unmended],
        fixer.untested,
    )
    kept = f"Kept {len(ratchet.kept)} of {count(len(ratchet.log) - 1, 'attempt')}"
    kept += f", {len(untested)} of them untested" if untested else ""
    declined = [a.outcome.why for a in ratchet.log if a.outcome.status is AttemptStatus.NO_CHANGE]
    headline = [
        f"Errors: {before} before, {len(remaining)} after. {kept}."
        if before
        else "There are no errors to fix.",
        f"The model had no edit to offer: {declined[0]}" if remaining and declined else "",
        f"{count(len(unread), 'test command')} could not be run." if unread else "",
        "The full comparison could not be made." if comparison.is_missing else "",
    ]
    summary: Summary = {"untested": len(untested), "errors_before": before, "errors_after": len(remaining)}
    if unread:
        summary["not_searched"] = redacted_line(" ".join(unread), 2000)
    return replace(
        blank,
        succeeded=not remaining,
        unverified=comparison.is_missing or bool(unread),
        headline=" ".join(filter(None, headline)),
        summary=summary | comparison.summary,
        notes=[
            *comparison.notes,
            *unread,
            *_listed("Untested (the tests still pass, but none shows that it is fixed)", untested),
            *_listed("Not fixed", remaining),
            *fixer.notes,
        ],
    )


def run(arguments: FixArguments, context: CommandContext) -> CommandResult:
    workspace = context.require_workspace()
    ratchet, unread = Ratchet(context, Direction.LOWER, arguments.limit), list[str]()
    if guard := arguments.script("guard"):
        ratchet.guard = command_guard(workspace, guard)
    report = RatchetReport(
        command="fix",
        task=arguments.text("target") or "errors",
        scope=arguments.scope,
        succeeded=False,
        headline="Nothing was tried.",
        metric="Errors",
        summary={"untested": 0},
    )
    with ratchet.running():
        _ = workspace.executor  # a missing sandbox comes before any other complaint
        say("Looking for errors")
        fixer = _begin(arguments, context, ratchet, unread)
        with ratchet.running():
            fixer.work()
        comparison = FullComparison(workspace, ratchet, fixer)
        with ratchet.running():
            comparison.settle()
        report = _report(report, ratchet, fixer, comparison, unread)
    return build_result(ratchet, report)
