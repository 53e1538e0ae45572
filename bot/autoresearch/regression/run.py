"""Runs the repository's own code, where that is safe: its tests, and ship's commands."""

from dataclasses import replace
from pathlib import Path

from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults
from autoresearch.errors import UnavailableError
from autoresearch.regression.gate import gate_result, measure_stability
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.executors import Executors
from autoresearch.text.plaintext import clipped
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import is_configured
from autoresearch.workspace.workspace import Workspace

NO_CODE = GateResult(Result.SKIPPED, "No code has changed.")


def _changes_code(target: ReviewTarget) -> bool:
    """A file that is left out of the review can still break a test."""
    left_out = target.head.left_out and target.base.oid != target.head.oid
    return bool(target.change.files or left_out) and not target.settings_only


def command_name(script: str) -> str:
    return f"`{clipped(redact(script), 60)}`"


def _measure(workspace: Workspace, cache: Path | None, on_pull_request: bool) -> TestResults:
    configured = is_configured(workspace.target.settings.regression)
    advisory = on_pull_request and not configured
    try:
        if not (workspace.plan.tests or configured):
            why = "No tests were found on the base. To name some, set `regression.test`."
            return TestResults(gate=GateResult(Result.SKIPPED, why))
        _ = workspace.executor
    except UnavailableError as error:
        return TestResults(gate=GateResult(Result.INCOMPLETE, f"The tests were not run. {error}", advisory))
    # The base's commit does not say what untracked files lay beside it.
    report = measure_stability(
        workspace, cache / "baselines" if cache and not workspace.target.base.left_out else None
    )
    result = gate_result(report)
    if advisory and result.result is not Result.PASS:
        result = replace(result, reason=f"{result.reason} This will block once `regression.test` is set.")
    return TestResults(gate=replace(result, advisory=advisory), report=report)


def _check(workspace: Workspace, script: str) -> Check:
    try:
        _ = workspace.plan, workspace.executor
        done = workspace.checkout.run(script)
    except UnavailableError as error:
        return Check(command_name(script), Level.NOT_RUN, str(error))
    if done.ok:
        return Check(command_name(script), Level.OK)
    last_line = clipped(redact(done.last_words.rpartition("\n")[2]), 200)
    return Check(command_name(script), Level.BLOCKER, f"It {done.how}. {last_line}")


def run_project_code(
    target: ReviewTarget,
    executors: Executors,
    cache: Path | None,
    *,
    tests: bool,
    ship_commands: bool,
    sandbox: bool,
    on_pull_request: bool,
) -> TestResults:
    if not _changes_code(target):
        return TestResults(gate=NO_CODE)
    with Workspace(target, executors, sandbox=sandbox, limited=True) as workspace:
        checks = tuple(_check(workspace, script) for script in target.settings.ship.commands if ship_commands)
    with Workspace(target, executors, sandbox=sandbox, limited=True) as workspace:
        results = _measure(workspace, cache, on_pull_request) if tests else TestResults(gate=NO_CODE)
    return results.but(checks=checks)
