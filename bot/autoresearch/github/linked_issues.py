"""Reads the issues that a pull request says it closes.

Only those of its own repository are read. Another's may be private, and what we read can end up in a comment.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from autoresearch.domain.issues import Issue
from autoresearch.github.api import Api
from autoresearch.github.errors import ForbiddenError, GitHubError
from autoresearch.github.graphql import owner_and_name, read_query
from autoresearch.github.pulls import Pull
from autoresearch.text.markdown import plain_words

MOST_LINKED = 3
_NOT_FOUND = 404
_LINKS = read_query("linked_issues")
# REST would follow an issue that was transferred into its new repository.
_ISSUE = """query LinkedIssue($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issueOrPullRequest(number: $number) { ... on Issue { title body repository { nameWithOwner } } }
  }
}"""
_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[:\s]{1,9}"
    r"(?:([\w.-]{1,100}/[\w.-]{1,100})?#|GH-|(https?://\S{1,300}?)/issues/)(\d{1,9})\b",
    re.IGNORECASE,
)
_FOREIGN = "A linked issue in another repository was not read."


class LinkedIssues(NamedTuple):
    issues: tuple[Issue, ...] = ()
    notes: tuple[str, ...] = ()
    """What was not read, and why."""


def _in_description(pull: Pull) -> Iterator[int | None]:
    """GitHub links these only on a pull request into the default branch. None is another repository's."""
    own = ("", pull.address.repository.casefold(), pull.repository_url.casefold())
    for repository, url, number in _CLOSES.findall(plain_words(pull.description)):
        yield int(number) if (repository or url).casefold() in own else None


def _why(error: GitHubError) -> str:
    return "Give the token `issues: read`." if isinstance(error, ForbiddenError) else error.problem


def read_linked_issues(api: Api, pull: Pull) -> LinkedIssues:
    """It raises nothing for what GitHub will not give: a review can do without."""
    repository = owner_and_name(pull.address.repository)
    links, issues, notes = list(_in_description(pull)), list[Issue](), list[str]()

    def is_own(node: dict[str, dict[str, str]] | None) -> bool:
        return bool(node and node["repository"]["nameWithOwner"] == pull.address.repository)

    try:
        data = api.query(_LINKS, **repository, number=pull.address.number)
        nodes = (data["repository"]["pullRequest"]["closingIssuesReferences"] or {}).get("nodes") or ()
        links += [node["number"] if is_own(node) else None for node in nodes]
    except GitHubError as error:
        if not links:
            notes.append(f"Could not look for a linked issue. {_why(error)}")
    numbers = list(dict.fromkeys(filter(None, links)))
    for number in numbers[:MOST_LINKED]:
        try:
            node = api.query(_ISSUE, **repository, number=number)["repository"]["issueOrPullRequest"]
        except GitHubError as error:
            why = "This repository has no such issue." if error.status == _NOT_FOUND else _why(error)
            notes.append(f"Issue {number} was not read. {why}")
            continue
        if is_own(node):
            issues.append(Issue(number=number, title=node["title"], body=node["body"]))
        elif node:
            notes.append(_FOREIGN)
    if None in links:
        notes.append(_FOREIGN)
    if numbers[MOST_LINKED:]:
        notes.append(f"Only the first {MOST_LINKED} of the {len(numbers)} linked issues were read.")
    return LinkedIssues(tuple(issues), tuple(dict.fromkeys(notes)))
