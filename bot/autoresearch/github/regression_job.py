"""The regression job of a repository's workflow."""

from autoresearch.github.api import Api, GitHubError
from autoresearch.github.pulls import Pull
from autoresearch.github.workflows import _REGRESSION_JOB as REGRESSION_JOB
from autoresearch.github.workflows import _SHIP_JOB as SHIP_JOB
from autoresearch.github.workflows import _job, _rerun, _runs

__all__ = ["REGRESSION_JOB", "SHIP_JOB", "has_regression_job", "rerun_regression"]


def has_regression_job(api: Api, repository: str, run: int) -> bool:
    jobs = api.each(f"/repos/{repository}/actions/runs/{run}/jobs", "jobs")
    return any(job["name"] == REGRESSION_JOB for job in jobs)


def rerun_regression(api: Api, pull: Pull) -> None:
    """GitHub runs ship again after it."""
    for run in _runs(api, pull, "pull_request"):
        if job := _job(api, pull, run, REGRESSION_JOB):
            if run["status"] != "completed" or not _rerun(api, pull, run, job):
                raise GitHubError("The workflow is still running.", "Ask again when it has ended.", 409)
            return
    raise GitHubError(
        f"No workflow run for {pull.head[:7]} has a job `{REGRESSION_JOB}`.",
        "Add it, and push a commit.",
        404,
    )
