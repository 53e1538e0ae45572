"""Carries out the App's jobs."""

from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch.commands.chains.chain import Chain
from autoresearch.domain.results import TestResults
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.ci_reports import is_run_of
from autoresearch.github.pulls import Pull, PullAddress, queued_pull, read_pull
from autoresearch.github.workflows import has_artifacts, has_regression_job, pulls_at
from autoresearch.model.factory import ModelFactory
from autoresearch.model.store import PrefixedCache
from autoresearch.pull_request.comments.command import SlashCommand
from autoresearch.pull_request.comments.debug_results import describe_results
from autoresearch.pull_request.comments.pending import (
    Answer,
    PendingCommand,
    acknowledge,
    carry_out,
    open_pull,
)
from autoresearch.pull_request.comments.standalone import answer
from autoresearch.pull_request.enforcement import passed_on_trial
from autoresearch.pull_request.fetching import cached_clone, fetch_mode, fetch_target, forget_pull
from autoresearch.pull_request.load import load_pull
from autoresearch.pull_request.publish import SupersededError, publish
from autoresearch.pull_request.review import review_pull
from autoresearch.pull_request.rights import Rights
from autoresearch.pull_request.status import announce, report_breakdown, withdraw_check
from autoresearch.repo.target import ReviewTarget
from autoresearch.reports import replies
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.sandbox.executors import Executors
from autoresearch.server.jobs import FollowUpJob, Job, Task
from autoresearch.server.regression import keep_results, known_results, uploaded_results, workflow_results
from autoresearch.server.unposted_spending import keep_spending, with_unposted_spending
from autoresearch.settings.regression import ReportSource
from autoresearch.text.redaction import redact

_LAG_SECONDS = 30
_POLL_SECONDS = 300


_UNAPPROVED = ("A fork's code runs only when asked.", "A maintainer can comment `/autoresearch review`.")


@dataclass(frozen=True)
class JobContext:
    api: Api
    """Its token is the installation's, narrowed to the job's repository."""
    models: ModelFactory
    executors: Executors
    cache: Path
    patience: float
    """How many seconds to wait for the repository's own regression job."""
    writer: Api | None = None
    """Like `api`, but it may push if the installation allows that."""
    will_retry: bool = False
    """Whether an outage ends the attempt with nothing posted. The last attempt posts what it has."""

    @property
    def runs_code(self) -> bool:
        return not self.executors.no_code


def _pull(job: Job, api: Api) -> Pull:
    if job.task is Task.GROUP:
        return queued_pull(api, job.repository, job.ref, job.head, job.base)
    return read_pull(api, PullAddress(job.repository, job.number))


def _report_source(target: ReviewTarget) -> ReportSource | None:
    return target.settings.regression.reports if "regression" in target.settings.gates else None


def _review_and_publish(
    job: Job, context: JobContext, pull: Pull, command: SlashCommand | None = None
) -> tuple[ReviewRun, list[FollowUpJob]]:
    api, models, executors, store = context.api, context.models, context.executors, context.models.answers
    if command and command.full and store:
        # Earlier answers are not wanted, but this command's own are, if it has to resume.
        models = replace(models, answers=PrefixedCache(store, str(command.comment.id)))
    with cached_clone(context.cache, pull.clone_url, api.token_for) as git:
        loaded = with_unposted_spending(load_pull(git, api, pull, context.cache, command), store)
        if not command:
            withdraw_check(api, loaded)
            announce(api, loaded)
        # Only a maintainer can put a pull request in the queue.
        unapproved = pull.from_fork and not pull.queued and loaded.state.approved != pull.head
        overdue = job.head == pull.head and job.waited >= context.patience
        if source := _report_source(loaded.target):
            tests: TestResults | None = workflow_results(api, pull, loaded.target, source, overdue=overdue)
        elif context.runs_code:
            afresh = job.rewrite or bool(command and command.name == "regression")
            tests = known_results(loaded.target, None if afresh else store, unapproved=unapproved)
        else:
            tests = uploaded_results(api, pull, loaded.target, context.patience, overdue=overdue)
        if context.runs_code and unapproved:
            executors = replace(executors, no_code=_UNAPPROVED)
        run = review_pull(
            api,
            loaded,
            ReviewOptions(),
            models,
            executors,
            context.cache,
            tests,
            will_retry=context.will_retry,
        )
        keep_spending(loaded, store, run)
        if store and run.tests and not tests:
            keep_results(loaded.target, store, run.tests)
        if context.will_retry and (outage := models.outage or git.outage):
            raise outage
        published = publish(api, pull, run, anew=job.rewrite, will_retry=context.will_retry)
    for failure in published.failures.values():
        raise failure
    task = Task.GROUP if pull.queued else Task.REVIEW
    # The end of a run on the base branch names no pull request, so for reports we look again now and then.
    delay = min(context.patience, _POLL_SECONDS) if source else context.patience
    waited = delay + (job.waited if source and job.head == pull.head else 0)
    later = job.but(task=task, head=pull.head, waited=waited, rewrite=False, comment=None)
    return run, [FollowUpJob(job=later, delay=delay)] if run.review.awaited else []


