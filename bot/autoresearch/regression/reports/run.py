"""The regression gate from reports. The project's code runs only to rerun new failures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autoresearch.domain.ci_reports import CiReports
from autoresearch.domain.results import GateResult, Result, TestResults
from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.results import REPORT, CaseOutcome
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.progress import say
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.gate import gate_result
from autoresearch.regression.reports.comparison import ReportComparison
from autoresearch.regression.reruns import Run, Sides, Suspect, blind_spot, find_regressions
from autoresearch.regression.trials import Trial
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.executors import Executors
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.suite import Suite
from autoresearch.workspace.workspace import Workspace


@dataclass(frozen=True)
class RerunCommand:
    template: str
    executors: Executors
    sandbox: bool

    def __post_init__(self) -> None:
        if REPORT not in self.template:
            raise UsageError(
                f"The command for reruns has no `{REPORT}`, so its results could not be matched.",
                f"Have it write JUnit XML there, as in `pytest --junitxml={REPORT}`.",
            )


def _passing(trial: Trial) -> Run:
    def run(tests: Sequence[str], alone: bool) -> list[str]:
        _, found = trial.run([trial.known.cases[test] for test in tests], alone)
        return [test for test in tests if test in found and found[test].outcome is CaseOutcome.PASS]

    return run


def _rerun(comparison: ReportComparison, workspace: Workspace, template: str) -> dict[str, Suspect]:
    (broken, new), target, times = comparison.to_rerun(), workspace.target, workspace.settings.reruns
    say(f"Rerunning {count(len(broken) + len(new), 'test')}")
    change, suspects = Suite(workspace.checkout, template), {test: Suspect() for test in broken}
    if broken:
        base = Suite(Checkout(workspace, "the base", target.change.base, target.base), template)
        before = Trial(base, comparison.base, TestEdits(target.base, target.base))
        after = Trial(change, comparison.base, comparison.edits, broken)
        alone = after.can_run_alone([comparison.base.cases[test] for test in broken])
        find_regressions(suspects, Sides(_passing(before), _passing(after), alone), times)
    # One regression settles the verdict.
    if new and not any(suspect.regression for suspect in suspects.values()):
        trial = Trial(change, comparison.head, TestEdits(target.head, target.head))
        added = {case.id: Suspect() for case in new}
        find_regressions(
            added, Sides(lambda tests, _: tests, _passing(trial), trial.can_run_alone(new)), times
        )
        suspects = added | suspects
    return suspects


def compare_reports(
    target: ReviewTarget, base: CiReports, head: CiReports, rerun: RerunCommand | None = None
) -> TestResults:
    """`target` has the two commits that the reports are about."""
    try:
        comparison = ReportComparison(target, base, head)
    except UnavailableError as error:
        return TestResults(gate=GateResult(Result.INCOMPLETE, redact(str(error))))
    reruns, runs, why_not = (
        dict[str, Suspect](),
        0,
        "" if rerun else "No rerun command was given (`--rerun`, or the input `rerun`).",
    )
    if rerun and any(comparison.to_rerun()):
        settings = target.settings.but(regression=target.settings.regression.but(test=rerun.template))
        with Workspace(
            replace(target, settings=settings), rerun.executors, sandbox=rerun.sandbox, limited=True
        ) as workspace:
            try:
                reruns = _rerun(comparison, workspace, rerun.template)
            except UnavailableError as error:
                why_not = redact(str(error))
            runs = workspace.runs
    report = comparison.report(reruns).but(runs=runs)
    if rerun and reruns:
        times = target.settings.regression.reruns
        report = report.but(commands={"rerun": redact(rerun.template)}, blind_spot=blind_spot(times))
    gate = gate_result(report)
    if why_not and (report.shifted(TestChange.REGRESSION) or report.turns_red):
        said = f"The new failures were not rerun. {why_not}"
        report, gate = report.but(notes=(*report.notes, said)), replace(gate, reason=f"{gate.reason} {said}")
    return TestResults(gate=gate, report=report)
