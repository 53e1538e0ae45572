"""Finds a pull request's workflow runs and their jobs."""

from collections.abc import Iterator
from typing import Any

from autoresearch.domain.workflow_jobs import REGRESSION_JOB
from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull, PullAddress, pull_from


def _open_pulls(api: Api, repository: str, **filters: str) -> Iterator[Any]:
    """Oldest first, so that one opened meanwhile does not shift the pages."""
    yield from api.each(f"/repos/{repository}/pulls", state="open", direction="asc", **filters)


def pulls_at(api: Api, repository: str, head: str) -> list[int]:
    """The open pull requests with that head. Events leave out those from forks, so all are listed."""
    return [pull["number"] for pull in _open_pulls(api, repository) if pull["head"]["sha"] == head]


def pulls_into(api: Api, repository: str, branch: str) -> list[Pull]:
    pulls = _open_pulls(api, repository, base=branch)
    return [pull_from(PullAddress(repository, pull["number"]), pull) for pull in pulls]


def runs_of(api: Api, pull: Pull, event: str) -> list[Any]:
    """Newest first, of every workflow."""
    runs = api.each(f"{pull.address.root}/actions/runs", "workflow_runs", head_sha=pull.head, event=event)
    return sorted(runs, key=lambda run: run["id"], reverse=True)


def job_in(api: Api, pull: Pull, run: Any, name: str) -> Any:
    """GitHub lists a job only once those that it needs have ended."""
    jobs = api.each(f"{pull.address.root}/actions/runs/{run['id']}/jobs", "jobs")
    return next((job for job in jobs if job["name"] == name), None)


def has_regression_job(api: Api, repository: str, run: int) -> bool:
    jobs = api.each(f"/repos/{repository}/actions/runs/{run}/jobs", "jobs")
    return any(job["name"] == REGRESSION_JOB for job in jobs)


def has_artifacts(api: Api, repository: str, run: int) -> bool:
    return bool(api.get(f"/repos/{repository}/actions/runs/{run}/artifacts", per_page=1)["total_count"])
