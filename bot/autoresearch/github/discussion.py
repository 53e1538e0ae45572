"""Reads an issue or a pull request as a discussion."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from autoresearch.github.api import Api
from autoresearch.github.conversation import Posted, ours
from autoresearch.github.markers import MarkerKind
from autoresearch.github.pulls import PullAddress

_QUERY = files(__package__).joinpath("discussion.graphql").read_text(encoding="utf-8")


@dataclass(frozen=True)
class IssueComment:
    id: int
    author: str
    body: str


@dataclass(frozen=True)
class Discussion:
    title: str
    body: str
    head: str
    """Empty for an issue."""
    comments: list[IssueComment]
    replies: list[Posted]
    """Ours, to slash commands."""


def read_discussion(api: Api, address: PullAddress) -> Discussion:
    owner, name = address.repository.split("/")
    nodes: list[Any] = []
    after = None
    while True:
        data = api.query(_QUERY, owner=owner, name=name, number=address.number, after=after)
        issue = data["repository"]["issueOrPullRequest"]
        nodes += filter(None, issue["comments"]["nodes"])
        after = issue["comments"]["pageInfo"]["endCursor"]
        if not issue["comments"]["pageInfo"]["hasNextPage"]:
            break
    return Discussion(
        title=issue["title"],
        body=issue["body"],
        head=issue.get("headRefOid", ""),
        comments=[
            IssueComment(
                int(node["fullDatabaseId"]), (node["author"] or {}).get("login", "ghost"), node["body"]
            )
            for node in nodes
        ],
        replies=[posted for posted in map(ours, nodes) if posted and posted.marker.kind is MarkerKind.REPLY],
    )
