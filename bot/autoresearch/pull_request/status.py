"""Keeps the top of the summary comment in step with the required check."""

from contextlib import suppress
from dataclasses import replace

from autoresearch.domain.results import Result, Review
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.checks import write_breakdown
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.errors import GitHubError
from autoresearch.github.pulls import Pull, read_pull
from autoresearch.github.stored_state import read_review_state
from autoresearch.github.summary import split_summary, write_summary
from autoresearch.pull_request.jobs import ship_review
from autoresearch.pull_request.load import LoadedPull
from autoresearch.reports import markdown, wording
from autoresearch.review.run import ReviewRun
from autoresearch.settings.schema import Mode
from autoresearch.state.review import ReviewState
from autoresearch.state.verdicts import Decision, JobReport, ShipRecord
from autoresearch.text.fitting import fits


def status_of(run: ReviewRun) -> Review:
    """What the required check says of this run. If that is not known yet, the review, marked as awaited."""
    review, ship = run.review, run.state.ship
    if "ship" in review.gates or run.state.without_ship:
        return review
    if ship and (ship.base, ship.head) == (review.base, review.head):
        return ship_review(run.target, run.state, ship.jobs, run.override)
    return replace(review, awaited=True)


def with_decision(state: ReviewState, status: Review) -> ReviewState:
    """`status` is what the required check says, unless it has yet to decide."""
    decision = Decision(
        head=status.head, mode=status.mode, verdict=status.verdict, would_block=bool(status.enforced_status)
    )
    if wording.is_waiting(status):
        return state.but(mode=status.mode)
    return state.but(mode=status.mode, decision=decision, tally=state.tally.decided(status))


def replace_status(api: Api, pull: Pull, conversation: Conversation, state: ReviewState, status: str) -> None:
    """Gives the summary another status, above the details that it has."""
    details = split_summary(conversation, state)[1]
    write_summary(api, pull, conversation, state, status, lambda room: details if fits(details, room) else "")


def announce(api: Api, loaded: LoadedPull) -> None:
    """While a new commit is reviewed, the summary must not go on showing the last one's verdict."""
    pull, conversation, state = loaded.pull, loaded.conversation, loaded.state
    if state.verdicts and not (pull.queued or state.judged(loaded.target.change)):
        # The review's own writes report any trouble with GitHub.
        with suppress(GitHubError):
            replace_status(api, pull, conversation, state, markdown.under_review(pull.head))


def withdraw_check(api: Api, loaded: LoadedPull) -> None:
    """For the App. A check belongs to the commit, so a pass would otherwise outlive a change of base."""
    pull, verdicts = loaded.pull, loaded.state.verdicts
    if (
        verdicts
        and verdicts.head == pull.head
        and not (pull.queued or loaded.state.judged(loaded.target.change))
    ):
        why = "The base has changed, and the review against it is not finished yet."
        write_breakdown(api, pull, why, loaded.target.settings.mode)


def complete_summary(api: Api, loaded: LoadedPull, jobs: dict[str, JobReport], review: Review) -> None:
    """For the ship job. `review` is what it made of those jobs."""
    pull, conversation = loaded.pull, loaded.conversation
    judged, verdicts = loaded.state.judged(loaded.target.change), loaded.state.verdicts
    if pull.queued or not conversation.summary or conversation.head != pull.head:
        return
    retargeted = verdicts and verdicts.head == pull.head and not judged
    if retargeted and read_pull(api, pull.address).base_ref != pull.base_ref:
        return
    kept = split_summary(conversation, loaded.state)[1] if judged else ""

    def details(room: int) -> str:
        if kept and fits(kept, room):
            return kept
        return markdown.details(
            review, limit=room, repository_url=pull.repository_url, threads=conversation.threads
        )

    record = ShipRecord(base=review.base, head=review.head, jobs=jobs, verdict=review.verdict)
    state = with_decision(loaded.state.but(ship=record), review)
    write_summary(api, pull, conversation, state, markdown.status(review, pull.url), details)


def withhold_verdict(api: Api, pull: Pull, run: ReviewRun, status: Review) -> Review:
    """For when the ship job cannot be run again. Returns the status that may be shown."""
    if status.awaited or (run.state.ship and run.state.ship.verdict is status.verdict):
        return status
    status, conversation = replace(run.review, awaited=True), read_conversation(api, pull.address)
    if conversation.head == pull.head:
        replace_status(
            api, pull, conversation, read_review_state(conversation), markdown.status(status, pull.url)
        )
    return status


def report_breakdown(api: Api, pull: Pull, why: str, mode: Mode, *, anew: bool) -> None:
    """For the App, when there is no review to show."""
    write_breakdown(api, pull, why, mode, anew=anew)
    with suppress(UnavailableError):
        conversation = read_conversation(api, pull.address)
        if conversation.summary and conversation.head == pull.head:
            decision = Decision(head=pull.head, mode=mode, verdict=Result.INCOMPLETE, would_block=True)
            state = read_review_state(conversation)
            state = state.but(mode=mode, decision=decision, tally=state.tally.broken_down(why))
            replace_status(api, pull, conversation, state, markdown.breakdown(why, mode))
