"""The jobs that answer a command or a reply. They hold the key, and run no code outside the sandbox."""

from autoresearch.action.event import read_payload
from autoresearch.action.job_page import show
from autoresearch.action.jobs import clients, connect, take_turn, takes_turns
from autoresearch.action.runner import Runner
from autoresearch.commands.chains.chain import Chain
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.results import EXIT_PASS
from autoresearch.domain.workflow_jobs import REGRESSION_JOB, SHIP_JOB
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.errors import GitHubError
from autoresearch.github.pulls import PullAddress
from autoresearch.github.reruns import rerun_regression, rerun_ship
from autoresearch.model.factory import ModelFactory
from autoresearch.pull_request.comments.debug_results import describe_results
from autoresearch.pull_request.comments.events import comment_from
from autoresearch.pull_request.comments.pending import (
    Answer,
    PendingCommand,
    acknowledge,
    carry_out,
    open_pull,
)
from autoresearch.pull_request.comments.standalone import answer
from autoresearch.pull_request.fetching import cached_clone
from autoresearch.pull_request.load import load_pull
from autoresearch.pull_request.publish import publish
from autoresearch.pull_request.review import review_pull
from autoresearch.pull_request.rights import Rights
from autoresearch.pull_request.status import withhold_verdict
from autoresearch.reports import replies
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.executors import Executors

_STAGES = ("", "answer", "record")


def _record(
    api: Api, pending: PendingCommand, runner: Runner, models: ModelFactory, executors: Executors
) -> str:
    take_turn(runner, api)
    pull, name = open_pull(api, pending), pending.command.name
    if name == "regression":
        # The tests never run in this job, which holds the key.
        rerun_regression(api, pull)
        return replies.rerunning(REGRESSION_JOB)
    options = ReviewOptions(gates=MODEL_GATES, for_ship=True)
    with cached_clone(runner.scratch, pull.clone_url) as git:
        loaded = load_pull(git, api, pull, None, pending.command)
        published = publish(api, pull, review_pull(api, loaded, options, models, executors))
    published.require_record()
    show(runner, pull, published.run.review, annotate=False)
    runner.set_outputs({"verdict": published.run.review.verdict, "head": pull.head})
    review, status = published.run.review, published.status
    said = describe_results(published.run, pending.command, Rights(api, pull, review.settings))
    if published.run.state.without_ship:
        return replies.recorded(name, review, status, *said)
    try:
        rerun_ship(api, pull, in_turns=takes_turns(runner))
    except GitHubError as error:
        status = withhold_verdict(api, pull, published.run, status)
        return replies.recorded(
            name, review, status, *said, f"The required check does not show this yet. {error}"
        )
    return replies.recorded(name, review, status, *said, replies.rerunning(SHIP_JOB))


def _next_step(api: Api, pending: PendingCommand, runner: Runner) -> PendingCommand | None:
    """Answers or records. Returns what is then left to record."""
    models, executors = clients(runner)

    def work() -> Answer:
        if pending.command.records:
            return Answer(_record(api, pending, runner, models, executors))
        return answer(api, pending, Chain(models, executors), runner.scratch)

    try:
        return carry_out(api, pending, models.interrupt, work)
    except Exception as error:
        pending.fail(
            api, str(error) if isinstance(error, UnavailableError) else "The job's log has the cause."
        )
        raise


def run_comment(runner: Runner) -> int:
    """A verdict of FAIL is not this job's failure: the reply and the required check carry it."""
    stage = runner.env.get("AUTORESEARCH_STAGE", "").strip().lower()
    if stage not in _STAGES:
        raise UsageError(
            f"There is no stage `{stage}`.", "Set `stage` to `answer` or `record`, or leave it out."
        )
    repository, payload = read_payload(runner.env)
    comment = comment_from(runner.env["GITHUB_EVENT_NAME"], payload)
    if comment is None:
        runner.log("This is not a person's new command or reply.")
        return EXIT_PASS
    api = connect(runner)
    number = (payload.get("issue") or payload["pull_request"])["number"]
    pending = acknowledge(api, PullAddress(repository, number), comment)
    if pending is None:
        runner.log("Nothing is left to do for this comment.")
        return EXIT_PASS
    while pending and not (pending.command.records and stage == "answer"):
        pending = _next_step(api, pending, runner)
    if pending:
        runner.set_outputs({"record": "true"})
    return EXIT_PASS
