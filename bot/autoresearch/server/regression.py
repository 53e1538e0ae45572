"""Regression in the App: run in its sandbox, or taken from the repository's own workflow."""

import time
from contextlib import suppress

from pydantic import ValidationError

from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults
from autoresearch.domain.stability import RULES_VERSION
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api, ForbiddenError
from autoresearch.github.pulls import Pull
from autoresearch.github.uploads import UploadState, regression_file
from autoresearch.github.workflows import REGRESSION_JOB
from autoresearch.model.store import AnswerCache
from autoresearch.regression.run import NO_CODE, command_name
from autoresearch.repo.target import ReviewTarget
from autoresearch.server.verdict_file import read_verdict_file
from autoresearch.values import digest
from autoresearch.workspace.plan import is_configured


def _untested(target: ReviewTarget, why: str) -> TestResults:
    advisory = not is_configured(target.settings.regression)
    checks = (Check(command_name(script), Level.NOT_RUN, why) for script in target.settings.ship.commands)
    return TestResults(
        gate=GateResult(Result.SKIPPED if advisory else Result.INCOMPLETE, why), checks=tuple(checks)
    )


def _key(target: ReviewTarget) -> str:
    about = target.settings.model_dump(mode="json", include={"gates", "regression", "ship"})
    return digest("tested", RULES_VERSION, target.change.base, target.change.head, about)


def _nothing_to_test(target: ReviewTarget) -> bool:
    return target.settings_only or not target.change.files


def known_results(target: ReviewTarget, store: AnswerCache | None, *, unapproved: bool) -> TestResults | None:
    """For a repository whose code may run here. None if the tests are to be run."""
    if unapproved and not _nothing_to_test(target):
        return _untested(target, "A fork's code runs once a maintainer comments `/autoresearch regression`.")
    with suppress(ValidationError):
        return TestResults.model_validate_json(store.get(_key(target)) or "") if store else None
    return None


def keep_results(target: ReviewTarget, store: AnswerCache, tests: TestResults) -> None:
    if tests.finished:
        store.put(_key(target), tests.model_dump_json())


def uploaded_results(
    api: Api, pull: Pull, target: ReviewTarget, patience: float, *, overdue: bool
) -> TestResults:
    """From the repository's own workflow. It is `overdue` once we have waited for `patience` seconds."""
    settings = target.settings
    if _nothing_to_test(target):
        return TestResults(gate=NO_CODE)
    try:
        upload = regression_file(api, pull)
    except ForbiddenError:
        return _untested(target, "The App may not read workflow runs. Grant it `actions: read`.")
    if upload.state is UploadState.FOUND:
        try:
            return read_verdict_file(upload.content, target.change, settings)
        except UnavailableError as error:
            return _untested(target, str(error))
    if not (
        settings.ship.commands or ("regression" in settings.gates and is_configured(settings.regression))
    ):
        return _untested(target, "`regression.test` is not set.")
    if upload.state is UploadState.MISSING:
        return _untested(target, f"{upload.problem} Run that job again.")
    if overdue and not (upload.started_at and time.time() - upload.started_at.timestamp() < patience):
        return _untested(target, f"The verdict of the job `{REGRESSION_JOB}` is overdue. Add or re-run it.")
    return _untested(target, f"Waiting for the job `{REGRESSION_JOB}`.").but(awaited=True)
