"""Reads what became of our findings on a repository's recent pull requests. It draws no conclusion."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from autoresearch.domain.feedback import Feedback, FindingFate
from autoresearch.domain.findings import Finding, Status
from autoresearch.github.api import Api
from autoresearch.github.conversation import Conversation, Thread, own_comment
from autoresearch.github.graphql import owner_and_name, read_query
from autoresearch.github.pulls import PullAddress
from autoresearch.github.replies import may_write
from autoresearch.github.stored_state import read_review_state
from autoresearch.state.record import NewerRecordError
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact_and_clip

_QUERY = read_query("fates")
RECENT_PULLS, MOST_PEOPLE = 40, 10
# GitHub ends a query after ten seconds, and a summary with its state can be 65 kB.
_PAGE = 20
_SHORT = 200


@dataclass(frozen=True)
class PastPull:
    number: int
    findings: tuple[Finding, ...]
    """As its last review left them."""
    feedback: tuple[Feedback, ...]
    """For each of them that has come to something."""


def _login(actor: Any) -> str:
    return str(actor["login"]) if actor else ""


def maintainers(api: Api, address: PullAddress, most: int = MOST_PEOPLE) -> Callable[[str], bool]:
    """Past the limit, people count as strangers."""
    known: dict[str, bool] = {}

    def is_maintainer(login: str) -> bool:
        if login and not login.endswith("[bot]") and login not in known and len(known) < most:
            known[login] = may_write(api, address, login)
        return known.get(login, False)

    return is_maintainer


def fate_of(
    finding: Finding, thread: Any, merged: bool, is_maintainer: Callable[[str], bool]
) -> tuple[FindingFate, str] | None:
    """With the maintainer who decided it, if one did. `thread` is None if it has none."""
    if finding.status is Status.FIXED:
        return FindingFate.FIXED, ""
    if finding.status is Status.WITHDRAWN:
        return FindingFate.WITHDRAWN, ""
    if finding.dismissal:
        return FindingFate.DISMISSED, finding.dismissal.by
    if thread is None:
        return None
    votes = filter(None, thread["opening"]["nodes"][0]["reactions"]["nodes"])
    if voter := next(filter(is_maintainer, (_login(vote["user"]) for vote in votes)), ""):
        return FindingFate.VOTED_DOWN, voter
    if thread["isResolved"] and thread["isOutdated"]:
        # People resolve a thread as they push its fix, before a review has seen that.
        return FindingFate.FIXED, ""
    if thread["isResolved"] and is_maintainer(resolver := _login(thread["resolvedBy"])):
        return FindingFate.DISMISSED, resolver
    return (FindingFate.IGNORED, "") if merged and finding.is_open and not thread["isOutdated"] else None


def _reason(finding: Finding, thread: Any, by: str) -> str:
    if finding.dismissal:
        return finding.dismissal.reason
    replies = filter(None, thread["talk"]["nodes"][1:]) if thread and by else ()
    return " ".join(reply["body"] for reply in replies if _login(reply["author"]) == by)


def _past_pull(node: Any, is_maintainer: Callable[[str], bool]) -> PastPull:
    threads: dict[str, Thread] = {}
    thread_nodes: dict[str, Any] = {}
    for each in filter(None, node["reviewThreads"]["nodes"]):
        if comment := own_comment(next(iter(each["opening"]["nodes"]), None)):
            threads[comment.marker.key] = Thread(each["id"], comment, each["isResolved"], False, False)
            thread_nodes[comment.marker.key] = each
    comments = list(filter(None, map(own_comment, node["comments"]["nodes"])))
    try:
        findings = read_review_state(Conversation("", comments, [], threads, [])).findings
    except NewerRecordError:
        findings = ()
    feedback = []
    for finding in findings:
        thread = thread_nodes.get(finding.fingerprint)
        if decided := fate_of(finding, thread, node["merged"], is_maintainer):
            fate, by = decided
            feedback.append(
                Feedback(
                    pull=node["number"],
                    fingerprint=finding.fingerprint,
                    title=finding.title,
                    description=clip(finding.description, _SHORT),
                    path=finding.place.path,
                    fate=fate,
                    by=by,
                    by_author=bool(by) and by.lower() == _login(node["author"]).lower(),
                    reason=one_line(redact_and_clip(_reason(finding, thread, by), _SHORT)),
                )
            )
    return PastPull(node["number"], findings, tuple(feedback))


def past_pulls(api: Api, address: PullAddress, most: int = RECENT_PULLS) -> Iterator[PastPull]:
    """Of the repository at `address`, the most recently active first.

    It takes a request for every twenty, and one for each person who voted or resolved, up to `MOST_PEOPLE`.
    """
    repository = owner_and_name(address.repository)
    after, is_maintainer = None, maintainers(api, address)
    for done in range(0, most, _PAGE):
        data = api.query(_QUERY, **repository, first=min(_PAGE, most - done), after=after)
        page = data["repository"]["pullRequests"]
        yield from (_past_pull(node, is_maintainer) for node in page["nodes"] if node)
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
