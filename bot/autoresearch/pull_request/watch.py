"""While a run is under way, looks out for what should stop it: `cancel`, or a push."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Self

from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.conversation import Posted
from autoresearch.github.discussion import read_discussion
from autoresearch.github.pulls import PullAddress
from autoresearch.github.replies import progress_in
from autoresearch.state.reply import Turn

POLL_SECONDS = 15.0


def canceller(replies: Iterable[Posted], after: Turn) -> str:
    """Who has cancelled since that turn, if anyone."""
    cancels = (p.author for p in progress_in(replies) if p.command == "cancel" and p.turn > after)
    return next(cancels, "")


class Watch:
    """It polls, since a workflow's jobs have no other way to hear from one another."""

    def __init__(
        self,
        api: Api,
        address: PullAddress,
        interrupt: threading.Event,
        *,
        after: Turn,
        head: str = "",
        tick: Callable[[Api], None] = lambda _: None,
    ) -> None:
        self._api, self._address, self._interrupt = api.twin(), address, interrupt
        self._after, self._head, self._tick = after, head, tick
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._poll, daemon=True)
        self.cancelled_by = ""

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        # A late tick would overwrite the result.
        self._thread.join()

    def _poll(self) -> None:
        while not self._over.wait(POLL_SECONDS):
            with suppress(UnavailableError):
                discussion = read_discussion(self._api, self._address)
                self.cancelled_by = canceller(discussion.replies, self._after)
                if self.cancelled_by or self._head not in ("", discussion.head):
                    self._interrupt.set()
                    return
                self._tick(self._api)
