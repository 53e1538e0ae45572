"""Carries out the App's jobs."""

from dataclasses import dataclass

from autoresearch.core.jobs import Job, Sequel
from autoresearch.flows.runtime import Runtime
from autoresearch.github.api import Api


@dataclass(frozen=True)
class Host:
    api: Api
    """Its token is the installation's, narrowed to the job's repository."""
    runtime: Runtime
    runs_code: bool
    """Whether the operator lets this repository's tests run here."""
    patience: float
    """How many seconds to wait for the repository's own regression job."""


def attend(job: Job, host: Host) -> list[Sequel]:
    """Safe to repeat. Raises UnavailableError if even the failure could not be told to GitHub."""
    raise NotImplementedError


def give_up(job: Job, host: Host, why: str) -> None:
    """Tells whoever is waiting that the job will not be finished."""
    raise NotImplementedError
