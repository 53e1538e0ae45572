"""Reads what the check came to on a repository's pull requests, from the state in our comments."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from autoresearch.domain.outcomes import ChangeOutcome
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, Thread, own_comment, replies_in_threads
from autoresearch.github.errors import ForbiddenError
from autoresearch.github.fates import fate_of, maintainers
from autoresearch.github.graphql import all_nodes, owner_and_name, read_query
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.github.pulls import PullAddress
from autoresearch.github.replies import progress_in
from autoresearch.github.stored_state import read_review_state, summary_state
from autoresearch.progress import say
from autoresearch.state.outcome import PullFacts, awaits_verdict, outcome_of
from autoresearch.state.record import NewerRecordError

_FIELDS = read_query("outcomes")
_VARIABLES = "$owner: String!, $name: String!, $size: Int!, $comments: String, $reviewThreads: String"
_ONE = f"""query Outcome({_VARIABLES}, $number: Int!) {{
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ ...Reviewed }} }}
}}
{_FIELDS}"""
_LATEST = f"""query Outcomes({_VARIABLES}, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(first: $size, after: $after, orderBy: {{ field: UPDATED_AT, direction: DESC }}) {{
      pageInfo {{ hasNextPage endCursor }}
      nodes {{ ...Reviewed }}
    }}
  }}
}}
{_FIELDS}"""
_LISTS = ("comments", "reviewThreads")
# GitHub ends a query after ten seconds, and a summary with its state can be 65 kB.
_PAGE, _PAGE_OF_ONE = 20, 100
_MOST_PEOPLE = 200
# GitHub ends a job after this long, so a verdict that is missing by then is not going to come.
_LONGEST_JOB = timedelta(hours=6)


def _account(comment: Any) -> str:
    """With the suffix that sets an App apart from a person of the same name."""
    author = comment["author"] or {"login": "ghost", "__typename": "User"}
    return str(author["login"]).lower() + ("[bot]" if author["__typename"] == "Bot" else "")


def _is_under_way(node: Any, conversation: Conversation) -> bool:
    if node["closedAt"] or datetime.now(UTC) - _date(node) > _LONGEST_JOB:
        return False
    state = summary_state(conversation)
    return bool(state and awaits_verdict(state, node["headRefOid"]))


def _date(node: Any) -> datetime:
    return datetime.fromisoformat(node["closedAt"] or node["updatedAt"])


class OutcomeReader:
    """It believes the comments of the token's own account, and of `accounts`."""

    def __init__(self, api: Api, repository: str, accounts: Collection[str] = ()) -> None:
        self._api, self._accounts = api, {account.lower() for account in accounts}
        self._repository = owner_and_name(repository)
        self._may_write = maintainers(api, PullAddress(repository, 0), _MOST_PEOPLE)
        self.knows_maintainers = True
        """GitHub may refuse to tell a token that can only read."""
        self.unreadable: list[int] = []
        """The pull requests whose state is damaged, edited, or from a newer release."""
        self.unreviewed: list[int] = []
        self.drafts: list[int] = []
        self.under_way: list[int] = []
        self.strangers: Counter[str] = Counter()
        """Who else has written a summary on those with no review."""

    def _is_maintainer(self, login: str) -> bool:
        try:
            return self.knows_maintainers and self._may_write(login)
        except ForbiddenError:
            self.knows_maintainers = False
            return False

    def _node(self, number: int, **cursors: str | None) -> Any:
        data = self._api.query(_ONE, **self._repository, number=number, size=_PAGE_OF_ONE, **cursors)
        return data["repository"]["pullRequest"]

    def _conversation(self, comments: list[Any], threads: list[Any]) -> Conversation:
        for comment in filter(None, [*comments, *(c for t in threads for c in t["comments"]["nodes"])]):
            comment["viewerDidAuthor"] = comment["viewerDidAuthor"] or _account(comment) in self._accounts
        # After a move from the Action to the App, each has a summary. The later one is in use.
        posted = list(filter(None, map(own_comment, reversed(comments))))
        replies = [comment for comment in posted if comment.marker.kind is MarkerKind.REPLY]
        opened = {
            first.marker.key: Thread(thread["id"], first, thread["isResolved"], False, False)
            for thread in threads
            if (first := own_comment(next(iter(thread["comments"]["nodes"]), None)))
        }
        return Conversation("", posted, [], opened, replies + replies_in_threads(threads))

    def _reviewed(self, node: Any, conversation: Conversation, threads: list[Any]) -> ChangeOutcome | None:
        if not summary_state(conversation):
            return None
        state, by_id = read_review_state(conversation), {thread["id"]: thread for thread in threads}
        nodes = {key: by_id[thread.id] for key, thread in conversation.threads.items()}
        fates = {
            f.fingerprint: fate[0]
            for f in state.findings
            if (fate := fate_of(f, nodes.get(f.fingerprint), node["merged"], self._is_maintainer))
        }
        answers = sum(reply.spent_usd for reply in progress_in(conversation.replies))
        facts = PullFacts(node["number"], node["title"], node["headRefOid"], _date(node), node["merged"])
        return outcome_of(state, facts, fates, answers)

    def _outcome(self, node: Any) -> ChangeOutcome | None:
        if node["isDraft"]:
            self.drafts.append(node["number"])
            return None
        _, nodes = all_nodes(node, _LISTS, partial(self._node, node["number"]))
        comments, threads = nodes["comments"], nodes["reviewThreads"]
        conversation = self._conversation(comments, threads)
        if not conversation.summary:
            self.unreviewed.append(node["number"])
            marked = ((_account(comment), Marker.of(comment["body"])) for comment in comments)
            self.strangers.update(
                {by for by, marker in marked if marker and marker.kind is MarkerKind.SUMMARY}
            )
            return None
        try:
            if _is_under_way(node, conversation):
                self.under_way.append(node["number"])
                return None
            outcome = self._reviewed(node, conversation, threads)
        except NewerRecordError:
            outcome = None
        if not outcome:
            self.unreadable.append(node["number"])
        return outcome

    def one(self, number: int) -> ChangeOutcome | None:
        return self._outcome(self._node(number))

    def _latest(self) -> Iterator[Any]:
        after, seen = None, set[int]()
        while True:
            data = self._api.query(_LATEST, **self._repository, size=_PAGE, after=after)
            page = data["repository"]["pullRequests"]
            # One that is updated meanwhile shifts the pages.
            nodes = [node for node in page["nodes"] if node and node["number"] not in seen]
            seen.update(node["number"] for node in nodes)
            yield from nodes
            if not page["pageInfo"]["hasNextPage"]:
                return
            say(f"Read {len(seen):,} pull requests")
            after = page["pageInfo"]["endCursor"]

    def between(self, start: datetime, end: datetime) -> list[ChangeOutcome]:
        """Those that were closed in that time, or are open and were last active in it. The latest first."""
        outcomes = []
        for node in self._latest():
            if datetime.fromisoformat(node["updatedAt"]) < start:
                break
            if start <= _date(node) < end and (outcome := self._outcome(node)):
                outcomes.append(outcome)
        return sorted(outcomes, key=lambda outcome: outcome.date, reverse=True)
