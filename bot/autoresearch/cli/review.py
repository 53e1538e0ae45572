"""`autoresearch review`."""

import os
from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.commands.predict.arguments import PredictArguments
from autoresearch.core.errors import UsageError
from autoresearch.core.results import EXIT_INCOMPLETE
from autoresearch.flows.local import review_change
from autoresearch.flows.runtime import Options, chosen_gates
from autoresearch.repo.git import Git


def review_options(
    gates: str | None, *, no_model: bool, full: bool, depth: str | None, fail_on: str | None
) -> Options:
    return Options(
        gates=chosen_gates(gates),
        model_off="The model was turned off with --no-model." if no_model else "",
        incremental=not full,
        reuse_answers=not full,
        adjust=PredictArguments.parse({"depth": depth, "fail-on": fail_on}).applied_to,
    )


def review_locally(session: Session, base: str | None, head: str | None, options: Options) -> int:
    with Git.containing(Path.cwd()) as git:
        outcome = review_change(git, base, head, session.runtime, options)
        return session.finish(outcome, "review", head or git.text("branch", "--show-current"), git.folder)


def review_pull_request(session: Session, url: str, post: bool, options: Options) -> int:
    from autoresearch.flows.pull_request import cached_clone, preview_pull, review_pull
    from autoresearch.github.api import Api, Endpoint, ForbiddenError
    from autoresearch.github.pulls import PullAddress, read_pull

    endpoint = Endpoint.from_environment(os.environ)
    address = PullAddress.from_url(url, endpoint)
    if post and not endpoint.token:
        raise UsageError("Posting needs a GitHub token.", "Set GITHUB_TOKEN.")
    api, topic = Api(endpoint), f"pr {address.number}"
    pull = read_pull(api, address)
    with cached_clone(session.runtime.cache, pull) as git:
        if not post:
            return session.finish(
                preview_pull(git, pull, endpoint.token, session.runtime, options), "review", topic, Path.cwd()
            )
        published = review_pull(git, api, pull, endpoint.token, session.runtime, options)
    failures = dict(published.failures)
    if isinstance(failures.get("the check run"), ForbiddenError):
        del failures["the check run"]
        session.say("No check run was written: only a GitHub App's token, or a workflow's, may write one.")
    outcome = published.outcome.noting(
        *(f"Could not write {what}. {error}" for what, error in failures.items())
    )
    return session.finish(outcome, "review", topic, Path.cwd()) or (EXIT_INCOMPLETE if failures else 0)
