"""`autoresearch review`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.core.errors import UsageError
from autoresearch.core.results import EXIT_INCOMPLETE
from autoresearch.core.settings import Settings
from autoresearch.flows.local import review_change
from autoresearch.flows.runtime import Options, chosen_gates
from autoresearch.flows.steps import Step
from autoresearch.repo.user_repository import UserRepository

NO_MODEL = "The model was turned off with --no-model."


def review_options(
    gates: str | None,
    *,
    no_model: bool,
    full: bool,
    sandbox: bool,
    sarif: Sequence[Path],
    depth: str | None,
    fail_on: str | None,
) -> Options:
    from autoresearch.commands.predict.arguments import PredictArguments

    return Options(
        gates=chosen_gates(gates),
        model_off=NO_MODEL if no_model else "",
        incremental=not full,
        reuse_answers=not full,
        sandbox=sandbox,
        sarif=tuple(sarif),
        adjust=PredictArguments.parse({"depth": depth, "fail-on": fail_on}).applied_to,
    )


def regression_options(*, sandbox: bool, full: bool, **overrides: object) -> Options:
    given = {name: value for name, value in overrides.items() if value is not None}

    def adjust(settings: Settings) -> Settings:
        return settings.but(regression=settings.regression.but(**given))

    return Options(
        gates=("regression",), command="regression", incremental=not full, sandbox=sandbox, adjust=adjust
    )


def review_locally(
    session: Session, base: str | None, head: str | None, options: Options, chain: Sequence[str]
) -> int:
    with UserRepository.containing(Path.cwd()) as git:
        outcome = review_change(git, base, head, session.runtime, options)
        topic = head or git.text("branch", "--show-current")
        return session.finish(
            Step(options.command, topic, outcome), git.folder, chain, sandbox=options.sandbox
        )


def review_pull_request(session: Session, url: str, post: bool, options: Options) -> int:
    from autoresearch.flows.fetching import cached_clone
    from autoresearch.flows.pull_request import preview_pull, review_pull
    from autoresearch.github.api import Api
    from autoresearch.github.endpoint import Endpoint
    from autoresearch.github.publish import CHECK_RUN
    from autoresearch.github.pulls import PullAddress, read_pull

    endpoint = Endpoint.from_environment(os.environ)
    address = PullAddress.from_url(url, endpoint)
    if post and not endpoint.token:
        raise UsageError("Posting needs a GitHub token.", "Set GITHUB_TOKEN.")
    api, topic = Api(endpoint), f"pr {address.number}"
    # This is someone else's code, and this process holds the user's credentials.
    options = replace(options, sandbox=True, on_pull_request=True, sarif_root=Path.cwd())
    pull = read_pull(api, address)
    with cached_clone(session.runtime.cache, pull.clone_url) as git:
        if not post:
            outcome = preview_pull(git, pull, endpoint.token, session.runtime, options)
            return session.finish(Step("review", topic, outcome), Path.cwd())
        published = review_pull(git, api, pull, session.runtime, options)
    forbidden = published.forbidden
    if forbidden.pop(CHECK_RUN, None):
        session.say("No check run was written: only a GitHub App's token, or a workflow's, may write one.")
    outcome = published.outcome.noting(
        *(f"Could not write {what}. {error}" for what, error in forbidden.items())
    )
    return session.finish(Step("review", topic, outcome), Path.cwd()) or (EXIT_INCOMPLETE if forbidden else 0)
