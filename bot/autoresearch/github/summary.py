"""Writes the one summary comment, which also carries the state."""

from collections.abc import Callable

from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, read_conversation
from autoresearch.github.markers import Marker
from autoresearch.github.pulls import Pull
from autoresearch.github.replies import change_comment
from autoresearch.github.stored_state import BODY_BYTES, state_markers
from autoresearch.state.review import ReviewState

_PART = "<sub>Autoresearch's record of this review continues here. Deleting it costs a full review.</sub>"


def _create(api: Api, pull: Pull, marker: Marker, text: str) -> None:
    api.write(
        "POST",
        f"{pull.address.root}/issues/{pull.address.number}/comments",
        {"body": f"{marker}{text}"},
        landed=lambda: any(
            posted.marker == marker for posted in read_conversation(api, pull.address).comments
        ),
    )


def split_summary(conversation: Conversation, state: ReviewState) -> tuple[str, str]:
    """Its status and its details. Both are empty if it is not known where the status ends."""
    if not (conversation.summary and state.status_lines):
        return "", ""
    lines = conversation.summary.body.removeprefix(str(conversation.summary.marker)).split("\n")
    return "\n".join([*lines[: state.status_lines], ""]), "\n".join(lines[state.status_lines :]).strip()


def write_summary(
    api: Api,
    pull: Pull,
    conversation: Conversation,
    state: ReviewState,
    status: str,
    details: Callable[[int], str],
) -> None:
    """`details` is given the bytes that are left.

    New parts go first and old ones last, so that a crash at any point leaves one whole state.
    """
    marker, parts = state_markers(state.but(status_lines=status.count("\n")))
    for part in parts:
        if part not in [comment.marker for comment in conversation.comments]:
            _create(api, pull, part, _PART)
    text = f"{status}\n{details(BODY_BYTES - len(f'{marker}{status} '.encode()))}"
    posted, body = conversation.summary, f"{marker}{text}"
    current = posted is not None and posted.marker == marker and posted.body.strip() == body.strip()
    if not current and not (posted and change_comment(api, pull.address, "PATCH", posted.id, {"body": body})):
        _create(api, pull, marker, text)
    for comment in conversation.comments:
        if comment is not posted and comment.marker not in parts:
            change_comment(api, pull.address, "DELETE", comment.id)
