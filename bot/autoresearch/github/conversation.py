"""Reads what we have already posted on a pull request, and what people have on its lines."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from autoresearch.domain.comments import LineComment
from autoresearch.github.api import Api
from autoresearch.github.graphql import all_nodes, owner_and_name, read_query
from autoresearch.github.line_comments import line_comments
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.github.pulls import PullAddress

_QUERY = read_query("conversation")
_LISTS = ("comments", "reviews", "reviewThreads")


@dataclass(frozen=True)
class Posted:
    """A comment or review of ours. If anyone else edited it last, its marker has no payload."""

    id: int
    body: str
    marker: Marker
    inline: bool = False
    """Whether it is a reply in a review thread."""


@dataclass(frozen=True)
class Thread:
    id: str
    comment: Posted
    resolved: bool
    resolved_by_us: bool
    can_toggle: bool
    resolved_by: str = ""


@dataclass(frozen=True)
class Conversation:
    head: str
    comments: list[Posted]
    reviews: list[Posted]
    threads: dict[str, Thread]
    """By fingerprint."""
    replies: list[Posted]
    """To slash commands, and in review threads. They are not among `comments`."""
    unanswered: int = 0
    """How many replies in review threads a model has read, and found to need no answer."""
    line_comments: tuple[LineComment, ...] = ()
    """People's, in threads that are not ours."""

    @property
    def summary(self) -> Posted | None:
        return next((comment for comment in self.comments if comment.marker.kind is MarkerKind.SUMMARY), None)

    @property
    def resolved(self) -> frozenset[str]:
        """The open findings whose thread a person has resolved."""
        return frozenset(
            key
            for key, thread in self.threads.items()
            if thread.resolved
            and not thread.resolved_by_us
            and thread.comment.marker.kind is MarkerKind.FINDING
        )

    @property
    def parts(self) -> list[Posted]:
        return [comment for comment in self.comments if comment.marker.kind is MarkerKind.PART]


def _login(actor: Any) -> str | None:
    return str(actor["login"]).removesuffix("[bot]") if actor else None


def _is_by(node: Any, bot: str) -> bool:
    """A person may have the same login as an App."""
    return bool(node["author"] and node["author"]["__typename"] == "Bot" and _login(node["author"]) == bot)


def own_comment(node: Any, bot: str = "") -> Posted | None:
    if not (node and (_is_by(node, bot) if bot else node["viewerDidAuthor"])):
        return None
    tampered = node["lastEditedAt"] and _login(node["editor"]) != _login(node["author"])
    marker = Marker.of(node["body"])
    if marker is None and tampered and "## Autoresearch: " in node["body"]:
        marker = Marker(MarkerKind.SUMMARY, "0.lost", "")
    if marker is None:
        return None
    return Posted(
        int(node["fullDatabaseId"]), node["body"], marker._replace(payload="") if tampered else marker
    )


def _thread_comments(threads: list[Any]) -> list[Any]:
    return [node for thread in threads for node in thread["comments"]["nodes"] if node]


def replies_in_threads(threads: list[Any]) -> list[Posted]:
    posted = filter(None, map(own_comment, _thread_comments(threads)))
    return [replace(reply, inline=True) for reply in posted if reply.marker.kind is MarkerKind.REPLY]


def was_read(node: Any) -> bool:
    """Whether a comment has our 👀."""
    return any(g["content"] == "EYES" and g["viewerHasReacted"] for g in node.get("reactionGroups") or ())


def _unanswered(threads: list[Any], replies: list[Posted]) -> int:
    read = {f"r{node['fullDatabaseId']}" for node in _thread_comments(threads) if was_read(node)}
    return len(read - {reply.marker.key for reply in replies})


def read_conversation(api: Api, address: PullAddress, bot: str = "") -> Conversation:
    """With the login of a `bot`, it has that one's reviews and threads, for a reader who is someone else."""
    query = partial(api.query, _QUERY, **owner_and_name(address.repository), number=address.number)
    data = query()
    pull, nodes = all_nodes(
        data["repository"]["pullRequest"],
        _LISTS,
        lambda **cursors: query(**cursors)["repository"]["pullRequest"],
    )
    threads: dict[str, Thread] = {}
    said: list[LineComment] = []
    for node in nodes["reviewThreads"]:
        if comment := own_comment(next(iter(node["comments"]["nodes"]), None), bot):
            thread = Thread(
                id=node["id"],
                comment=comment,
                resolved=node["isResolved"],
                resolved_by_us=_login(node["resolvedBy"]) == _login(data["viewer"]),
                can_toggle=node["viewerCanUnresolve" if node["isResolved"] else "viewerCanResolve"],
                resolved_by=_login(node["resolvedBy"]) or "",
            )
            threads.setdefault(comment.marker.key, thread)
        else:
            said += line_comments(node)
    comments, reviews = (
        [found for node in nodes[key] if (found := own_comment(node, bot))] for key in ("comments", "reviews")
    )
    replies = [comment for comment in comments if comment.marker.kind is MarkerKind.REPLY]
    others = [comment for comment in comments if comment.marker.kind is not MarkerKind.REPLY]
    replies += replies_in_threads(nodes["reviewThreads"])
    unanswered = _unanswered(nodes["reviewThreads"], replies)
    return Conversation(pull["headRefOid"], others, reviews, threads, replies, unanswered, tuple(said))
