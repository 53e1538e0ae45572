"""Reads an issue or a pull request as a discussion."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autoresearch.domain.comments import CommentEvent
from autoresearch.github.api import Api
from autoresearch.github.conversation import Posted, own_comment, replies_in_threads, was_read
from autoresearch.github.graphql import all_nodes, owner_and_name, read_query
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.github.pulls import PullAddress

_QUERY = read_query("discussion")
# Only a thread's first 100 comments are read, and a reply of ours must be among them to be found again.
_FULL_THREAD = 90


@dataclass(frozen=True)
class IssueComment:
    id: int
    author: str
    body: str
    written_at: datetime
    marker: Marker | None
    """Set if it is ours."""
    read: bool
    """In a review thread: whether we have marked it as read."""


@dataclass(frozen=True)
class ReviewThread:
    path: str
    line: int | None
    comments: list[IssueComment]

    @property
    def fingerprint(self) -> str:
        """That of our finding, if one began it."""
        marker = self.comments[0].marker
        return marker.key if marker and marker.kind in (MarkerKind.FINDING, MarkerKind.FIXED) else ""

    @property
    def is_full(self) -> bool:
        return len(self.comments) >= _FULL_THREAD


@dataclass(frozen=True)
class Discussion:
    title: str
    body: str
    head: str
    """Empty for an issue."""
    comments: list[IssueComment]
    replies: list[Posted]
    """Ours, in the main conversation and in review threads."""
    threads: list[ReviewThread]

    def thread_with(self, comment: CommentEvent) -> ReviewThread | None:
        ids = (comment.id, comment.replies_to) if comment.inline else ()
        return next((t for t in self.threads if any(said.id in ids for said in t.comments)), None)


def _comment(node: Any) -> IssueComment:
    posted = own_comment(node)
    return IssueComment(
        id=int(node["fullDatabaseId"]),
        author=(node["author"] or {}).get("login", "ghost"),
        body=node["body"],
        written_at=datetime.fromisoformat(node["createdAt"]),
        marker=posted.marker if posted else None,
        read=was_read(node),
    )


def read_discussion(api: Api, address: PullAddress) -> Discussion:
    def fetch(**cursors: str | None) -> Any:
        data = api.query(_QUERY, **owner_and_name(address.repository), number=address.number, **cursors)
        return data["repository"]["issueOrPullRequest"]

    issue, nodes = all_nodes(fetch(), ("comments", "reviewThreads"), fetch)
    posted = filter(None, map(own_comment, nodes["comments"]))
    return Discussion(
        title=issue["title"],
        body=issue["body"],
        head=issue.get("headRefOid", ""),
        comments=list(map(_comment, nodes["comments"])),
        replies=[
            *(reply for reply in posted if reply.marker.kind is MarkerKind.REPLY),
            *replies_in_threads(nodes["reviewThreads"]),
        ],
        threads=[
            ReviewThread(node["path"], node["line"], comments)
            for node in nodes["reviewThreads"]
            if (comments := [_comment(said) for said in node["comments"]["nodes"] if said])
        ],
    )
