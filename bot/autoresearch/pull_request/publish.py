"""Brings a pull request into line with a review, writing only the difference."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from autoresearch.domain.results import Review
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.checks import write_check
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.pulls import Pull
from autoresearch.github.reviews import post_review
from autoresearch.github.stored_state import read_review_state, recorded_findings
from autoresearch.github.summary import split_summary, write_summary
from autoresearch.github.threads import update_thread
from autoresearch.pull_request.status import replace_status, status_of, with_decision
from autoresearch.reports.markdown import details, status, under_review
from autoresearch.review.run import ReviewRun
from autoresearch.review.tracking.status import keep_blockers
from autoresearch.settings.schema import Mode

CHECK_RUN, _SUMMARY, _ANYTHING = "the check run", "the summary", "anything"


class SupersededError(UnavailableError):
    def __init__(self, head: str) -> None:
        super().__init__(
            f"The pull request has moved on to {head[:7]}, so nothing was posted.",
            "That commit gets its own review.",
        )
        self.head = head


@dataclass
class Published:
    run: ReviewRun
    will_retry: bool = False
    failures: dict[str, GitHubError] = field(default_factory=dict)
    """What could not be written, and why."""
    status: Review = field(init=False)
    """What the summary says of the required check."""

    @contextmanager
    def writing(self, what: str) -> Iterator[None]:
        """A token that may not write is a choice, or a fork's lot. Any other failure is INCOMPLETE."""
        try:
            yield
        except GitHubError as error:
            if self.will_retry and error.temporary:
                raise
            self.failures[what] = error
            if not isinstance(error, ForbiddenError):
                unposted = f"{self.run.coverage.unposted} Could not write {what}. {error}".strip()
                self.run = replace(self.run, coverage=replace(self.run.coverage, unposted=unposted))

    @property
    def has_check(self) -> bool:
        return CHECK_RUN not in self.failures and _ANYTHING not in self.failures

    def require_record(self) -> None:
        """A command has taken effect only if the state was written."""
        for what in (_ANYTHING, _SUMMARY):
            if what in self.failures:
                raise self.failures[what]

    @property
    def forbidden(self) -> dict[str, GitHubError]:
        return {what: error for what, error in self.failures.items() if isinstance(error, ForbiddenError)}


def _write_comments(api: Api, pull: Pull, conversation: Conversation, published: Published) -> None:
    """The review goes first: its comments carry their findings, so a run that dies before the summary
    leaves enough for the next to go on without repeating itself.
    """
    review, state, change = published.run.review, published.run.state, published.run.target.change
    threads, posted = set(conversation.threads), {*state.posted, *conversation.threads}
    wanted = [
        f for f in review.findings if f.inline and f.fingerprint not in posted and change.anchor(f.place)
    ][: review.settings.max_comments]
    recorded = recorded_findings(conversation).keys() | threads
    unrecorded = [f for f in review.findings if review.blocks(f) and f.fingerprint not in recorded]
    # What shadow mode withholds is not marked as posted, so the first run in another mode posts it.
    if review.mode is not Mode.SHADOW:
        with published.writing("the review"):
            threads.update(f.fingerprint for f in post_review(api, pull, review, change, wanted, unrecorded))
            posted.update(finding.fingerprint for finding in wanted)
    published.status = status_of(published.run)
    with published.writing(_SUMMARY):
        write_summary(
            api,
            pull,
            conversation,
            with_decision(state.but(posted=tuple(sorted(posted))), published.status),
            status(published.status, pull.url),
            lambda room: details(review, limit=room, repository_url=pull.repository_url, threads=threads),
        )
    with published.writing("the threads"):
        for finding in state.findings:
            if thread := conversation.threads.get(finding.fingerprint):
                update_thread(api, pull, review, thread, finding)


def _record_late_run(api: Api, pull: Pull, conversation: Conversation, run: ReviewRun) -> None:
    """Nothing is posted on a commit that is no longer the head, but what it cost and found is kept."""
    if run.found and run.found.usage.calls:
        stored, threshold = read_review_state(conversation), run.target.settings.fail_on.severity
        state = stored.but(
            mode=run.review.mode,
            spent_usd=stored.spent_usd + run.found.usage.cost_usd,
            findings=keep_blockers(stored.findings, run.found.findings, threshold),
        )
        overtaken = stored.verdicts and stored.verdicts.head == conversation.head
        top = split_summary(conversation, stored)[0] if overtaken else ""
        with suppress(GitHubError):
            replace_status(api, pull, conversation, state, top or under_review(conversation.head))


def publish(
    api: Api, pull: Pull, run: ReviewRun, *, anew: bool = False, will_retry: bool = False
) -> Published:
    """`anew` writes the checks even if they are unchanged.

    One failure does not stop the other writes, unless it may pass and the caller `will_retry`.
    """
    published = Published(run, will_retry)
    # In the merge queue, nothing is posted on the pull request.
    if not pull.queued:
        with published.writing(_ANYTHING):
            conversation = read_conversation(api, pull.address)
        if published.failures:
            return published
        if conversation.head != pull.head:
            _record_late_run(api, pull, conversation, run)
            raise SupersededError(conversation.head)
        read_review_state(conversation)  # raises if a newer release has written here since the review began
        _write_comments(api, pull, conversation, published)
    with published.writing(CHECK_RUN):
        for gate in run.review.gates:
            write_check(api, pull, published.run.review, gate, anew=anew)
    if (
        not pull.queued
        and published.run.review.unposted not in published.status.unposted
        and "ship" in run.review.gates
    ):
        # A later write failed, which makes the check INCOMPLETE.
        with suppress(GitHubError):
            conversation, published.status = read_conversation(api, pull.address), published.run.review
            if _SUMMARY not in published.failures:
                state = with_decision(read_review_state(conversation), published.status)
                replace_status(api, pull, conversation, state, status(published.status, pull.url))
    return published
