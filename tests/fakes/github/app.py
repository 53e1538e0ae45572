"""A registered GitHub App: its key, its installations and its webhook."""

import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import cache

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .deliveries import Delivery
from .values import next_id

PERMISSIONS = {
    **dict.fromkeys(("checks", "issues", "pull_requests"), "write"),
    **dict.fromkeys(("actions", "contents", "merge_queues", "metadata"), "read"),
}


@cache
def key_pair(name="app"):
    """The private key in the form that GitHub hands out, and the public key."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = (
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    return key.private_bytes(*form).decode(), key.public_key()


@dataclass(eq=False)
class Installation:
    app: "App"
    account: str
    repositories: list
    permissions: dict
    suspended: bool = False
    removed: bool = False
    id: int = field(default_factory=next_id)


class App:
    def __init__(self, host_url, hook_url=None, permissions=PERMISSIONS):
        self.id, self.client_id, self.slug = next_id(), f"Iv23li{next_id()}", "autoresearch"
        self.login = f"{self.slug}[bot]"
        self.host_url, self.hook_url, self.permissions = host_url, hook_url, permissions
        self.private_key, self.public_key = key_pair()
        self.webhook_secret = uuid.uuid4().hex
        self.token_seconds = 3600
        self.installations, self.deliveries = [], []
        self._senders, self._sending = ThreadPoolExecutor(4), []

    @property
    def installation(self):
        return self.installations[0]

    @property
    def environment(self):
        """What a server needs to be this App."""
        return {
            "GITHUB_API_URL": self.host_url,
            "AUTORESEARCH_APP_ID": str(self.id),
            "AUTORESEARCH_PRIVATE_KEY": self.private_key,
            "AUTORESEARCH_WEBHOOK_SECRET": self.webhook_secret,
        }

    def install(self, *repositories):
        self.installations.append(
            Installation(self, repositories[0].owner, list(repositories), dict(self.permissions))
        )
        return self.installations[-1]

    def delivery(self, event, form=False, guid=None):
        """Builds one without sending it. Repeat a `guid` for a duplicate."""
        payload = dict(event)
        if "installation" not in payload:
            covering = (
                installation
                for installation in reversed(self.installations)
                if payload["repository"]["id"] in [repository.id for repository in installation.repositories]
            )
            payload["installation"] = {"id": next(covering).id}
        return Delivery(guid=guid or str(uuid.uuid4()), event=event.name, payload=payload, form=form)

    def send(self, event, form=False, guid=None, url=None):
        """Signs and posts it to `url` or `hook_url`, and returns the record, of a failure too."""
        return self._post(self.delivery(event, form, guid), url)

    def redeliver(self, earlier):
        """Returns at once, as GitHub does. `settle` waits for the attempt."""
        again = Delivery(
            guid=earlier.guid,
            event=earlier.event,
            payload=earlier.payload,
            form=earlier.form,
            redelivery=True,
        )
        self._sending.append(self._senders.submit(self._post, again))

    def settle(self):
        for attempt in wait(list(self._sending)).done:
            attempt.result()

    def _post(self, delivery, url=None):
        if url := url or self.hook_url:
            delivery.post(url, self.webhook_secret)
        self.deliveries.append(delivery)
        return delivery
