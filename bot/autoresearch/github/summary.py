"""Writes the one summary comment, which also carries the state."""

from collections.abc import Callable

from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, Posted, read_conversation
from autoresearch.github.markers import Marker, MarkerKind, encode
from autoresearch.github.pulls import Pull
from autoresearch.github.replies import change_comment
from autoresearch.github.state_parts import lay_out
from autoresearch.github.stored_state import BODY_BYTES, shrink_state
from autoresearch.settings.schema import Mode
from autoresearch.state.review import ReviewState

_PART = "<sub>Autoresearch's record of this review continues here. Deleting it costs a full review.</sub>"
_SHADOW = (
    "<sub>Autoresearch is in shadow mode: it posts no review and blocks nothing. This comment holds its "
    "record, and [its checks]({url}/checks) say what the verdict would have been.</sub>\n"
)


def _create(api: Api, pull: Pull, marker: Marker, text: str) -> None:
    api.write(
        "POST",
        f"{pull.address.root}/issues/{pull.address.number}/comments",
        {"body": f"{marker}{text}"},
        landed=lambda: any(
            posted.marker == marker for posted in read_conversation(api, pull.address).comments
        ),
    )


def _write(api: Api, pull: Pull, posted: Posted | None, marker: Marker, text: str) -> None:
    """In place if it can be, as a new comment notifies everyone."""
    body = f"{marker}{text}"
    current = posted is not None and posted.marker == marker and posted.body.strip() == body.strip()
    if not current and not (posted and change_comment(api, pull.address, "PATCH", posted.id, {"body": body})):
        _create(api, pull, marker, text)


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
    """`details` is given the bytes that are left. The parts go first, as the summary names their state."""
    hidden = state.mode is Mode.SHADOW
    status = _SHADOW.format(url=pull.url) if hidden else status
    stored = shrink_state(state, conversation).but(status_lines=status.count("\n"))
    marker, parts = lay_out(encode(stored), conversation)
    for posted, part in parts:
        _write(api, pull, posted, part, _PART)
    text = status if hidden else f"{status}\n{details(BODY_BYTES - len(f'{marker}{status} '.encode()))}"
    _write(api, pull, conversation.summary, marker, text)
    for comment in conversation.comments:
        if comment is not conversation.summary and comment.marker.kind is not MarkerKind.PART:
            change_comment(api, pull.address, "DELETE", comment.id)
