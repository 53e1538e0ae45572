"""Keeps each finding's thread in step with the finding."""

from contextlib import suppress

from autoresearch.core.findings import Finding, Status
from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState
from autoresearch.github.api import Api, ForbiddenError
from autoresearch.github.conversation import Thread
from autoresearch.github.markers import Kind, Marker, decode, encode
from autoresearch.github.pulls import Pull
from autoresearch.reports.markdown import finding_comment

_TOGGLE = "mutation($id: ID!) {{ {}(input: {{threadId: $id}}) {{ thread {{ id }} }} }}"


def _kind(finding: Finding) -> Kind:
    return Kind.FIXED if finding.status is Status.FIXED else Kind.FINDING


def thread_body(review: Review, finding: Finding, *, suggest: bool) -> str:
    marker = Marker(_kind(finding), finding.fingerprint, encode(ReviewState(findings=(finding,))))
    return f"{marker}{finding_comment(review, finding, suggest=suggest)}"


def _outdated(thread: Thread, finding: Finding) -> bool:
    shown = decode(thread.comment.marker.payload)
    shown_dismissed = shown is not None and shown.findings[0].status is Status.DISMISSED
    if finding.status is Status.DISMISSED:
        return finding.dismissal is not None and not shown_dismissed
    regraded = shown is not None and finding.is_open and shown.findings[0].severity is not finding.severity
    return regraded or shown_dismissed or thread.comment.marker.kind is not _kind(finding)


def update_thread(api: Api, pull: Pull, review: Review, thread: Thread, finding: Finding) -> None:
    """The comment is edited last, so one that is up to date shows that nothing is left to do."""
    if not _outdated(thread, finding):
        return
    if thread.can_toggle and thread.resolved == finding.is_open:
        # Resolving takes `contents: write`, which the workflow need not grant.
        with suppress(ForbiddenError):
            api.mutate(
                _TOGGLE.format("unresolveReviewThread" if thread.resolved else "resolveReviewThread"),
                id=thread.id,
            )
    body = thread_body(review, finding, suggest=False)
    api.write("PATCH", f"{pull.address.root}/pulls/comments/{thread.comment.id}", {"body": body})
