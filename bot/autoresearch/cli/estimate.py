"""`autoresearch review --estimate`."""

import os
import sys
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.review.local import local_change, local_store
from autoresearch.domain.results import EXIT_PASS
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import PullAddress, read_pull
from autoresearch.pull_request.fetching import cached_clone, fetch_target
from autoresearch.repo.user_repository import UserRepository
from autoresearch.reports.json_report import VERSION, serialise
from autoresearch.review.estimate import Estimate, estimate
from autoresearch.review.options import ReviewOptions
from autoresearch.state.local import LocalReviewStore
from autoresearch.text.plaintext import count, loggable


def _sentences(planned: Estimate) -> Iterator[str]:
    if not planned.calls:
        yield "This review needs no model calls, and costs nothing."
        return
    yield (
        f"Planned: {count(planned.calls, 'call')} to {planned.model}, for about ${planned.cost_usd:.2f}. "
        f"One run may spend ${planned.cap_usd:.2f}."
    )
    if planned.reviewers:
        yield f"To read {count(planned.files, 'file')}: {'; '.join(planned.reviewers)}."
    yield (
        f"Each serious finding, round of debate or use of the tools adds calls, "
        f"at about ${planned.per_finding_usd:.2f} each."
    )
    if planned.cost_usd > planned.cap_usd:
        yield (
            "That is over the cap, so it may need several runs. Each goes on where the last one stopped, "
            "the riskiest files first. To finish in one, raise `max_cost` on the base branch, or set "
            "AUTORESEARCH_MAX_COST."
        )
    yield from planned.notes


def print_estimate(planned: Estimate, format: str) -> int:
    if format == "json":
        sys.stdout.write(serialise({"version": VERSION, "estimate": asdict(planned)}))
    else:
        print(loggable("\n".join(_sentences(planned))))
    return EXIT_PASS


def estimate_locally(
    session: Session, arguments: Arguments, base: str | None, head: str | None, options: ReviewOptions
) -> Estimate:
    with UserRepository.containing(Path.cwd()) as git, session:
        target = arguments.apply(local_change(git, base, head, options, session.cache))
        state = local_store(target, base, head, options, session.cache).load()
        return estimate(target, state, options, session.models)


def estimate_pull_request(
    session: Session, arguments: Arguments, url: str, options: ReviewOptions
) -> Estimate:
    endpoint = Endpoint.from_environment(os.environ)
    api, address = Api(endpoint), PullAddress.from_url(url, endpoint)
    pull = read_pull(api, address)
    with cached_clone(session.cache, pull.clone_url) as git, session:
        target = arguments.apply(fetch_target(git, pull, api.token, session.cache))
        state = LocalReviewStore(session.cache, pull.clone_url, address.number).load()
        return estimate(target, state, replace(options, sarif_root=Path.cwd()), session.models)
