"""Shows a model the conversation in which a command was given."""

from collections.abc import Iterable

from autoresearch.commands.thread import Post, unsigned
from autoresearch.github.discussion import IssueComment
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.pull_request.comments.pending import PendingCommand
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip

_LONGEST_COMMENT, _LONGEST_THREAD = 8_000, 60_000


def _latest(comments: Iterable[IssueComment], room: int) -> list[str]:
    kept: list[str] = []
    longest = min(_LONGEST_COMMENT, room // 2)
    for said in reversed(list(comments)):
        body = said.body.partition("-->")[2].lstrip() if said.marker else said.body
        text = str(Post(said.author, clip(mask_secrets(body), longest), ours=bool(said.marker)))
        room -= len(text)
        if room < 0:
            kept.append("(Earlier comments are left out.)")
            break
        kept.append(text)
    return kept[::-1]


def _in_review_thread(pending: PendingCommand) -> list[IssueComment]:
    comment = pending.command.comment
    thread = pending.discussion.thread_with(comment)
    return [said for said in thread.comments if said.id < comment.id] if thread else []


def review_thread_of(pending: PendingCommand, room: int) -> str:
    """What was said between a finding and this reply to it."""
    return "\n\n".join(_latest(_in_review_thread(pending)[1:], room))


def thread_of(pending: PendingCommand) -> str:
    """Only what was there before our reply, so that a resumed run asks the same questions."""
    discussion, comment = pending.discussion, pending.command.comment

    def counts(said: IssueComment) -> bool:
        if (marker := Marker.of(said.body)) and marker.kind is not MarkerKind.REPLY:
            return False
        if comment.inline:
            # Review comments are numbered apart from the others.
            return not comment.written_at or said.written_at <= comment.written_at
        return said.id < pending.reply.id and said.id != comment.id

    opening = f"Title: {discussion.title}\n\n{unsigned(clip(discussion.body, 2 * _LONGEST_COMMENT))}"
    comments = [*filter(counts, discussion.comments), *_in_review_thread(pending)]
    return mask_secrets("\n\n".join([opening, *_latest(comments, _LONGEST_THREAD)]))
