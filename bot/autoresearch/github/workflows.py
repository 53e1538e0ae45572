"""A pull request's workflow runs: running ship again, and reading what the regression job uploaded."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from autoresearch.github.api import Api, ForbiddenError, GitHubError
from autoresearch.github.pulls import Pull

_SHIP_JOB = "autoresearch / ship"
_REGRESSION_JOB = "autoresearch / regression"
_ARTIFACT = "autoresearch-regression"
_VERDICT_FILE = "review.json"
_MOST_BYTES = 16 * 2**20
_POLL_SECONDS = 10
_POLLS = 30


class UploadState(Enum):
    FOUND = auto()
    PENDING = auto()
    """No run has one yet."""
    MISSING = auto()
    """The run ended without one that can be read."""


@dataclass(frozen=True)
class Upload:
    state: UploadState
    url: str = ""
    """The workflow run's page, if there is a run."""
    content: bytes = b""
    """Untrusted: the pull request's own code could have written it."""
    problem: str = ""
    """A sentence on why it is missing."""


def pulls_at(api: Api, repository: str, head: str) -> list[int]:
    """The open pull requests with that head. Events leave out those from forks, so all are listed."""
    # Oldest first, so that one opened meanwhile does not shift the pages.
    pulls = api.each(f"/repos/{repository}/pulls", state="open", direction="asc")
    return [pull["number"] for pull in pulls if pull["head"]["sha"] == head]


def rerun_ship(api: Api, pull: Pull) -> None:
    """Sees to it that the ship job reads what is on the pull request now."""
    try:
        for _ in range(_POLLS):
            if _ship_will_run(api, pull):
                return
            api.wait(_POLL_SECONDS)
    except ForbiddenError as error:
        # GitHub also answers 403 for a run that is over a month old.
        remedy = (
            "Give the workflow `actions: write`." if "not accessible" in error.problem else "Push a commit."
        )
        raise ForbiddenError(
            f"The job `{_SHIP_JOB}` could not be re-run. {error.problem}", remedy, 403
        ) from error
    raise GitHubError(
        f"Ship was not re-run: its workflow was still going after {_POLLS * _POLL_SECONDS // 60} minutes.",
        f"When it ends, re-run the job `{_SHIP_JOB}`.",
        409,
    )


def regression_file(api: Api, pull: Pull) -> Upload:
    """What the newest run of the regression job for this head has uploaded."""
    under_way: dict[int, str] = {}
    for run in _runs(api, pull, "merge_group" if pull.queued else "pull_request"):
        job, artifact = _job(api, pull, run, _REGRESSION_JOB), _artifact(api, pull, run)
        if (job or artifact) and run["workflow_id"] in under_way:
            return Upload(UploadState.PENDING, under_way[run["workflow_id"]])
        if job or artifact:
            return _upload_of(api, pull, run, job, artifact)
        if run["status"] != "completed":
            under_way.setdefault(run["workflow_id"], run["html_url"])
    return Upload(UploadState.PENDING)


def _runs(api: Api, pull: Pull, event: str) -> list[Any]:
    """Newest first, of every workflow."""
    runs = api.each(f"{pull.address.root}/actions/runs", "workflow_runs", head_sha=pull.head, event=event)
    return sorted(runs, key=lambda run: run["id"], reverse=True)


def _job(api: Api, pull: Pull, run: Any, name: str) -> Any:
    """GitHub lists a job only once those that it needs have ended."""
    jobs = api.each(f"{pull.address.root}/actions/runs/{run['id']}/jobs", "jobs")
    return next((job for job in jobs if job["name"] == name), None)


def _ship_will_run(api: Api, pull: Pull) -> bool:
    """False while it has read the old state and cannot be started again."""
    under_way = set()
    for run in _runs(api, pull, "pull_request"):
        if job := _job(api, pull, run, _SHIP_JOB):
            if run["workflow_id"] in under_way or job["status"] not in ("in_progress", "completed"):
                return True
            return run["status"] == "completed" and _rerun(api, pull, run, job)
        if run["status"] != "completed":
            under_way.add(run["workflow_id"])
    if under_way:
        return True
    raise GitHubError(
        f"No workflow run for {pull.head[:7]} has a job `{_SHIP_JOB}`.",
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


def _artifact(api: Api, pull: Pull, run: Any) -> Any:
    artifacts = api.each(
        f"{pull.address.root}/actions/runs/{run['id']}/artifacts", "artifacts", name=_ARTIFACT
    )
    return max(artifacts, key=lambda artifact: artifact["id"], default=None)


def _upload_of(api: Api, pull: Pull, run: Any, job: Any, artifact: Any) -> Upload:
    url = run["html_url"]
    # While the job runs again, the artifact is that of the attempt before.
    repeating = job and job["status"] != "completed" and run["run_attempt"] > 1
    if artifact and not repeating:
        return _fetch(api, pull, artifact, url)
    if run["status"] != "completed":
        return Upload(UploadState.PENDING, url)
    return Upload(UploadState.MISSING, url, problem=f"The job `{_REGRESSION_JOB}` ended without a verdict.")


def _fetch(api: Api, pull: Pull, artifact: Any, url: str) -> Upload:
    if artifact["expired"]:
        return Upload(UploadState.MISSING, url, problem=f"The artifact `{_ARTIFACT}` has expired.")
    archive = api.download(f"{pull.address.root}/actions/artifacts/{artifact['id']}/zip", _MOST_BYTES)
    content = _unzipped(archive) if archive else None
    if content is None:
        problem = (
            f"The artifact `{_ARTIFACT}` holds no readable {_VERDICT_FILE} within {_MOST_BYTES >> 20} MiB."
        )
        return Upload(UploadState.MISSING, url, problem=problem)
    return Upload(UploadState.FOUND, url, content)


def _unzipped(archive: bytes) -> bytes | None:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            member = files.getinfo(_VERDICT_FILE)
            # With the other methods, zipfile expands a whole block however little is asked for.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                return None
            with files.open(member) as file:
                content = file.read(_MOST_BYTES + 1)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, OverflowError, RuntimeError, ValueError):
        return None
    return content if len(content) <= _MOST_BYTES else None
