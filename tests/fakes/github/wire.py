"""Requests, responses and the loopback server that carries them."""

import json
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler

from tests.fakes.loopback import Loopback


@dataclass
class Received:
    method: str
    path: str
    query_string: str
    headers: Message
    content: bytes


@dataclass
class Response:
    status: int
    content: bytes = b""
    headers: dict = field(default_factory=dict)


def json_response(status, value, headers=None):
    headers = {"Content-Type": "application/json; charset=utf-8", **(headers or {})}
    return Response(status, json.dumps(value).encode(), headers)


class Refusal(Exception):
    """An error that a correct client can meet on GitHub, and has to handle."""

    def __init__(self, status, message, *, headers=None, **details):
        super().__init__(message)
        self.response = json_response(status, {"message": message, **details, "status": str(status)}, headers)


class Violation(Refusal):
    """A request that no correct client sends. It is recorded, since the client may swallow the error."""


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path, _, query_string = self.path.partition("?")
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = self.server.answer(Received(self.command, path, query_string, self.headers, content))
        try:
            self.send_response(response.status)
            for name, value in {**response.headers, "Content-Length": len(response.content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(response.content)
        except ConnectionError:
            # Tests of timeouts hang up on purpose.
            return

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *args):
        """Stay silent, because tests assert on what the product prints."""


class Server(Loopback):
    def __init__(self, answer):
        super().__init__(Handler)
        self.answer = answer
