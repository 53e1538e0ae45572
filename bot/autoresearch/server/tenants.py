"""A tenant is one repository under one installation. Jobs, answers and clones all belong to one."""

from autoresearch.server.jobs import Job
from autoresearch.values import Value


def tenant(installation: int, repository_id: int) -> str:
    return f"{installation}-{repository_id}"


def tenant_of(job: Job) -> str:
    return tenant(job.installation, job.repository_id)


class AccessRemoval(Value):
    """We have lost access, and must not keep what we hold."""

    installation: int
    repository_ids: tuple[int, ...] | None = None
    """None for all of them."""
