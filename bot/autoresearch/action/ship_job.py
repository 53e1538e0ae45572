"""The job whose status is the required check. It needs no key, and runs none of the pull request's code."""

import json
from dataclasses import replace

from autoresearch.action.event import read_event
from autoresearch.action.jobs import connect, repository, show
from autoresearch.action.runner import Runner
from autoresearch.action.upstream import gather
from autoresearch.domain.commands import MODEL_GATES
from autoresearch.errors import UsageError
from autoresearch.github.conversation import read_conversation
from autoresearch.github.stored_state import recall
from autoresearch.pull_request.fetching import fetch_target
from autoresearch.review.checklist import checklist
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.workspace.plan import is_configured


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
    needs = _needs(runner.env.get("AUTORESEARCH_NEEDS", ""))
    api = connect(runner)
    pull = read_event(runner.env, api)
    conversation = read_conversation(api, pull.address)
    state = recall(conversation)
    override = state.override_of(conversation.head if pull.queued else pull.head)
    with repository(runner, pull) as git:
        target = fetch_target(git, pull, api.token, None)
        settings = target.settings
        expected = dict.fromkeys(MODEL_GATES, "Put the review job in `needs`, with its `verdicts` output.")
        expected = {gate: remedy for gate, remedy in expected.items() if gate in settings.gates}
        if (is_configured(settings.regression) and "regression" in settings.gates) or settings.ship.commands:
            expected["regression"] = "Put the regression job in `needs`, with its `verdicts` output."
        reported = gather(needs, expected, target.change, state.verdicts)
        coverage = replace(reported, checks=(*reported.checks, *checklist(target)))
        review = ReviewRun(
            target, state, ReviewOptions(("ship",)), coverage=coverage, override=override
        ).review
    show(runner, pull, review, annotate=False)
    runner.set_outputs({"verdict": review.verdict, "head": review.head})
    return review.exit_status
