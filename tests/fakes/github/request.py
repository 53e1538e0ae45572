"""An API request, decoded, as routes receive it and tests inspect it."""

import json
from dataclasses import dataclass
from urllib.parse import parse_qsl

from .state import Token


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: object
    token: Token | None
    status: int | None = None

    @classmethod
    def decode(cls, received, tokens):
        scheme, _, secret = received.headers.get("Authorization", "").partition(" ")
        token = tokens.get(secret) if scheme.lower() in ("token", "bearer") else None
        try:
            body = json.loads(received.content or b"null")
        except ValueError:
            body = received.content
        return cls(received.method, received.path, dict(parse_qsl(received.query_string)), body, token)

    @property
    def fields(self):
        return self.body if isinstance(self.body, dict) else {}

    @property
    def is_graphql(self):
        return (self.method, self.path) == ("POST", "/graphql")