def _review(job: Job, context: JobContext) -> list[FollowUpJob]:
    pull = _pull(job, context.api)
    if not pull.is_open:
        forget_pull(context.cache, pull)
        return []
    try:
        # The job is stale, or GitHub told us of its head before it would show it.
        again = (
            [FollowUpJob(job=job.but(head=pull.head), delay=_LAG_SECONDS)]
            if job.head != pull.head and not job.waited
            else []
        )
        return _review_and_publish(job, context, pull)[1] + again
    except UsageError as error:
        report_breakdown(
            context.api, pull, redact(str(error)), fetch_mode(context.api, pull), anew=job.rewrite
        )
        return []
    except SupersededError as error:
        if error.head == job.head:
            raise  # GitHub told us of this head before it would show it, so the job is tried again
        return [FollowUpJob(job=job.but(head=error.head, waited=0))]


def _route(job: Job, context: JobContext) -> list[FollowUpJob]:
    """These events name a commit, and for a fork no pull request."""
    api, rewrite = context.api, job.task is Task.RERUN
    concerns_all = rewrite or (not context.runs_code and has_regression_job(api, job.repository, job.run))
    if not (concerns_all or has_artifacts(api, job.repository, job.run)):
        return []
    if job.ref:
        jobs = [job.but(task=Task.GROUP)]
    else:
        numbers = [job.number] if job.number else pulls_at(api, job.repository, job.head)
        jobs = [job.but(task=Task.REVIEW, number=number, rewrite=rewrite) for number in numbers]
    return [FollowUpJob(job=each) for each in jobs if concerns_all or _takes_reports(each, context)]


def _takes_reports(job: Job, context: JobContext) -> bool:
    """Whether the settings take the pull request's reports from the workflow whose run has ended."""
    api, pull = context.api, _pull(job, context.api)
    with cached_clone(context.cache, pull.clone_url, api.token_for) as git:
        source = _report_source(fetch_target(git, pull, api.token, context.cache, lenient=True))
    return bool(source and is_run_of(api.get(f"{pull.address.root}/actions/runs/{job.run}"), source.workflow))


def _enforce(job: Job, api: Api) -> list[FollowUpJob]:
    pulls = passed_on_trial(api, job.repository, job.ref, job.base, job.head)
    review = job.but(task=Task.REVIEW, ref="", base="")
    return [FollowUpJob(job=review.but(number=pull.address.number, head=pull.head)) for pull in pulls]


def _pending(job: Job, api: Api) -> PendingCommand | None:
    return acknowledge(api, PullAddress(job.repository, job.number), job.comment) if job.comment else None


def _command(job: Job, context: JobContext) -> list[FollowUpJob]:
    api, pending = context.api, _pending(job, context.api)
    if pending is None:
        return []
    task = Task.GATE_COMMAND if pending.command.records else Task.LONG_COMMAND
    if job.task not in (task, Task.GATE_COMMAND):
        return [FollowUpJob(job=job.but(task=task))]
    follow_ups: list[FollowUpJob] = []

    def work() -> Answer:
        if not pending.command.records:
            return answer(
                api,
                pending,
                Chain(context.models, context.executors, context.cache),
                context.cache,
                context.writer,
                will_retry=context.will_retry,
            )
        pull = open_pull(api, pending)
        run, later = _review_and_publish(job, context, pull, pending.command)
        rights = Rights(api, pull, run.target.settings)
        follow_ups.extend(later)
        elsewhere = pending.command.name == "regression" and not context.runs_code
        said = [replies.TESTS_ELSEWHERE] if elsewhere else describe_results(run, pending.command, rights)
        return Answer(replies.recorded(pending.command.name, run.review, run.review, *said))

    if carry_out(api, pending, context.models.interrupt, work):
        follow_ups.append(FollowUpJob(job=job.but(task=Task.GATE_COMMAND)))
    return follow_ups


def run_job(job: Job, context: JobContext) -> list[FollowUpJob]:
    """Safe to repeat. Raises UnavailableError if another try may do better."""
    if job.comment:
        return _command(job, context)
    if job.task is Task.SETTINGS:
        return _enforce(job, context.api)
    return _review(job, context) if job.task in (Task.REVIEW, Task.GROUP) else _route(job, context)


def give_up(job: Job, context: JobContext, why: str) -> None:
    """Tells whoever is waiting that the job will not be finished."""
    if pending := _pending(job, context.api):
        pending.fail(context.api, why)
    elif job.task in (Task.REVIEW, Task.GROUP) and (pull := _pull(job, context.api)).is_open:
        report_breakdown(context.api, pull, redact(why), fetch_mode(context.api, pull), anew=job.rewrite)
