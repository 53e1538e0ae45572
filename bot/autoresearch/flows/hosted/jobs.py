"""Carries out the App's jobs."""

from dataclasses import dataclass, replace

from autoresearch.core.errors import UsageError
from autoresearch.core.jobs import Job, Sequel, Task
from autoresearch.core.redaction import redact
from autoresearch.core.results import Review
from autoresearch.flows.fetching import cached_clone, fetch_subject
from autoresearch.flows.hosted.regression import Tester
from autoresearch.flows.pull_request import SupersededError, review_pull
from autoresearch.flows.queue import review_queued
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.flows.slash.amendments import Directive
from autoresearch.flows.slash.answers import answer
from autoresearch.flows.slash.comments import Request, acknowledge, carry_out, open_pull
from autoresearch.github.api import Api
from autoresearch.github.checks import write_breakdown
from autoresearch.github.pulls import Pull, PullAddress, queued_pull, read_pull
from autoresearch.github.workflows import has_regression_job, pulls_at
from autoresearch.model.store import Corner
from autoresearch.reports import replies

_LAG_SECONDS = 30
_UNLISTED = (
    "This App does not run this repository's code.",
    "Its operator can list it in AUTORESEARCH_RUN_CODE.",
)


@dataclass(frozen=True)
class Host:
    api: Api
    """Its token is the installation's, narrowed to the job's repository."""
    runtime: Runtime
    runs_code: bool
    """Whether the operator lets this repository's tests run here."""
    patience: float
    """How many seconds to wait for the repository's own regression job."""
    writer: Api | None = None
    """Like `api`, but it may push if the installation allows that."""


def _pull(job: Job, api: Api) -> Pull:
    if job.task is Task.GROUP:
        return queued_pull(api, job.repository, job.ref, job.head, job.base)
    return read_pull(api, PullAddress(job.repository, job.number))


def _judge(
    job: Job, host: Host, pull: Pull, directive: Directive | None = None
) -> tuple[Review, list[Sequel]]:
    api, runtime = host.api, host.runtime
    tester = Tester(
        api,
        pull,
        runtime,
        runs_code=host.runs_code,
        patience=host.patience,
        overdue=job.head == pull.head and job.waited >= host.patience,
        afresh=job.rewrite or bool(directive and directive.order.name == "regression"),
    )
    options = Options(sandbox=True, on_pull_request=True, tester=tester, anew=job.rewrite)
    if directive and directive.order.full and runtime.shelf:
        # Earlier answers are not wanted, but this command's own are, if it has to resume.
        runtime = replace(runtime, shelf=Corner(runtime.shelf, str(directive.remark.id)))
    with cached_clone(runtime.cache, pull.clone_url) as git:
        if pull.queued:
            subject = fetch_subject(git, pull, api.token, runtime, options)
            published = review_queued(api, pull, subject, runtime, options)
        else:
            published = review_pull(git, api, pull, runtime, options, directive)
    for failure in published.failures.values():
        raise failure
    review = published.outcome.review
    task = Task.GROUP if pull.queued else Task.REVIEW
    deadline = job.but(task=task, head=pull.head, waited=host.patience, rewrite=False, remark=None)
    return review, [Sequel(job=deadline, delay=host.patience)] if review.awaited else []


def _review(job: Job, host: Host) -> list[Sequel]:
    pull = _pull(job, host.api)
    if not pull.is_open:
        return []
    try:
        # The job is stale, or GitHub told us of its head before it would show it.
        again = (
            [Sequel(job=job.but(head=pull.head), delay=_LAG_SECONDS)]
            if job.head != pull.head and not job.waited
            else []
        )
        return _judge(job, host, pull)[1] + again
    except UsageError as error:
        write_breakdown(host.api, pull, redact(str(error)), anew=job.rewrite)
        return []
    except SupersededError as error:
        if error.head == job.head:
            raise  # GitHub told us of this head before it would show it, so the job is tried again
        return [Sequel(job=job.but(head=error.head, waited=0))]


def _route(job: Job, host: Host) -> list[Sequel]:
    """These events name a commit, and for a fork no pull request."""
    if job.task is Task.VERDICT and (
        host.runs_code or not has_regression_job(host.api, job.repository, job.run)
    ):
        return []
    if job.ref:
        return [Sequel(job=job.but(task=Task.GROUP))]
    numbers = [job.number] if job.number else pulls_at(host.api, job.repository, job.head)
    return [Sequel(job=job.but(task=Task.REVIEW, number=n, rewrite=job.task is Task.RERUN)) for n in numbers]


def _request(job: Job, api: Api) -> Request | None:
    return acknowledge(api, PullAddress(job.repository, job.number), job.remark) if job.remark else None


def _command(job: Job, host: Host) -> list[Sequel]:
    api, request = host.api, _request(job, host.api)
    if request is None:
        return []
    if job.task is Task.COMMENT:
        return [Sequel(job=job.but(task=Task.GATE_COMMAND if request.order.records else Task.LONG_COMMAND))]
    sequels: list[Sequel] = []

    def work(runtime: Runtime) -> str:
        if not request.order.records:
            return answer(api, request, runtime, host.writer)
        review, later = _judge(
            job, replace(host, runtime=runtime), open_pull(api, request), request.directive
        )
        sequels.extend(later)
        elsewhere = request.order.name == "regression" and not host.runs_code
        return replies.recorded(request.order.name, review, replies.TESTS_ELSEWHERE if elsewhere else "")

    carry_out(api, request, host.runtime, work)
    return sequels


def attend(job: Job, host: Host) -> list[Sequel]:
    """Safe to repeat. Raises UnavailableError if another try may do better."""
    runtime = replace(host.runtime, list_prices=True, no_code=None if host.runs_code else _UNLISTED)
    host = replace(host, runtime=runtime)
    if job.remark:
        return _command(job, host)
    return _review(job, host) if job.task in (Task.REVIEW, Task.GROUP) else _route(job, host)


def give_up(job: Job, host: Host, why: str) -> None:
    """Tells whoever is waiting that the job will not be finished."""
    if request := _request(job, host.api):
        request.fail(host.api, why)
    elif job.task in (Task.REVIEW, Task.GROUP) and (pull := _pull(job, host.api)).is_open:
        write_breakdown(host.api, pull, redact(why), anew=job.rewrite)
