"""Which GitHub to talk to, and with which token."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from autoresearch.errors import UsageError


@dataclass(frozen=True)
class Endpoint:
    token: str = field(repr=False)
    api_url: str
    graphql_url: str

    @classmethod
    def from_environment(cls, env: Mapping[str, str]) -> Self:
        api_url = (env.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
        if not api_url.startswith(("https://", "http://")):
            raise UsageError("GITHUB_API_URL is not a URL.", "Set it to one like https://HOST/api/v3.")
        graphql_url = env.get("GITHUB_GRAPHQL_URL") or api_url.removesuffix("/v3") + "/graphql"
        return cls(env.get("GITHUB_TOKEN", "").strip(), api_url, graphql_url)

    @property
    def web_url(self) -> str:
        """Where people reach this GitHub with a browser."""
        if self.api_url.endswith("/api/v3"):
            return self.api_url.removesuffix("/api/v3")
        return self.api_url.replace("://api.", "://", 1)
