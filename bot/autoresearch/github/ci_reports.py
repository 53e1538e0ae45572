"""Collects the JUnit reports that a workflow run has uploaded, and how its test jobs ended."""

import posixpath
from datetime import datetime, timedelta
from fnmatch import fnmatchcase
from typing import Any

from autoresearch.domain.ci_reports import MAX_REPORT_BYTES, MAX_REPORT_FILES, CiReports, FailedJob
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.artifacts import UnreadableArtifactError, artifacts_of, read_artifact
from autoresearch.settings.regression import ReportSource
from autoresearch.text import globs

_MOST_ARTIFACTS = 256
_LONGEST_PATH = 1_000
_OUR_JOBS = "autoresearch / "
_GOOD_ENDINGS = ("success", "skipped", "neutral")
# The times come from different machines.
_CLOCK_ERROR = timedelta(seconds=5)


def is_run_of(run: Any, workflow: str) -> bool:
    return posixpath.basename(str(run["path"]).partition("@")[0]) == posixpath.basename(workflow)


def _is_named(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _runs_tests(job: Any, source: ReportSource) -> bool:
    """GitHub adds a matrix's values, or the jobs of a workflow that it calls, to a job's name."""
    names = (job["name"], job["name"].partition(" (")[0], job["name"].partition(" / ")[0])
    return _OUR_JOBS not in job["name"] and any(_is_named(name, source.jobs or ("*",)) for name in names)


def has_tested(api: Api, root: str, run: Any, source: ReportSource) -> bool:
    """A deployment that awaits approval can keep a run open for weeks after its tests."""
    if run["status"] != "waiting" or not source.jobs:
        return bool(run["status"] == "completed")
    jobs = api.each(f"{root}/actions/runs/{run['id']}/jobs", "jobs")
    return {job["status"] for job in jobs if _runs_tests(job, source)} == {"completed"}


def _may_be_from(artifact: Any, job: Any) -> bool:
    times = (job["started_at"], artifact["created_at"], job["completed_at"] or artifact["created_at"])
    if not all(times):
        return not artifact["created_at"]
    start, made, end = map(datetime.fromisoformat, times)
    return start - _CLOCK_ERROR <= made <= end + _CLOCK_ERROR


def _download(api: Api, root: str, artifacts: list[Any], source: ReportSource, side: str) -> CiReports:
    files, problems, left = dict[str, bytes](), [], MAX_REPORT_BYTES
    too_much = UnavailableError(
        f"The reports of the {side} are over the limit of {_MOST_ARTIFACTS} artifacts, "
        f"{MAX_REPORT_FILES:,} files or {MAX_REPORT_BYTES >> 20} MiB.",
        "Upload the JUnit files by themselves, and name only those artifacts.",
    )
    if len(artifacts) > _MOST_ARTIFACTS or sum(each["size_in_bytes"] for each in artifacts) > left:
        raise too_much

    def wanted(path: str) -> bool:
        return len(path) > _LONGEST_PATH or globs.matches(source.paths, path)

    for artifact in artifacts:
        try:
            found = read_artifact(api, root, artifact, wanted, left)
        except UnreadableArtifactError as why:
            problems.append(f"On the {side}, the artifact `{artifact['name']}` {why}. Run its job again.")
            continue
        files |= {f"{artifact['name']}/{path}": data for path, data in found.items()}
        left -= sum(map(len, found.values()))
        if len(files) > MAX_REPORT_FILES:
            raise too_much
    return CiReports(files, tuple(problems))


def reports_of(api: Api, root: str, run: Any, source: ReportSource, side: str) -> CiReports:
    """`side` is how messages refer to the run's commit."""
    every_job = list(api.each(f"{root}/actions/runs/{run['id']}/jobs", "jobs"))
    jobs = [job for job in every_job if _runs_tests(job, source)]
    artifacts = [each for each in artifacts_of(api, root, run) if _is_named(each["name"], source.artifacts)]
    if not artifacts:
        raise UnavailableError(
            f"The run for the {side} has no artifact named {', '.join(source.artifacts)}: {run['html_url']}.",
            "Check that its test jobs upload their reports, even when tests fail, and run it again.",
        )
    if run.get("run_attempt", 1) > 1:
        # Jobs that were not run again keep their times. What no job of this attempt can have made is stale.
        artifacts = [each for each in artifacts if any(_may_be_from(each, job) for job in every_job)]
    found = _download(api, root, artifacts, source, side)
    problems = [
        f"The job `{job['name']}` has not ended. Put it in this job's `needs`."
        for job in jobs
        if source.jobs and job["status"] != "completed"
    ]
    if source.jobs and not jobs:
        problems.append(f"The run for the {side} has no job named {', '.join(source.jobs)}. Correct `jobs`.")
    failed = (
        FailedJob(job["name"], job["conclusion"], tuple(a["name"] for a in artifacts if _may_be_from(a, job)))
        for job in jobs
        if job["conclusion"] not in (None, *_GOOD_ENDINGS)
    )
    return CiReports(found.files, (*found.problems, *problems), tuple(failed))
