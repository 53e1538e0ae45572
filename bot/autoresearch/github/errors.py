"""What GitHub's refusals mean, and what to do about them."""

import time
from collections.abc import Mapping
from typing import Any

from autoresearch.errors import UnavailableError
from autoresearch.text.plaintext import clip, one_line

CHECK_ADDRESS = "Check GITHUB_API_URL, and any proxy on the way."
_REMEDIES = {
    401: "Check GITHUB_TOKEN.",
    404: "Check the address, and that GITHUB_TOKEN can see the repository.",
}
# GitHub answers 403 for many things that no permission would mend.
_FORBIDDEN_REMEDIES = {
    "archived": "Unarchive the repository.",
    "locked": "Unlock the conversation.",
    "saml": "Authorize the token for the organization's single sign-on.",
    "ip allow list": "Add this machine's address to the organization's IP allow list.",
}
_MORE_RIGHTS = "Give the token `pull-requests: write` and `checks: write`."
_GRAPHQL_STATUSES = {
    "RATE_LIMITED": 429,
    "RATE_LIMIT": 429,
    "FORBIDDEN": 403,
    "INSUFFICIENT_SCOPES": 403,
    "NOT_FOUND": 404,
    "UNPROCESSABLE": 422,
}


class GitHubError(UnavailableError):
    def __init__(self, problem: str, remedy: str, status: int) -> None:
        super().__init__(problem, remedy)
        self.status = status


class ForbiddenError(GitHubError):
    """The token may not do this, as is normal in a fork's run."""


class GitHubOutageError(GitHubError):
    """GitHub failed, or its answer was lost. The request may have taken effect."""

    temporary = True

    def __init__(self, problem: str, status: int = 0, retry_after: float = 0) -> None:
        super().__init__(problem, "Run it again.", status)
        self.retry_after = retry_after


class RateLimitError(GitHubError):
    """The request was turned away, and did nothing. A wait of 0 means that GitHub named none."""

    temporary = True

    def __init__(self, retry_after: float) -> None:
        remedy = f"Run it again in {retry_after / 60:.0f} minutes."
        super().__init__("GitHub's rate limit is used up.", remedy, 429)
        self.retry_after = retry_after


def _message(answer: Any) -> str:
    data = answer if isinstance(answer, dict) else {}
    details = [item if isinstance(item, str) else item.get("message", "") for item in data.get("errors", [])]
    return clip(one_line(" ".join([str(data.get("message", "")), *details])), 200).rstrip(".")


def _asked_wait(headers: Mapping[str, str]) -> float:
    if headers.get("retry-after", "").isdecimal():
        return max(float(headers["retry-after"]), 1)
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    return 0


def refusal(status: int, headers: Mapping[str, str], answer: Any) -> GitHubError:
    """For any status but a success. The headers' names are in lower case."""
    message, wait = _message(answer), _asked_wait(headers)
    problem = f"GitHub answered {status}: {message}." if message else f"GitHub answered {status}."
    if status == 429 or (status == 403 and (wait or "rate limit" in message.lower())):
        return RateLimitError(wait)
    if status >= 500 or status == 408:
        return GitHubOutageError(problem, status, wait)
    if status == 403:
        remedies = (remedy for cause, remedy in _FORBIDDEN_REMEDIES.items() if cause in message.lower())
        return ForbiddenError(problem, next(remedies, _MORE_RIGHTS), status)
    return GitHubError(
        problem, _REMEDIES.get(status, CHECK_ADDRESS if status < 400 else "Run it again."), status
    )


def graphql_refusal(headers: Mapping[str, str], answer: Any) -> GitHubError:
    """GraphQL's errors come with status 200. Only those of a query that the schema rejects have a code."""
    first = answer["errors"][0]
    if not first.get("type") and "code" in first.get("extensions", {}):
        problem = (
            "This GitHub server does not support a GraphQL query that Autoresearch needs: "
            f"{_message(answer)}."
        )
        return GitHubError(problem, "On Enterprise Server, upgrade to a release that GitHub supports.", 400)
    return refusal(_GRAPHQL_STATUSES.get(first.get("type"), 502), headers, answer)
