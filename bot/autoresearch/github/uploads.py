"""Reads the regression job's verdict: from its artifact, or else from its log."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any

from autoresearch.domain.workflow_jobs import REGRESSION_JOB
from autoresearch.github.api import Api
from autoresearch.github.artifacts import UnreadableArtifactError, artifacts_of, read_artifact
from autoresearch.github.errors import GitHubError
from autoresearch.github.pulls import Pull
from autoresearch.github.workflows import job_in, runs_of
from autoresearch.text.packing import unpack

_ARTIFACT = "autoresearch-regression"
_VERDICT_FILE = "review.json"
_MOST_BYTES = 16 * 2**20
_MOST_LOG_BYTES = 64 * 2**20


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
    started_at: datetime | None = field(default=None, compare=False)
    """When the run that is still to give one began."""


def regression_file(api: Api, pull: Pull) -> Upload:
    """What the newest run of the regression job for this head has uploaded."""
    under_way: dict[int, Any] = {}
    for run in runs_of(api, pull, "merge_group" if pull.queued else "pull_request"):
        job, artifact = job_in(api, pull, run, REGRESSION_JOB), _artifact(api, pull, run)
        if job or artifact:
            newer = under_way.get(run["workflow_id"])
            return _pending(newer) if newer else _upload_of(api, pull, run, job, artifact)
        if run["status"] != "completed":
            under_way.setdefault(run["workflow_id"], run)
    return Upload(UploadState.PENDING)


def _pending(run: Any) -> Upload:
    started_at = datetime.fromisoformat(run.get("run_started_at") or run["created_at"])
    return Upload(UploadState.PENDING, run["html_url"], started_at=started_at)


def _artifact(api: Api, pull: Pull, run: Any) -> Any:
    return next(iter(artifacts_of(api, pull.address.root, run, name=_ARTIFACT)), None)


def _logged(api: Api, pull: Pull, job: Any) -> bytes | None:
    """A full quota stops an upload, and Enterprise Server's template has none."""
    if not job or job["conclusion"] not in ("success", "failure"):
        return None
    try:
        log = api.download(f"{pull.address.root}/actions/jobs/{job['id']}/logs", _MOST_LOG_BYTES)
    except GitHubError as error:
        # It has expired, or was deleted.
        if error.status in (404, 410):
            return None
        raise
    return unpack((log or b"").decode(errors="replace"), _MOST_BYTES)


def _is_from_earlier_attempt(run: Any, job: Any, artifact: Any) -> bool:
    return bool(job and run["run_attempt"] > 1 and (artifact["created_at"] or "") < (job["started_at"] or ""))


def _upload_of(api: Api, pull: Pull, run: Any, job: Any, artifact: Any) -> Upload:
    url = run["html_url"]
    lacking = not artifact or artifact["expired"] or _is_from_earlier_attempt(run, job, artifact)
    if lacking and (logged := _logged(api, pull, job)):
        return Upload(UploadState.FOUND, url, logged)
    # While the job runs again, the artifact is that of the attempt before.
    repeating = job and job["status"] != "completed" and run["run_attempt"] > 1
    if not artifact or repeating:
        if run["status"] != "completed":
            return _pending(run)
        problem = f"The job `{REGRESSION_JOB}` ended without a verdict."
        return Upload(UploadState.MISSING, url, problem=problem)
    if artifact["expired"]:
        return Upload(UploadState.MISSING, url, problem=f"The artifact `{_ARTIFACT}` has expired.")
    with suppress(UnreadableArtifactError, KeyError):
        files = read_artifact(api, pull.address.root, artifact, _VERDICT_FILE.__eq__, _MOST_BYTES)
        return Upload(UploadState.FOUND, url, files[_VERDICT_FILE])
    problem = f"The artifact `{_ARTIFACT}` holds no readable {_VERDICT_FILE} within {_MOST_BYTES >> 20} MiB."
    return Upload(UploadState.MISSING, url, problem=problem)
