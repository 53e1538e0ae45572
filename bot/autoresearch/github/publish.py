"""Brings a pull request into line with a review, writing only the difference."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from autoresearch.core.changes import Change
from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState
from autoresearch.github.api import Api, ForbiddenError, GitHubError
from autoresearch.github.checks import write_check
from autoresearch.github.conversation import Conversation
from autoresearch.github.pulls import Pull
from autoresearch.github.reviews import post_review
from autoresearch.github.stored_state import recorded_findings
from autoresearch.github.summary import write_summary
from autoresearch.github.threads import update_thread

CHECK_RUN, SUMMARY = "the check run", "the summary"


def publish(
    api: Api,
    pull: Pull,
    conversation: Conversation,
    change: Change,
    review: Review,
    state: ReviewState,
    *,
    anew: bool = False,
) -> dict[str, GitHubError]:
    """Returns what could not be written. One failure does not stop the other writes.

    The review goes first: its comments carry their findings, so a run that dies before the summary
    leaves enough for the next to go on without repeating itself.
    """
    failures: dict[str, GitHubError] = {}

    @contextmanager
    def writing(what: str) -> Iterator[None]:
        try:
            yield
        except GitHubError as error:
            failures[what] = error

    threads, posted = set(conversation.threads), {*state.posted, *conversation.threads}
    wanted = [
        finding
        for finding in review.findings
        if finding.inline and finding.fingerprint not in posted and change.anchor(finding.place)
    ]
    recorded = recorded_findings(conversation).keys() | threads
    unrecorded = [f for f in review.findings if review.blocks(f) and f.fingerprint not in recorded]
    with writing("the review"):
        threads.update(f.fingerprint for f in post_review(api, pull, review, change, wanted, unrecorded))
        posted.update(finding.fingerprint for finding in wanted)
    with writing(SUMMARY):
        write_summary(api, pull, conversation, review, state.but(posted=tuple(sorted(posted))), threads)
    with writing("the threads"):
        for finding in state.findings:
            if thread := conversation.threads.get(finding.fingerprint):
                update_thread(api, pull, review, thread, finding)
    return failures | write_checks(api, pull, with_failures(review, failures), anew=anew)


def write_checks(api: Api, pull: Pull, review: Review, *, anew: bool = False) -> dict[str, GitHubError]:
    try:
        for gate in review.gates:
            write_check(api, pull, review, gate, anew=anew)
    except GitHubError as error:
        return {CHECK_RUN: error}
    return {}


def with_failures(review: Review, failures: Mapping[str, GitHubError]) -> Review:
    """A token that may not write is a choice, or a fork's lot. Other failures leave a run unfinished."""
    lost = (
        f"Could not write {what}. {error}"
        for what, error in failures.items()
        if not isinstance(error, ForbiddenError)
    )
    return replace(review, unposted=" ".join(lost))
