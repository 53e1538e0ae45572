"""The job whose status is the required check. It needs no key, and runs none of the pull request's code."""

import json

from autoresearch.action.event import read_event
from autoresearch.action.job_page import show
from autoresearch.action.jobs import connect, repository, take_turn
from autoresearch.action.runner import Runner
from autoresearch.errors import UsageError
from autoresearch.github.conversation import read_conversation
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.stored_state import read_review_state
from autoresearch.pull_request.fetching import fetch_target
from autoresearch.pull_request.jobs import read_job, ship_review
from autoresearch.pull_request.load import LoadedPull
from autoresearch.pull_request.rights import Rights
from autoresearch.pull_request.status import complete_summary


def _needs(text: str) -> dict[str, dict[str, object]]:
    try:
        needs = json.loads(text)
    except ValueError:
        needs = None
    if not (isinstance(needs, dict) and all(isinstance(job, dict) for job in needs.values())):
        raise UsageError(
            "The `needs` input does not describe the other jobs.", "Set it to `${{ toJSON(needs) }}`."
        )
    return needs


def run_ship(runner: Runner) -> int:
    jobs = {name: read_job(job) for name, job in _needs(runner.env.get("AUTORESEARCH_NEEDS", "")).items()}
    api = connect(runner)
    pull = read_event(runner.env, api)
    take_turn(runner, api)
    with repository(runner, pull) as git:
        target = fetch_target(git, pull, api.token, None, lenient=True)
        runner.mode = target.settings.mode
        # After the slow fetch, so that little time lies between reading the state and writing it back.
        conversation = read_conversation(api, pull.address)
        rights = Rights(api, pull, target.settings)
        state, _ = rights.rechecked(read_review_state(conversation), broken=bool(target.broken_settings))
        loaded = LoadedPull(pull, conversation, target, state)
        review = ship_review(target, loaded.state, jobs, loaded.override)
    try:
        complete_summary(api, loaded, jobs, review)
    except ForbiddenError:
        if not pull.from_fork:
            runner.log(
                "To show this verdict in the summary comment too, give this job `pull-requests: write`."
            )
    except GitHubError as error:
        runner.annotate("warning", f"Could not complete the summary comment. {error}", title="Autoresearch")
    show(runner, pull, review, annotate=False)
    runner.set_outputs({"verdict": review.verdict, "head": review.head})
    return review.exit_status
