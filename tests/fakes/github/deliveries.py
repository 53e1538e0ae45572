"""One attempt to deliver a webhook."""

import hmac
import json
import time
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

from .values import next_id, timestamp

# After this GitHub counts a delivery as failed, whatever becomes of it.
TIMEOUT_SECONDS = 10


@dataclass(kw_only=True)
class Delivery:
    id: int = field(default_factory=next_id)
    guid: str
    event: str
    payload: dict
    form: bool = False
    redelivery: bool = False
    delivered_at: float = field(default_factory=time.time)
    status_code: int = 0
    """0 if there was no answer."""
    duration: float = 0
    answer: bytes = b""

    @property
    def ok(self):
        return 200 <= self.status_code < 300

    @property
    def body(self):
        text = json.dumps(self.payload, ensure_ascii=False)
        return (urlencode({"payload": text}) if self.form else text).encode()

    def headers(self, secret):
        return {
            "Content-Type": "application/x-www-form-urlencoded" if self.form else "application/json",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), self.body, "sha256").hexdigest(),
        }

    def post(self, url, secret):
        target, headers, started = urlsplit(url), self.headers(secret), time.monotonic()
        assert target.hostname == "127.0.0.1", "The fake delivers only to loopback"
        try:
            with closing(HTTPConnection(target.netloc, timeout=TIMEOUT_SECONDS)) as connection:
                connection.request("POST", target.path, self.body, headers)
                response = connection.getresponse()
                self.answer, self.status_code = response.read(), response.status
        except (OSError, HTTPException):
            self.status_code = 0
        self.duration = time.monotonic() - started

    def listed(self):
        failure = (
            f"Invalid HTTP Response: {self.status_code}" if self.status_code else "failed to connect to host"
        )
        return {
            "id": self.id,
            "guid": self.guid,
            "delivered_at": timestamp(self.delivered_at),
            "redelivery": self.redelivery,
            "duration": self.duration,
            "status": "OK" if self.ok else failure,
            "status_code": self.status_code,
            "event": self.event,
            "action": self.payload.get("action"),
            "installation_id": self.payload.get("installation", {}).get("id"),
            "repository_id": self.payload.get("repository", {}).get("id"),
        }
