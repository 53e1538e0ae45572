"""An API request, decoded, as routes receive it and tests inspect it."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from .repository import Repository
from .state import Token


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: object
    token: Token | None
    secret: str = field(default="", repr=False)
    status: int | None = None
    repository: Repository | None = None

    @classmethod
    def decode(cls, received, tokens):
        scheme, _, secret = received.headers.get("Authorization", "").partition(" ")
        token = tokens.get(secret) if scheme.lower() in ("token", "bearer") else None
        try:
            body = json.loads(received.content or b"null")
        except ValueError:
            body = received.content
        # Enterprise Server has the same API under these prefixes.
        path = re.sub(r"^/api(/v3(?=/)|(?=/graphql$))", "", received.path)
        return cls(received.method, path, dict(parse_qsl(received.query_string)), body, token, secret)

    @property
    def fields(self):
        return self.body if isinstance(self.body, dict) else {}

    @property
    def is_graphql(self):
        return (self.method, self.path) == ("POST", "/graphql")
