"""Requests to GitHub, with its manners: rate limits are waited out, and no write is repeated blindly."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urljoin, urlsplit

import requests
from github import Auth, Github
from requests import RequestException
from requests.utils import parse_header_links

from autoresearch.github.endpoint import Endpoint
from autoresearch.github.errors import CHECK_ADDRESS, GitHubError, GitHubOutageError, graphql_refusal, refusal
from autoresearch.github.retries import PATIENCE_SECONDS, RetryPolicy
from autoresearch.text.masking import mask_data

_REDIRECTS = (302, 307, 308)
_MOST_REDIRECTS = 5
_STRAY_REDIRECT = (
    "GitHub's API redirected to another host, to a web page or in a circle, "
    "so the request was not carried out."
)
# GitHub allows 80 writes a minute.
_UNPACED_WRITES = 20
_TIMEOUT_SECONDS = 30


@contextmanager
def _connection_errors() -> Iterator[None]:
    try:
        yield
    except RequestException as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            remedy = (
                "If your company has its own certificate authority, set REQUESTS_CA_BUNDLE to its "
                "certificate file."
            )
            raise GitHubError("GitHub's certificate is not trusted here.", remedy, 0) from error
        raise GitHubOutageError(f"GitHub could not be reached ({type(error).__name__}).") from error


def _answer(status: int, headers: Mapping[str, str], text: str) -> Any:
    succeeded = 200 <= status < 300
    try:
        # GitHub has other statuses for a success with nothing to say.
        answer = json.loads(text) if text.strip() or status == 200 else None
    except ValueError:
        answer = None
        if succeeded and "html" in headers.get("content-type", ""):
            raise GitHubError(
                "A web page answered in place of GitHub's API.", CHECK_ADDRESS, status
            ) from None
        if succeeded:
            raise GitHubOutageError("GitHub's answer was cut off.", status) from None
    if not succeeded:
        raise refusal(status, headers, answer)
    return answer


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
        patience: float = PATIENCE_SECONDS,
        reading_token: Callable[[str], str] | None = None,
    ) -> None:
        """`credentials` gives the current token, where it expires. Any thread may call it.

        `rejected` is told when GitHub no longer accepts that token; the request is then sent once more.
        `patience` is the seconds for which a request waits out an outage.
        `reading_token` gives a token for the files of another repository, or else an empty one.
        """
        self._endpoint = endpoint
        self._credentials = credentials
        self._rejected = rejected
        self._reading_token = reading_token
        self._sleep = sleep
        self._writes = 0
        self._retries = RetryPolicy(sleep, patience)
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

    def token_for(self, repository: str) -> str:
        """To read the files of another repository. Any token reads a public one."""
        return (self._reading_token and self._reading_token(repository)) or self.token

    def twin(self) -> "Api":
        """For another thread."""
        twin = Api(self._endpoint, sleep=self._sleep, credentials=self._credentials, rejected=self._rejected)
        twin._retries, twin._reading_token = self._retries, self._reading_token
        return twin

    def wait(self, seconds: float) -> None:
        self._sleep(seconds)

    def get(self, path: str, **parameters: object) -> Any:
        return self._persist(lambda: self._request("GET", path, parameters)[1])

    def each(self, path: str, key: str | None = None, **parameters: object) -> Iterator[Any]:
        """The items of a list, which `key` names if it is not bare. Pages are read as they are needed.

        `per_page=None` is for a route that takes no page size.
        """
        asked = {"per_page": 100, **parameters}
        query: dict[str, Any] | None = {name: value for name, value in asked.items() if value is not None}
        while query is not None:
            headers, page = self._persist(partial(self._request, "GET", path, query))
            yield from page[key] if key else page
            links = {link.get("rel"): link["url"] for link in parse_header_links(headers.get("link", ""))}
            # Only the query is taken, so that no answer chooses where the token goes.
            query = dict(parse_qsl(urlsplit(links["next"]).query)) if "next" in links else None

    def download(self, path: str, limit: int) -> bytes | None:
        """The file that `path` redirects to, fetched without the token. None if over `limit` bytes."""

        def fetch() -> bytes | None:
            status, headers, text = self._exchange("GET", path)
            if status not in _REDIRECTS or "location" not in headers:
                _answer(status, headers, text)
                raise GitHubError("GitHub gave no address for the download.", CHECK_ADDRESS, status)
            content = bytearray()
            with (
                _connection_errors(),
                requests.get(headers["location"], stream=True, timeout=_TIMEOUT_SECONDS) as response,
            ):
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
        return self._persist(lambda: self._request("POST", path, body=body)[1])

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
        return self._persist(lambda: self._request(verb, path, body=body)[1], landed)

    def _pace(self) -> None:
        self._writes += 1
        if self._writes > _UNPACED_WRITES:
            self._sleep(1)

    def _graphql(self, text: str, variables: Mapping[str, object]) -> Any:
        body = {"query": text, "variables": variables}
        headers, answer = self._request("POST", self._endpoint.graphql_url, body=body)
        if answer.get("errors"):
            raise graphql_refusal(headers, answer)
        return answer["data"]

    def _exchange(
        self, verb: str, url: str, query: dict[str, Any] | None = None, body: object = None
    ) -> tuple[int, dict[str, str], str]:
        try:
            with _connection_errors():
                return self._requester.requestJson(verb, url, query, input=body)
        except RuntimeError as error:
            # PyGithub follows a 301 itself, and raises this for one that leaves the host or never ends.
            raise GitHubError(_STRAY_REDIRECT, CHECK_ADDRESS, 301) from error

    def _request(
        self, verb: str, url: str, query: dict[str, Any] | None = None, body: object = None
    ) -> tuple[dict[str, str], Any]:
        """Only a success returns. A repository that was renamed or moved redirects to its new address."""
        for _ in range(_MOST_REDIRECTS):
            status, headers, text = self._exchange(verb, url, query, body)
            if status not in _REDIRECTS or "location" not in headers:
                return headers, _answer(status, headers, text)
            url, query = urljoin(self._endpoint.api_url, headers["location"]), None
            # No answer chooses where the token goes. Enterprise Server's pages share a host with its API.
            if not url.startswith(f"{self._endpoint.api_url}/") and url != self._endpoint.graphql_url:
                break
        raise GitHubError(_STRAY_REDIRECT, CHECK_ADDRESS, status)

    def _renewing(self, send: Callable[[], Any]) -> Any:
        try:
            return send()
        except GitHubError as error:
            dead = error.status == 401 or (error.status == 403 and "suspended" in error.problem)
            if not (dead and self._rejected):
                raise
            self._rejected()
            return send()

    def _persist(self, send: Callable[[], Any], landed: Callable[[], bool] | None = None) -> Any:
        # First, since fetching a token has its own retries.
        _ = self.token
        return self._retries.run(partial(self._renewing, send), landed)
