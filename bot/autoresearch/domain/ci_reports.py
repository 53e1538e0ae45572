"""The JUnit reports that a project's own CI wrote for one commit. Nothing in them is trusted."""

from collections.abc import Mapping
from dataclasses import dataclass

MAX_REPORT_BYTES = 200 * 2**20
MAX_REPORT_FILES = 20_000
"""Both are for all of one commit's reports together."""


@dataclass(frozen=True)
class FailedJob:
    name: str
    ending: str
    """`failure`, or how else it ended without success, such as `cancelled`."""
    artifacts: tuple[str, ...] = ()
    """Those that were uploaded while it ran. GitHub does not say which job uploaded which."""


@dataclass(frozen=True)
class CiReports:
    files: Mapping[str, bytes]
    """By path. An artifact is a folder of its name."""
    problems: tuple[str, ...] = ()
    """Why they may not be all there are, each with its next step."""
    failed_jobs: tuple[FailedJob, ...] = ()
