"""What the workflow's jobs have in common."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from autoresearch.action.runner import Runner
from autoresearch.domain.results import GateResult, Result, Review
from autoresearch.domain.stability import StabilityReport, TestChange
from autoresearch.errors import UsageError
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import Pull
from autoresearch.github.turns import wait_for_turn
from autoresearch.model.access import Access
from autoresearch.model.factory import ModelFactory
from autoresearch.model.remedies import Host
from autoresearch.repo.clone import Clone
from autoresearch.reports.json_report import as_json
from autoresearch.review.checklist import removal_check
from autoresearch.review.run import ReviewRun
from autoresearch.sandbox.executors import Executors
from autoresearch.text.fitting import dwindling, first_that_fits
from autoresearch.text.masking import hide, mask_json
from autoresearch.text.packing import pack
from autoresearch.text.plaintext import clip
from autoresearch.text.plausibility import could_be_password, reads_as_name

# The ship job gets all outputs in one environment variable, and keeps them in the summary comment.
_HANDOVER_BYTES, _MOST_TESTS, _MOST_NEW_TESTS = 16_000, 50, 10
_SECRET_NAME = re.compile(r"SECRET|TOKEN|PASSW|CREDENTIAL|(?:^|_)(?:KEY|PASS|PAT)(?:_|$)", re.IGNORECASE)
_LONG_SECRET = 16
_LONG_WORD = re.compile(rf"[\w+-]{{{_LONG_SECRET},}}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def connect(runner: Runner) -> Api:
    endpoint = Endpoint.from_environment(runner.env)
    if not endpoint.token:
        raise UsageError("There is no GitHub token.", "Leave the `github-token` input at its default.")
    return Api(endpoint)


def sarif_files(runner: Runner) -> tuple[Path, ...]:
    names = map(str.strip, runner.env.get("AUTORESEARCH_SARIF", "").splitlines())
    return tuple(runner.workspace / name for name in names if name)


def takes_turns(runner: Runner) -> bool:
    return runner.env.get("AUTORESEARCH_TAKE_TURNS", "").lower() == "true"


def take_turn(runner: Runner, api: Api) -> None:
    """Before a job reads the state that it will write. Elsewhere its concurrency group has seen to this."""
    if takes_turns(runner):
        wait_for_turn(api, runner.env["GITHUB_REPOSITORY"], runner.env["GITHUB_RUN_ID"])


def clients(runner: Runner) -> tuple[ModelFactory, Executors]:
    """A runner of the user's own is never changed, so only GitHub's get the sandbox installed."""
    env, models = runner.env, ModelFactory(Access.from_environment(runner.env), host=Host.ACTION)
    hosted = (env.get("RUNNER_ENVIRONMENT"), env.get("RUNNER_OS")) == ("github-hosted", "Linux")
    return models, Executors(env, models.interrupt, installs=hosted)


def _abridged(report: StabilityReport, most: int) -> StabilityReport:
    tests = sorted(report.tests, key=lambda test: test.shift is not TestChange.REGRESSION)[:most]
    return report.with_fewer_new_tests(min(most, _MOST_NEW_TESTS)).but(
        changed_expectations=report.changed_expectations[:most],
        tests=tuple(
            test.but(message=clip(test.message, 600) if at < 3 else "") for at, test in enumerate(tests)
        ),
        left_out=report.left_out[:most],
        dimensions=tuple(dimension.but(breaks=dimension.breaks[:most]) for dimension in report.dimensions),
    )


def handover(run: ReviewRun) -> str:
    """For the ship job. The repository must still be open."""
    verdicts, unposted = run.verdicts, run.review.unposted
    posting = {"posting": GateResult(Result.INCOMPLETE, unposted)} if unposted else {}
    checks, report = (*verdicts.checks, removal_check(run.target)), run.review.stability
    verdicts = verdicts.but(gates=verdicts.gates | posting, checks=checks)
    texts = (verdicts.but(report=_abridged(report, most)).text for most in dwindling(_MOST_TESTS) if report)
    return pack(mask_json(first_that_fits(texts, _HANDOVER_BYTES) or verdicts.text))


def verdict_for_the_log(review: Review) -> str:
    """For the App, which reads it there if the artifact could not be uploaded."""
    report = review.stability
    return pack(as_json(replace(review, stability=report and _abridged(report, _MOST_TESTS))))


def _secrets_in(name: str, value: str) -> Iterator[str]:
    """A secret may have any name, and may be one part of a JSON document or an address."""
    if _SECRET_NAME.search(name) and (len(value) >= _LONG_SECRET or could_be_password(value)):
        yield value
    if not (name.startswith(("GITHUB_", "RUNNER_")) or value.startswith("/")):
        words = filter(could_be_password, _LONG_WORD.findall(value))
        yield from (word for word in words if not (_COMMIT.fullmatch(word) or reads_as_name(word)))


def hide_secrets(env: Mapping[str, str]) -> None:
    """The runner cannot find the job's secrets in what we pack, so we mask those that a test could print."""
    hide(secret for name, value in env.items() for secret in _secrets_in(name, value))


def repository(runner: Runner, pull: Pull) -> Clone:
    """It borrows from the job's checkout, if there is one, whoever owns that."""
    has_checkout = (runner.workspace / ".git").exists()
    return Clone(runner.scratch, pull.clone_url, runner.workspace if has_checkout else None)
