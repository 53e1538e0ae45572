"""Runs a workflow's jobs again."""

from typing import Any

from autoresearch.domain.workflow_jobs import REGRESSION_JOB, SHIP_JOB
from autoresearch.github.api import Api
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.pulls import Pull
from autoresearch.github.workflows import job_in, runs_of

_POLL_SECONDS = 10
_POLLS = 30


def rerun_ship(api: Api, pull: Pull, *, in_turns: bool = False) -> None:
    """Sees to it that the ship job reads what is on the pull request now.

    Where jobs write `in_turns`, a ship job that is in progress is waiting for this one, and has read nothing.
    """
    has_read = ("completed",) if in_turns else ("in_progress", "completed")
    try:
        for _ in range(_POLLS):
            if _ship_will_run(api, pull, has_read):
                return
            api.wait(_POLL_SECONDS)
    except ForbiddenError as error:
        # GitHub also answers 403 for a run that is over a month old.
        remedy = (
            "Give the workflow `actions: write`." if "not accessible" in error.problem else "Push a commit."
        )
        raise ForbiddenError(
            f"The job `{SHIP_JOB}` could not be re-run. {error.problem}", remedy, 403
        ) from error
    raise GitHubError(
        f"Ship was not re-run: its workflow was still running after {_POLLS * _POLL_SECONDS // 60} minutes.",
        f"When it ends, re-run the job `{SHIP_JOB}`.",
        409,
    )


def rerun_regression(api: Api, pull: Pull) -> None:
    """GitHub runs ship again after it."""
    for run in runs_of(api, pull, "pull_request"):
        if job := job_in(api, pull, run, REGRESSION_JOB):
            if run["status"] != "completed" or not _rerun(api, pull, run, job):
                raise GitHubError("The workflow is still running.", "Ask again when it has ended.", 409)
            return
    raise GitHubError(
        f"No workflow run for {pull.head[:7]} has a job `{REGRESSION_JOB}`.",
        "Add it, and push a commit.",
        404,
    )


def _ship_will_run(api: Api, pull: Pull, has_read: tuple[str, ...]) -> bool:
    """False while it has read the old state and cannot be started again."""
    under_way = set()
    for run in runs_of(api, pull, "pull_request"):
        if job := job_in(api, pull, run, SHIP_JOB):
            if run["workflow_id"] in under_way or job["status"] not in has_read:
                return True
            return run["status"] == "completed" and _rerun(api, pull, run, job)
        if run["status"] != "completed":
            under_way.add(run["workflow_id"])
    if under_way:
        return True
    raise GitHubError(
        f"No workflow run for {pull.head[:7]} has a job `{SHIP_JOB}`.",
        "Approve the run if it awaits approval, resolve any merge conflict, or push a commit.",
        404,
    )


def _rerun(api: Api, pull: Pull, run: Any, job: Any) -> bool:
    def restarted() -> bool:
        return bool(
            api.get(f"{pull.address.root}/actions/runs/{run['id']}")["run_attempt"] > run["run_attempt"]
        )

    try:
        api.write("POST", f"{pull.address.root}/actions/jobs/{job['id']}/rerun", landed=restarted)
    except GitHubError:
        # Someone else may have been quicker, though perhaps with another job: look again.
        if not restarted():
            raise
        return False
    return True
