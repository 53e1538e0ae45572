"""Shows a model the conversation in which a command was given."""

from autoresearch.commands.thread import Post, unsigned
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.pull_request.comments.pending import PendingCommand
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clipped

_LONGEST_COMMENT, _LONGEST_THREAD = 8_000, 60_000


def thread_of(pending: PendingCommand) -> str:
    """Only what was there before our reply, so that a resumed run asks the same questions."""
    discussion = pending.discussion
    opening = f"Title: {discussion.title}\n\n{unsigned(clipped(discussion.body, 2 * _LONGEST_COMMENT))}"
    kept: list[str] = []
    room = _LONGEST_THREAD
    for said in reversed(discussion.comments):
        marker = Marker.of(said.body)
        if (
            said.id >= pending.reply.id
            or said.id == pending.command.comment.id
            or (marker and marker.kind is not MarkerKind.REPLY)
        ):
            continue
        body = said.body.removeprefix(str(marker)) if marker else said.body
        text = str(Post(said.author, clipped(body, _LONGEST_COMMENT), ours=bool(marker)))
        room -= len(text)
        if room < 0:
            kept.append("(Earlier comments are left out.)")
            break
        kept.append(text)
    return mask_secrets("\n\n".join([opening, *reversed(kept)]))
