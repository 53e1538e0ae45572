"""One job at a time writes to a pull request, where the host cannot queue jobs in a concurrency group.

Without `queue: max`, a group cancels its waiting job when another arrives, which would lose a slash command
or the required check. So there is no group: every job starts, and waits for those that started before it.
"""

from typing import Any

from autoresearch.domain.workflow_jobs import SHIP_JOB
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.progress import say

_WRITERS = ("review", "record", SHIP_JOB)
# A run can go from one to another between two listings, and its job writes on meanwhile.
_STATUSES = ("in_progress", "queued", "waiting", "pending", "in_progress")
_POLL_SECONDS = 10
_POLLS = 270
# GitHub can take a moment to show that a job has started.
_POLLS_TO_APPEAR = 6


def _writing(api: Api, root: str, own_run: Any) -> list[Any]:
    """In the order in which they started. The runs for one pull request have the same `run-name`."""
    runs = {own_run["id"]} | {
        run["id"]
        for status in _STATUSES
        for run in api.each(f"{root}/actions/runs", "workflow_runs", status=status)
        if run["display_title"] == own_run["display_title"]
    }
    jobs = (job for run in runs for job in api.each(f"{root}/actions/runs/{run}/jobs", "jobs"))
    writing = (job for job in jobs if job["name"] in _WRITERS and job["status"] == "in_progress")
    return sorted(writing, key=lambda job: (job["started_at"], job["id"]))


def wait_for_turn(api: Api, repository: str, run_id: str) -> None:
    root = f"/repos/{repository}"
    own_run = api.get(f"{root}/actions/runs/{run_id}")
    for poll in range(_POLLS):
        runs = [job["run_id"] for job in _writing(api, root, own_run)]
        if runs[:1] == [own_run["id"]]:
            return
        if own_run["id"] not in runs and poll >= _POLLS_TO_APPEAR:
            raise UsageError(
                "This job cannot find itself among the workflow's jobs, so it cannot wait for its turn to "
                "write to the pull request.",
                "Restore the job name that `autoresearch init` wrote.",
            )
        if not poll:
            say("Waiting for an earlier job on this pull request")
        api.wait(_POLL_SECONDS)
    raise UnavailableError(
        f"An earlier job on this pull request was still running after {_POLLS * _POLL_SECONDS // 60} "
        "minutes.",
        "Run this one again when it has ended.",
    )
