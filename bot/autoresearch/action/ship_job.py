"""The job whose status is the required check. It needs no key, and runs none of the pull request's code."""

import json

from autoresearch.action.event import read_event
from autoresearch.action.jobs import connect, repository, show
from autoresearch.action.runner import Runner
from autoresearch.commands.ship.upstream import gather
from autoresearch.core.errors import UsageError
from autoresearch.core.family import MODEL_GATES
from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState
from autoresearch.flows.fetching import fetch_subject
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.review import with_ship
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.github.conversation import read_conversation
from autoresearch.github.recall import recall
from autoresearch.lab.plan import is_configured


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


def run_ship(runner: Runner, runtime: Runtime) -> int:
    needs = _needs(runtime.env.get("AUTORESEARCH_NEEDS", ""))
    api, token = connect(runtime)
    pull = read_event(runtime.env, api)
    conversation = read_conversation(api, pull.address)
    state = recall(conversation)
    override = state.override_of(conversation.head if pull.queued else pull.head)
    with repository(runtime, pull) as git:
        subject = fetch_subject(git, pull, token, runtime, Options())
        settings = subject.settings
        expected = dict.fromkeys(MODEL_GATES, "Put the review job in `needs`, with its `verdicts` output.")
        expected = {gate: remedy for gate, remedy in expected.items() if gate in settings.gates}
        if (is_configured(settings.regression) and "regression" in settings.gates) or settings.ship.commands:
            expected["regression"] = "Put the regression job in `needs`, with its `verdicts` output."
        verdicts, doubts = gather(needs, expected, pull.head, state.verdicts)
        blank = Outcome(
            Review(subject.change.base, pull.head, settings, {}, override=override), ReviewState()
        )
        review = with_ship(subject, blank, verdicts, doubts).review
    show(runner, pull, review, annotate=False)
    runner.set_outputs({"verdict": review.verdict, "head": review.head})
    return review.exit_status
