"""The regression job, when it is to compare the reports of the repository's own tests."""

import posixpath
import re
from collections.abc import Mapping

from pydantic import ValidationError

from autoresearch.action.runner import Runner
from autoresearch.domain.results import GateResult, Result, TestResults
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull
from autoresearch.progress import say
from autoresearch.pull_request.ci_reports import OwnRun, RunUnderWayError, WorkflowReports
from autoresearch.regression.reports.run import RerunCommand
from autoresearch.regression.run import run_project_code, runs_nothing
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.regression import ReportSource
from autoresearch.text.redaction import redact

_POLL_SECONDS = 20
# One event starts both workflows, so the other one is listed soon or never.
_START_SECONDS = 180
_INPUTS = {"artifacts": "reports", "paths": "report-paths", "workflow": "workflow", "jobs": "jobs"}


def _input(env: Mapping[str, str], name: str) -> str:
    return env.get(f"AUTORESEARCH_{name.upper().replace('-', '_')}", "").strip()


def _own_workflow(env: Mapping[str, str]) -> str:
    return posixpath.basename(env.get("GITHUB_WORKFLOW_REF", "").partition("@")[0])


def _source(env: Mapping[str, str], configured: ReportSource | None) -> ReportSource | None:
    """The inputs override the settings."""
    given = {key: _input(env, name) for key, name in _INPUTS.items() if _input(env, name)}
    if not (given or configured or _input(env, "rerun")):
        return None
    usual = configured.model_dump() if configured else {"workflow": _own_workflow(env)}
    try:
        return ReportSource.model_validate(usual | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(
            f"The input `{_INPUTS[str(first['loc'][0])]}` is missing or wrong: {first['msg']}.",
            "Set `reports` to the names of the artifacts that hold JUnit XML, such as `junit-*`.",
        ) from error


def _patience(env: Mapping[str, str]) -> int:
    """In seconds."""
    if not re.fullmatch(r"[0-9]{1,3}", minutes := _input(env, "wait-minutes") or "0"):
        raise UsageError(
            "The input `wait-minutes` is not a number of minutes.", "Set it to a number from 0 to 999."
        )
    return 60 * int(minutes)


def _compare(api: Api, reports: WorkflowReports, rerun: RerunCommand | None, patience: int) -> TestResults:
    waited = 0
    while True:
        try:
            return reports.compare(rerun)
        except UnavailableError as error:
            waited += _POLL_SECONDS
            may_come = isinstance(error, RunUnderWayError) and (error.has_started or waited <= _START_SECONDS)
            if not may_come or waited > patience:
                return TestResults(gate=GateResult(Result.INCOMPLETE, redact(str(error))))
            say(f"Waiting. {error.problem}")
            api.wait(_POLL_SECONDS)


def from_reports(
    runner: Runner, api: Api, pull: Pull, target: ReviewTarget, executors: Executors, sandbox: bool
) -> TestResults | None:
    """None if the job is to go on as it does without reports."""
    env, source = runner.env, _source(runner.env, target.settings.regression.reports)
    if (
        not source
        or runs_nothing(target)
        or target.settings_only
        or "regression" not in target.settings.gates
    ):
        return None
    rerun = RerunCommand(_input(env, "rerun"), executors, sandbox) if _input(env, "rerun") else None
    is_own = posixpath.basename(source.workflow) == _own_workflow(env)
    own = OwnRun(int(env["GITHUB_RUN_ID"]), env["GITHUB_SHA"]) if is_own else None
    results = _compare(api, WorkflowReports(api, pull, target, source, own), rerun, _patience(env))
    commands = run_project_code(target, executors, None, tests=False, ship_commands=True, sandbox=sandbox)
    return results.but(checks=commands.checks)
