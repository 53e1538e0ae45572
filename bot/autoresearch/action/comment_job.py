"""The jobs that answer a slash command. They hold the key, and run no code outside the sandbox."""

from autoresearch.action.event import read_payload
from autoresearch.action.jobs import connect, show
from autoresearch.action.runner import Runner
from autoresearch.core.errors import UnavailableError, UsageError
from autoresearch.core.family import MODEL_GATES
from autoresearch.core.remarks import remark_from
from autoresearch.core.results import EXIT_PASS
from autoresearch.flows.fetching import cached_clone
from autoresearch.flows.pull_request import review_pull
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.flows.slash.answers import answer
from autoresearch.flows.slash.comments import Request, acknowledge, carry_out, open_pull
from autoresearch.github.api import Api, GitHubError
from autoresearch.github.pulls import Pull, PullAddress
from autoresearch.github.reruns import rerun_regression, rerun_ship
from autoresearch.github.workflows import REGRESSION_JOB, SHIP_JOB
from autoresearch.reports import replies

_STAGES = ("", "answer", "record")


def _rerun(api: Api, pull: Pull) -> str:
    try:
        rerun_ship(api, pull)
    except GitHubError as error:
        return f"The required check does not show this yet. {error}"
    return replies.rerunning(SHIP_JOB)


def _record(api: Api, request: Request, runner: Runner, runtime: Runtime) -> str:
    pull, name = open_pull(api, request), request.order.name
    if name == "regression":
        # The tests never run in this job, which holds the key.
        rerun_regression(api, pull)
        return replies.rerunning(REGRESSION_JOB)
    options = Options(gates=MODEL_GATES, sandbox=True, on_pull_request=True, for_ship=True)
    with cached_clone(runtime.cache, pull.clone_url) as git:
        published = review_pull(git, api, pull, runtime, options, request.directive)
    published.require_record()
    show(runner, pull, published.outcome.review, annotate=False)
    runner.set_outputs({"verdict": published.outcome.review.verdict, "head": pull.head})
    return replies.recorded(name, published.outcome.review, _rerun(api, pull))


def run_comment(runner: Runner, runtime: Runtime) -> int:
    """A verdict of FAIL is not this job's failure: the reply and the required check carry it."""
    stage = runtime.env.get("AUTORESEARCH_STAGE", "").strip().lower()
    if stage not in _STAGES:
        raise UsageError(
            f"There is no stage `{stage}`.", "Set `stage` to `answer` or `record`, or leave it out."
        )
    repository, payload = read_payload(runtime.env)
    remark = remark_from(runtime.env["GITHUB_EVENT_NAME"], payload)
    if remark is None:
        runner.log("This is not a person's new command.")
        return EXIT_PASS
    api, _ = connect(runtime)
    number = (payload.get("issue") or payload["pull_request"])["number"]
    request = acknowledge(api, PullAddress(repository, number), remark)
    if request is None:
        runner.log("Nothing is left to do for this comment.")
        return EXIT_PASS
    if request.order.records and stage == "answer":
        runner.set_outputs({"record": "true"})
        return EXIT_PASS
    try:
        if request.order.records:
            carry_out(api, request, runtime, lambda own: _record(api, request, runner, own))
        else:
            carry_out(api, request, runtime, lambda own: answer(api, request, own))
    except Exception as error:
        request.fail(
            api, str(error) if isinstance(error, UnavailableError) else "The job's log has the cause."
        )
        raise
    return EXIT_PASS
