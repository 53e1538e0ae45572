"""Reads what the regression job has uploaded."""

import io
import zipfile
import zlib
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import Any

from autoresearch.github.api import Api
from autoresearch.github.pulls import Pull
from autoresearch.github.workflows import REGRESSION_JOB, job_in, runs_of

_ARTIFACT = "autoresearch-regression"
_VERDICT_FILE = "review.json"
_MOST_BYTES = 16 * 2**20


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
    artifacts = api.each(
        f"{pull.address.root}/actions/runs/{run['id']}/artifacts", "artifacts", name=_ARTIFACT
    )
    return max(artifacts, key=lambda artifact: artifact["id"], default=None)


def _upload_of(api: Api, pull: Pull, run: Any, job: Any, artifact: Any) -> Upload:
    url = run["html_url"]
    # While the job runs again, the artifact is that of the attempt before.
    repeating = job and job["status"] != "completed" and run["run_attempt"] > 1
    if not artifact or repeating:
        if run["status"] != "completed":
            return _pending(run)
        problem = f"The job `{REGRESSION_JOB}` ended without a verdict."
        return Upload(UploadState.MISSING, url, problem=problem)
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
