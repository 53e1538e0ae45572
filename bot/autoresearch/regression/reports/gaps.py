"""Finds what the reports leave out: lost shards, reports that cannot be read, and jobs that none explains."""

from collections.abc import Iterator, Sequence

from autoresearch.domain.ci_reports import CiReports, FailedJob
from autoresearch.ecosystems.results import CaseOutcome, Tally
from autoresearch.regression.reports.legs import Leg, words_in
from autoresearch.regression.reports.reading import Tallies

RUN_AGAIN = "Run the job that writes it again."


def _is_empty(tally: Tally | None) -> bool:
    return tally is not None and not (tally.cases or tally.errors or tally.problems)


def unreadable(legs: Sequence[Leg]) -> Iterator[str]:
    """A shard may have nothing to run, if it is so on both sides."""
    for leg in legs:
        for side, ours, theirs in (("change", leg.head, leg.base), ("base", leg.base, leg.head)):
            for name, tally in ours.items():
                yield from (f"On the {side}, {problem} {RUN_AGAIN}" for problem in tally.problems[:1])
                if _is_empty(tally) and not _is_empty(theirs.get(name)):
                    yield f"On the {side}, `{name}` holds no tests. {RUN_AGAIN}"


def _unexplained(reports: CiReports, tallies: Tallies) -> list[FailedJob]:
    """An artifact with a failure explains one job, unless that job may have one that is closer in name."""
    failing = {
        path.partition("/")[0]
        for path, tally in tallies.items()
        if tally.errors or any(case.outcome is CaseOutcome.FAIL for case in tally.cases)
    }
    left = []
    for job in reports.failed_jobs:
        words = words_in(job.name)
        closeness = {name: len("".join(words & words_in(name))) for name in job.artifacts}
        closest = max(closeness.values(), default=0)
        own = next((name for name in job.artifacts if name in failing and closeness[name] == closest), None)
        if own and job.ending == "failure":
            failing.remove(own)
        else:
            left.append(job)
    return left


def unexplained_jobs(base: CiReports, before: Tallies, head: CiReports, after: Tallies) -> Iterator[str]:
    """A runner that is stopped may still write a report, which looks whole."""
    remedy = "Fix that job or re-run it. If it runs no tests, list only the jobs that do in `jobs`."
    earlier = _unexplained(base, before)
    as_before = {job.name for job in earlier if job.ending == "failure"}
    for job in _unexplained(head, after):
        if job.ending != "failure" or job.name not in as_before:
            yield f"The job `{job.name}` did not succeed ({job.ending}), and no report says why. {remedy}"
    for job in earlier:
        if job.ending != "failure":
            yield f"On the base, the job `{job.name}` did not finish ({job.ending}). {remedy}"
