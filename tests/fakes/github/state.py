"""What the fake remembers. Tests read and change these records directly."""

import itertools
from dataclasses import dataclass, field
from datetime import UTC, datetime

from .payloads import event_payload
from .repository import Repository

ACTIONS_BOT = "github-actions[bot]"

# GitHub's ids have outgrown 32 bits. One sequence for all kinds makes an id used on the wrong route a 404.
next_id = itertools.count(3_000_000_001).__next__


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@dataclass(frozen=True)
class Token:
    login: str
    write: frozenset


@dataclass(kw_only=True)
class Comment:
    id: int = field(default_factory=next_id)
    body: str
    author: str
    editor: str | None = None
    created_at: str = field(default_factory=now)
    edited_at: str | None = None

    def edit(self, body, by="someone"):
        self.body, self.editor, self.edited_at = body, by, now()


@dataclass(kw_only=True)
class Review(Comment):
    event: str | None
    commit_id: str

    @property
    def state(self):
        states = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}
        return states.get(self.event, "PENDING")


@dataclass(kw_only=True)
class Thread:
    """Its lines are those it was posted on, at `commit_id`."""

    id: str = field(default_factory=lambda: f"PRRT_{next_id()}")
    review_id: int
    commit_id: str
    path: str
    line: int
    side: str
    start_line: int | None
    start_side: str | None
    comment: Comment
    resolved: bool = False
    resolved_by: str | None = None

    def resolve(self, by="maintainer"):
        self.resolved, self.resolved_by = True, by

    def unresolve(self):
        self.resolved, self.resolved_by = False, None


@dataclass(kw_only=True)
class Pull:
    id: int = field(default_factory=next_id)
    repository: Repository
    number: int
    head: str
    base: str
    title: str
    body: str
    draft: bool
    author: str
    fork: bool
    state: str = "open"
    reviews: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    comments: list = field(default_factory=list)

    @property
    def head_sha(self):
        return self.repository.commit(f"refs/heads/{self.head}")

    @property
    def base_sha(self):
        return self.repository.commit(f"refs/heads/{self.base}")

    @property
    def html_url(self):
        return f"{self.repository.html_url}/pull/{self.number}"

    def event(self, action="opened"):
        return event_payload(self, action)

    def comment(self, body, author="someone"):
        comment = Comment(body=body, author=author)
        self.comments.append(comment)
        return comment

    def reviews_seen_by(self, login):
        return [review for review in self.reviews if review.event or review.author == login]


@dataclass(kw_only=True)
class CheckRun:
    id: int = field(default_factory=next_id)
    app: str
    name: str
    head_sha: str
    status: str = "queued"
    conclusion: str | None = None
    external_id: str = ""
    details_url: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = None
    annotations: list = field(default_factory=list)
