"""Runs the repository's own code, where that is safe: its tests, and ship's commands."""

from dataclasses import replace
from pathlib import Path

from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults
from autoresearch.errors import UnavailableError
from autoresearch.regression.gate import gate_result, measure_stability
from autoresearch.regression.new_commands import new_commands, try_new_commands
from autoresearch.regression.not_run import unrun_suites
from autoresearch.regression.sources import TestSources
from autoresearch.regression.stored_baseline import StoredBaseline
from autoresearch.repo.merging import as_merged, fetch_tags
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.executors import Executors
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import TestPlan, detected_suites, is_configured
from autoresearch.workspace.scripts import command_name
from autoresearch.workspace.workspace import Workspace

NO_CODE = GateResult(Result.SKIPPED, "No code has changed.")
_COMMANDS_WORK = "The commands in the new settings were tried once, and work."
_MERGE_THEM = "They apply once merged, so merge them first, in a change to the settings alone."


def _changes_code(target: ReviewTarget) -> bool:
    """A file that is left out of the review can still break a test."""
    left_out = target.head.left_out and target.base.oid != target.head.oid
    return bool(target.change.files or left_out) and not target.settings_only


def has_tests(target: ReviewTarget) -> bool:
    """Whether the regression gate has anything to run or to name."""
    settings = target.settings
    if is_configured(settings.regression):
        return True
    if any(detected_suites(settings, tree, target.change.by_path) for tree in (target.base, target.head)):
        return True
    sources = TestSources(target.head)
    return bool(unrun_suites(target, TestPlan(settings.regression, ()), sources, sources.silent_in([])))


def runs_nothing(target: ReviewTarget) -> bool:
    """In a merge queue the entries before this one are tested too."""
    queued = target.base_branch and target.base_branch.queued
    return not (queued or _changes_code(target) or new_commands(target))


def _measure(workspace: Workspace, cache: Path | None, stored: StoredBaseline | None) -> TestResults:
    if not has_tests(workspace.target):
        why = "No tests were found. To name some, set `regression.test`."
        return TestResults(gate=GateResult(Result.SKIPPED, why))
    _ = workspace.plan, workspace.head_plan, workspace.executor
    # The base's commit does not say what untracked files lay beside it.
    baselines = cache / "baselines" if cache and not workspace.target.base.left_out else None
    report = measure_stability(workspace, baselines, stored, new_tests=True)
    return TestResults(gate=gate_result(report), report=report)


def untested(target: ReviewTarget, gate: GateResult, *, ship_commands: bool = True) -> TestResults:
    scripts = target.settings.ship.commands if ship_commands else ()
    return TestResults(
        gate=gate, checks=tuple(Check(command_name(s), Level.NOT_RUN, gate.reason) for s in scripts)
    )


def _check(workspace: Workspace, script: str) -> Check:
    try:
        _ = workspace.plan, workspace.executor
        done = workspace.checkout.run(script)
    except UnavailableError as error:
        return Check(command_name(script), Level.NOT_RUN, str(error))
    if done.ok:
        return Check(command_name(script), Level.OK)
    last_line = clip(redact(done.last_words.rpartition("\n")[2]), 200)
    return Check(command_name(script), Level.BLOCKER, f"It {done.how}. {last_line}")


def run_project_code(
    target: ReviewTarget,
    executors: Executors,
    cache: Path | None,
    *,
    tests: bool,
    ship_commands: bool,
    sandbox: bool,
    stored: StoredBaseline | None = None,
) -> TestResults:
    scripts = target.settings.ship.commands if ship_commands else ()
    results, checks = TestResults(gate=NO_CODE), tuple[Check, ...]()
    if runs_nothing(target) or not (tests or scripts):
        return results
    try:
        if scripts or has_tests(target) or new_commands(target):
            target = as_merged(target)
            fetch_tags(target)
        if _changes_code(target):
            with Workspace(target, executors, sandbox=sandbox, limited=True) as workspace:
                checks = tuple(_check(workspace, script) for script in scripts)
            with Workspace(target, executors, sandbox=sandbox, limited=True) as workspace:
                results = _measure(workspace, cache, stored) if tests else results
        if tests and results.gate.result is not Result.FAIL and new_commands(target):
            problem = try_new_commands(target, executors, sandbox)
            if problem or results.gate is NO_CODE:
                tried = GateResult(Result.FAIL if problem else Result.PASS, problem or _COMMANDS_WORK)
                results = results.but(gate=tried)
            elif results.gate.result is Result.INCOMPLETE:
                reason = f"{results.gate.reason} {_COMMANDS_WORK} {_MERGE_THEM}"
                results = results.but(gate=replace(results.gate, reason=reason))
    except UnavailableError as error:
        gate = GateResult(Result.INCOMPLETE, redact(f"The tests were not run. {error}"))
        results = untested(target, gate, ship_commands=bool(scripts) and _changes_code(target))
    return results.but(checks=checks or results.checks)
