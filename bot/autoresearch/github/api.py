"""Requests to GitHub, with its manners: rate limits are waited out, and no write is repeated blindly."""

import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import requests
from github import Auth, Github, GithubException
from requests import RequestException
from requests.utils import parse_header_links
from tenacity import RetryCallState, Retrying, retry_if_exception

from autoresearch.errors import UnavailableError
from autoresearch.github.endpoint import Endpoint
from autoresearch.text.masking import mask_data
from autoresearch.text.plaintext import clipped, one_line

_ATTEMPTS = 4
_LONGEST_WAIT_SECONDS = 300
# GitHub asks for a minute's wait when a secondary limit names no time, and allows 80 writes a minute.
_SECONDARY_WAIT_SECONDS = 60
_UNPACED_WRITES = 20
_TIMEOUT_SECONDS = 30


class GitHubError(UnavailableError):
    def __init__(self, problem: str, remedy: str, status: int) -> None:
        super().__init__(problem, remedy)
        self.status = status


class ForbiddenError(GitHubError):
    """The token may not do this, as is normal in a fork's run."""


def _message(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = [item if isinstance(item, str) else item.get("message", "") for item in data.get("errors", [])]
    return clipped(one_line(" ".join([str(data.get("message", "")), *details])), 200).rstrip(".")


def _rate_limit_wait(error: BaseException | None, attempt: int = 0) -> float | None:
    if not isinstance(error, GithubException) or error.status not in (403, 429):
        return None
    headers = {name.lower(): value for name, value in (error.headers or {}).items()}
    if headers.get("retry-after", "").isdigit():
        return float(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        return max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    limited = error.status == 429 or "rate limit" in _message(error).lower()
    return float(_SECONDARY_WAIT_SECONDS * 2**attempt) if limited else None


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, GithubException):
        return error.status >= 500 or _rate_limit_wait(error) is not None
    return isinstance(error, RequestException)


def _wait(state: RetryCallState) -> float:
    assert state.outcome
    asked = _rate_limit_wait(state.outcome.exception(), state.attempt_number - 1)
    return 2.0**state.attempt_number / 4 if asked is None else asked


def _failure(error: GithubException | RequestException) -> GitHubError:
    if isinstance(error, RequestException):
        return GitHubError(f"GitHub could not be reached ({type(error).__name__}).", "Run it again.", 0)
    problem = f"GitHub answered {error.status}: {_message(error)}."
    if error.status == 403:
        return ForbiddenError(problem, "Give the token `pull-requests: write` and `checks: write`.", 403)
    remedies = {
        401: "Check GITHUB_TOKEN.",
        404: "Check the address, and that GITHUB_TOKEN can see the repository.",
    }
    return GitHubError(problem, remedies.get(error.status, "Run it again."), error.status)


def app_token(app_id: str, private_key: str) -> str:
    """What an App shows to act as itself. It lasts a few minutes."""
    return Auth.AppAuth(app_id, private_key).token


class _Current(Auth.Auth):
    def __init__(self, token: Callable[[], str]) -> None:
        self._token = token

    @property
    def token_type(self) -> str:
        return "Bearer"

    @property
    def token(self) -> str:
        return self._token()


class Api:
    """Not safe to share between threads, as PyGithub is not."""

    def __init__(
        self,
        endpoint: Endpoint,
        sleep: Callable[[float], None] = time.sleep,
        credentials: Callable[[], str] | None = None,
        rejected: Callable[[], None] | None = None,
    ) -> None:
        """`credentials` gives the current token, where it expires. Any thread may call it.

        `rejected` is told when GitHub no longer accepts that token; the request is then sent once more.
        """
        self._endpoint = endpoint
        self._credentials = credentials
        self._rejected = rejected
        self._sleep = sleep
        self._writes = 0
        # PyGithub's own retries would send a POST up to eleven times.
        self._requester = Github(
            auth=_Current(lambda: self.token) if credentials or endpoint.token else None,
            base_url=endpoint.api_url,
            retry=None,
            timeout=_TIMEOUT_SECONDS,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester

    @property
    def token(self) -> str:
        return self._credentials() if self._credentials else self._endpoint.token

    def twin(self) -> "Api":
        """For another thread."""
        return Api(self._endpoint, sleep=self._sleep, credentials=self._credentials, rejected=self._rejected)

    def wait(self, seconds: float) -> None:
        self._sleep(seconds)

    def get(self, path: str, **parameters: object) -> Any:
        return self._persist(lambda: self._requester.requestJsonAndCheck("GET", path, parameters)[1])

    def each(self, path: str, key: str | None = None, **parameters: object) -> Iterator[Any]:
        """The items of a list, which `key` names if it is not bare. Pages are read as they are needed.

        `per_page=None` is for a route that takes no page size.
        """
        asked = {"per_page": 100, **parameters}
        query: dict[str, Any] | None = {name: value for name, value in asked.items() if value is not None}
        while query is not None:
            headers, page = self._persist(partial(self._requester.requestJsonAndCheck, "GET", path, query))
            yield from page[key] if key else page
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            # Only the query is taken, so that no answer chooses where the token goes.
            query = dict(parse_qsl(urlsplit(links["next"]).query)) if "next" in links else None

    def download(self, path: str, limit: int) -> bytes | None:
        """The file that `path` redirects to, fetched without the token. None if over `limit` bytes."""

        def fetch() -> bytes | None:
            headers, _ = self._requester.requestJsonAndCheck("GET", path)
            content = bytearray()
            with requests.get(headers.get("location", ""), stream=True, timeout=_TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                for chunk in response.iter_content(2**16):
                    content += chunk
                    if len(content) > limit:
                        return None
            return bytes(content)

        content: bytes | None = self._persist(fetch)
        return content

    def post(self, path: str, body: object = None) -> Any:
        """Only for requests that create no content, and do no harm when repeated."""
        return self._persist(lambda: self._requester.requestJsonAndCheck("POST", path, input=body)[1])

    def query(self, text: str, **variables: object) -> Any:
        return self._persist(lambda: self._graphql(text, variables))

    def mutate(self, text: str, **variables: object) -> None:
        """Only for mutations that do no harm when repeated."""
        self._pace()
        self.query(text, **variables)

    def write(
        self, verb: str, path: str, body: object = None, landed: Callable[[], bool] | None = None
    ) -> Any:
        """Returns GitHub's answer, or None if that was lost.

        `landed` reads back whether a write that is not safe to repeat took effect after all.
        """
        self._pace()
        # A path says where a comment goes, and is already there for all to see.
        body = mask_data(body, spare=["path"])
        return self._persist(lambda: self._requester.requestJsonAndCheck(verb, path, input=body)[1], landed)

    def _pace(self) -> None:
        self._writes += 1
        if self._writes > _UNPACED_WRITES:
            self._sleep(1)

    def _graphql(self, text: str, variables: Mapping[str, object]) -> Any:
        body = {"query": text, "variables": variables}
        headers, answer = self._requester.requestJsonAndCheck("POST", self._endpoint.graphql_url, input=body)
        if errors := answer.get("errors"):
            statuses = {"RATE_LIMITED": 429, "RATE_LIMIT": 429, "FORBIDDEN": 403, "NOT_FOUND": 404}
            raise GithubException(statuses.get(errors[0].get("type"), 502), answer, headers)
        return answer["data"]

    def _renewing(self, send: Callable[[], Any]) -> Any:
        try:
            return send()
        except GithubException as error:
            dead = error.status == 401 or (error.status == 403 and "suspended" in _message(error))
            if not (dead and self._rejected):
                raise
            self._rejected()
            return send()

    def _persist(self, send: Callable[[], Any], landed: Callable[[], bool] | None = None) -> Any:
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            wait=_wait,
            stop=lambda now: now.attempt_number == _ATTEMPTS or now.upcoming_sleep > _LONGEST_WAIT_SECONDS,
            sleep=self._sleep,
            reraise=True,
        )
        # A request that a rate limit turned away did nothing. After any other failure, it may have landed.
        in_doubt = False
        try:
            for attempt in retrying:
                state = attempt.retry_state
                if landed and in_doubt and landed():
                    return None
                with attempt:
                    return self._renewing(send)
                in_doubt = _rate_limit_wait(state.outcome.exception() if state.outcome else None) is None
        except (GithubException, RequestException) as error:
            if not in_doubt:
                remedy = f"Run it again in {state.upcoming_sleep / 60:.0f} minutes."
                raise GitHubError("GitHub's rate limit is used up.", remedy, 429) from error
            if _may_pass(error):
                self._sleep(state.upcoming_sleep)
                if landed and landed():
                    return None
            raise _failure(error) from error
