"""What the workflow's jobs have in common."""

from autoresearch.action.runner import Runner
from autoresearch.domain.results import GateResult, Result
from autoresearch.domain.stability import StabilityReport, TestChange
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import Pull
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.pull_request.fetching import cached_clone
from autoresearch.repo.git import Git
from autoresearch.review.run import ReviewRun
from autoresearch.sandbox.executors import Executors
from autoresearch.text.fitting import dwindling, first_that_fits
from autoresearch.text.plaintext import clipped

# The ship job gets all outputs in one environment variable, and keeps them in the summary comment.
_HANDOVER_BYTES, _MOST_TESTS = 16_000, 50


def connect(runner: Runner) -> Api:
    endpoint = Endpoint.from_environment(runner.env)
    if not endpoint.token:
        raise UsageError("There is no GitHub token.", "Leave the `github-token` input at its default.")
    return Api(endpoint)


def clients(runner: Runner) -> tuple[ModelFactory, Executors]:
    """A runner of the user's own is never changed, so only GitHub's get the sandbox installed."""
    env, models = runner.env, ModelFactory(Access.from_environment(runner.env))
    hosted = (env.get("RUNNER_ENVIRONMENT"), env.get("RUNNER_OS")) == ("github-hosted", "Linux")
    return models, Executors(env, models.interrupt, installs=hosted)


def _abridged(report: StabilityReport, most: int) -> StabilityReport:
    tests = sorted(report.tests, key=lambda test: test.shift is not TestChange.REGRESSION)[:most]
    return report.but(
        tests=tuple(
            test.but(message=clipped(test.message, 600) if at < 3 else "") for at, test in enumerate(tests)
        ),
        left_out=report.left_out[:most],
        dimensions=tuple(dimension.but(breaks=dimension.breaks[:most]) for dimension in report.dimensions),
    )


def handover(run: ReviewRun) -> str:
    """For the ship job."""
    verdicts, unposted = run.verdicts, run.review.unposted
    posting = {"posting": GateResult(Result.INCOMPLETE, unposted)} if unposted else {}
    verdicts, report = verdicts.but(gates=verdicts.gates | posting), run.review.stability
    texts = (verdicts.but(report=_abridged(report, most)).text for most in dwindling(_MOST_TESTS) if report)
    return first_that_fits(texts, _HANDOVER_BYTES) or verdicts.text


def repository(runner: Runner, pull: Pull) -> Git:
    """The job's checkout if it has one, which saves fetching."""
    has_checkout = (runner.workspace / ".git").exists()
    return Git(runner.workspace) if has_checkout else cached_clone(runner.scratch, pull.clone_url)
