"""Regression in the App: run in its sandbox, or taken from the repository's own workflow."""

import time
from contextlib import suppress

from pydantic import ValidationError

from autoresearch.domain.results import NO_TESTS_RAN, GateResult, Result, TestResults
from autoresearch.domain.stability import RULES_VERSION
from autoresearch.domain.workflow_jobs import REGRESSION_JOB
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.pulls import Pull
from autoresearch.github.uploads import Upload, UploadState, regression_file
from autoresearch.model.store import AnswerCache
from autoresearch.pull_request.ci_reports import RunUnderWayError, WorkflowReports
from autoresearch.regression.run import NO_CODE, has_tests, runs_nothing, untested
from autoresearch.repo.manifests import is_workflow
from autoresearch.repo.target import ReviewTarget
from autoresearch.server.verdict_file import read_verdict_file
from autoresearch.settings.regression import ReportSource
from autoresearch.text.redaction import redact
from autoresearch.values import digest
from autoresearch.workspace.plan import is_configured


def _untested(target: ReviewTarget, why: str) -> TestResults:
    return untested(target, GateResult(Result.INCOMPLETE if has_tests(target) else Result.SKIPPED, why))


def _no_report(target: ReviewTarget, remedy: str) -> TestResults:
    why = f"{NO_TESTS_RAN}: the App may not run this repository's code, and got no report. {remedy}"
    return untested(target, GateResult(Result.SKIPPED, why))


def _expects_report(target: ReviewTarget, upload: Upload) -> bool:
    """Whether the repository has a regression job, or settings that call for one."""
    settings, rules = target.settings, target.rules
    has_job = upload.url or any(
        "/actions/regression@" in rules.text(p) for p in rules.blobs if is_workflow(p)
    )
    wanted = is_configured(settings.regression) or (has_job and has_tests(target))
    return bool(settings.ship.commands or ("regression" in settings.gates and wanted))


def _key(target: ReviewTarget) -> str:
    about = target.settings.model_dump(mode="json", include={"gates", "regression", "ship"})
    return digest("tested", RULES_VERSION, target.change.base, target.rules.oid, target.change.head, about)


def known_results(target: ReviewTarget, store: AnswerCache | None, *, unapproved: bool) -> TestResults | None:
    """For a repository whose code may run here. None if the tests are to be run."""
    if unapproved and not runs_nothing(target):
        return _untested(target, "A fork's code runs once a maintainer comments `/autoresearch regression`.")
    with suppress(ValidationError):
        return TestResults.model_validate_json(store.get(_key(target)) or "") if store else None
    return None


def keep_results(target: ReviewTarget, store: AnswerCache, tests: TestResults) -> None:
    if tests.finished:
        store.put(_key(target), tests.model_dump_json())


def workflow_results(
    api: Api, pull: Pull, target: ReviewTarget, source: ReportSource, *, overdue: bool
) -> TestResults:
    """From the JUnit reports of a workflow that has no step of ours."""
    if runs_nothing(target) or target.settings_only:
        return TestResults(gate=NO_CODE)
    try:
        results = WorkflowReports(api, pull, target, source).compare()
    except GitHubError:
        raise  # so that the job is tried again
    except UnavailableError as error:
        awaited = isinstance(error, RunUnderWayError) and not overdue
        why = f"Waiting for the tests. {error.problem}" if awaited else str(error)
        results = TestResults(gate=GateResult(Result.INCOMPLETE, redact(why)), awaited=awaited)
    unrun = GateResult(
        Result.INCOMPLETE, "With `regression.reports` the App runs no commands. Run it in your CI."
    )
    return results.but(checks=untested(target, unrun).checks)


def uploaded_results(
    api: Api, pull: Pull, target: ReviewTarget, patience: float, *, overdue: bool
) -> TestResults:
    """From the repository's own workflow. It is `overdue` once we have waited for `patience` seconds."""
    if runs_nothing(target):
        return TestResults(gate=NO_CODE)
    try:
        upload = regression_file(api, pull)
    except ForbiddenError:
        problem = "The App may not read workflow runs. Grant it `actions: read`."
        expected = _expects_report(target, Upload(UploadState.PENDING))
        return _untested(target, problem) if expected else _no_report(target, problem)
    if upload.state is UploadState.FOUND:
        try:
            return read_verdict_file(upload.content, target)
        except UnavailableError as error:
            return _untested(target, str(error))
    if not _expects_report(target, upload):
        return _no_report(target, f"Add the job `{REGRESSION_JOB}` to a workflow.")
    if upload.state is UploadState.MISSING:
        return _untested(target, f"{upload.problem} Run that job again.")
    if overdue and not (upload.started_at and time.time() - upload.started_at.timestamp() < patience):
        return _untested(target, f"The verdict of the job `{REGRESSION_JOB}` is overdue. Add or re-run it.")
    return _untested(target, f"Waiting for the job `{REGRESSION_JOB}`.").but(awaited=True)
