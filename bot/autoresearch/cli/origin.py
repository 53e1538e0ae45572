"""The repository on GitHub that the remote `origin` names."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

from autoresearch.domain.issues import Issue
from autoresearch.repo.git import Git

_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([\w.-]+)(?::\d+/|[:/])([\w.-]+/[\w.-]+?)(?:\.git)?/?")


class Origin(NamedTuple):
    """Never the whole address, which may hold a password."""

    host: str
    repository: str

    def is_on(self, web_url: str) -> bool:
        host = urlsplit(web_url).hostname
        return self.host.lower() in (host, f"ssh.{host}")


def origin_of(git: Git) -> Origin | None:
    found = _REMOTE.fullmatch(git.text("remote", "get-url", "origin", ok=(0, 2)))
    return Origin(found[1], found[2]) if found else None


def origin_issues(git: Git, env: Mapping[str, str]) -> list[Issue]:
    """None without a token, or if `origin` is elsewhere: its name could be a stranger's on this GitHub."""
    # PyGithub is slow to import, and most commands never ask.
    from autoresearch.github.api import Api
    from autoresearch.github.endpoint import Endpoint
    from autoresearch.github.issues import open_issues

    endpoint, origin = Endpoint.from_environment(env), origin_of(git)
    if not (endpoint.token and origin and origin.is_on(endpoint.web_url)):
        return []
    return open_issues(Api(endpoint), f"/repos/{origin.repository}")
