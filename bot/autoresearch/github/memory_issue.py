"""The one issue that holds a team's memory: a hidden record, and a list that maintainers may edit."""

import base64
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autoresearch.domain.team_rules import Teaching, TeamRule
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.github.api import Api
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.graphql import owner_and_name, read_query
from autoresearch.github.markers import Marker, MarkerKind
from autoresearch.github.pulls import PullAddress
from autoresearch.github.replies import may_write
from autoresearch.github.stored_state import BODY_BYTES
from autoresearch.reports.memory import issue_text, listed_rules, rule_line
from autoresearch.state.memory import LONGEST_RULE, MOST_RULES, TeamMemory
from autoresearch.text.fitting import fits
from autoresearch.text.redaction import redact

_QUERY = read_query("memory_issue")
# GitHub's filter by author misses an App's issues on Enterprise Cloud, so a label finds it.
LABEL = "autoresearch-memory"
_TITLE = "Autoresearch: this team's rules"
_ATTEMPTS, _SETTLING_SECONDS = 3, 2
_GONE = 410


@dataclass(frozen=True)
class MemoryIssue:
    """With a number of 0 there is none yet."""

    number: int = 0
    url: str = ""
    memory: TeamMemory = field(default_factory=TeamMemory)
    points_left: int | None = None
    """Of the token's hourly limit for GraphQL, if it has one."""


def _recorded(body: str) -> TeamMemory:
    """If the record is damaged, the list still has the rules."""
    marker = Marker.of(body.lstrip())
    try:
        return TeamMemory.read(zlib.decompress(base64.b64decode(marker.payload if marker else "")))
    except (ValueError, zlib.error):
        return TeamMemory()


def _require_room(memory: TeamMemory, where: str) -> None:
    if len(memory.in_force) > MOST_RULES:
        raise UsageError(f"{where} may hold {MOST_RULES} rules.", "Remove some, or move them to REVIEW.md.")
    if any(len(rule.text) > LONGEST_RULE for rule in memory.in_force):
        raise UsageError(
            f"{where} takes rules of up to {LONGEST_RULE} characters.", "Shorten or split the rule."
        )


def _as_edited(memory: TeamMemory, body: str, source: Teaching) -> TeamMemory:
    """What the list now says counts, and what differs from the record is the editor's."""
    known = {line: rule.text for rule in memory.in_force for line in listed_rules(rule_line(rule))}
    rules = [TeamRule(text=known.get(line) or redact(line), source=source) for line in listed_rules(body)]
    kept = {rule.id for rule in rules}
    memory = memory.forgetting([rule.id for rule in memory.in_force if rule.id not in kept], source)
    # One past the limit is enough to refuse them.
    for rule in list({rule.id: rule for rule in rules}.values())[: MOST_RULES + 1]:
        memory = memory.remembering(rule)
    return memory


def _memory(api: Api, address: PullAddress, node: Any) -> TeamMemory:
    memory, editor = _recorded(node["body"]), node["editor"] or {"__typename": "", "login": "ghost"}
    is_ours, is_person = editor["login"] == node["author"]["login"], editor["__typename"] == "User"
    # With a person's token, our own edits cannot be told from that person's.
    if not node["lastEditedAt"] or (is_ours and not is_person):
        return memory
    if not (is_ours or (is_person and may_write(api, address, editor["login"]))):
        raise UsageError(
            f"The issue {node['url']} was last edited by `{editor['login']}`, who is not a maintainer.",
            "Check its rules, then edit and save it yourself.",
        )
    source = Teaching(by=editor["login"], on=node["number"], at=node["lastEditedAt"])
    memory = _as_edited(memory, node["body"], source)
    _require_room(memory, f"The issue {node['url']}")
    return memory


def read_memory(api: Api, address: PullAddress) -> MemoryIssue:
    """Of the repository at `address`. One request, and a second after an edit by hand."""
    repository = owner_and_name(address.repository)
    try:
        data = api.query(_QUERY, **repository, label=LABEL)
    except ForbiddenError as error:
        remedy = "Give the job `issues: read`, or set `memory: false`."
        raise ForbiddenError(error.problem, remedy, error.status) from None
    points = data["rateLimit"] and data["rateLimit"]["remaining"]
    # Closed ones too, since bots close issues that look stale.
    nodes = (node for node in data["repository"]["issues"]["nodes"] if node and node["viewerDidAuthor"])
    # Other workflows open issues under the same account, and it takes no write access to label one.
    node = next((n for n in nodes if Marker.of(n["body"].lstrip()) or n["title"] == _TITLE), None)
    if node is None:
        return MemoryIssue(points_left=points)
    return MemoryIssue(node["number"], node["url"], _memory(api, address, node), points)


def _write(api: Api, address: PullAddress, issue: MemoryIssue, memory: TeamMemory) -> None:
    payload = base64.b64encode(zlib.compress(memory.model_dump_json().encode(), 9)).decode()
    body = f"{Marker(MarkerKind.MEMORY, f'v{memory.version}', payload)}{issue_text(memory.in_force)}"
    if not fits(body, BODY_BYTES):
        raise UsageError("The memory's issue is full.", "Forget some rules, or move them to REVIEW.md.")
    try:
        if issue.number:
            api.write("PATCH", f"{address.root}/issues/{issue.number}", {"body": body})
        else:
            new = {"title": _TITLE, "body": body, "labels": [LABEL]}
            api.write("POST", f"{address.root}/issues", new, lambda: bool(read_memory(api, address).number))
    except GitHubError as error:
        if not isinstance(error, ForbiddenError) and error.status != _GONE:
            raise
        raise UsageError(
            f"The memory is kept in an issue, which could not be written. {error.problem}",
            "Turn on Issues for this repository, and give the job `issues: write`.",
        ) from None


def change_memory(api: Api, address: PullAddress, change: Callable[[TeamMemory], TeamMemory]) -> MemoryIssue:
    """`change` must do nothing the second time.

    GitHub has no conditional write, so it is read back, and made again if another command has undone it.
    """
    issue = read_memory(api, address)
    for _ in range(_ATTEMPTS):
        if (wanted := change(issue.memory)) == issue.memory:
            return issue
        _require_room(wanted, "The memory")
        _write(api, address, issue, wanted)
        api.wait(_SETTLING_SECONDS)
        issue = read_memory(api, address)
        if not issue.number:
            raise UsageError(
                f"The memory's new issue does not have the label `{LABEL}`, by which it is found.",
                "Add that label to it.",
            )
    if change(issue.memory) != issue.memory:
        raise UnavailableError("Other commands kept changing the memory.", "Post this command again.")
    return issue
