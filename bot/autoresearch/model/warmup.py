"""Holds requests back until their prefix is in the prompt cache.

An entry is readable only once a response has begun, so requests launched together would each pay
to write it.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from autoresearch.model.halt import Halt

CACHE_SECONDS = 300


class Warmup:
    def __init__(self, halt: Halt) -> None:
        self._halt = halt
        self._changed = threading.Condition()
        self._led: set[str] = set()
        self._warm_until: dict[str, float] = {}

    @contextmanager
    def turn(self, prefix_id: str) -> Iterator[None]:
        """Wait until the prefix is cached, or until it falls to this request to cache it."""
        with self._changed:
            self._halt.wait_for(self._changed, lambda: self._is_warm(prefix_id) or prefix_id not in self._led)
            leads = not self._is_warm(prefix_id)
            if leads:
                self._led.add(prefix_id)
        try:
            yield
        finally:
            if leads:
                with self._changed:
                    self._led.discard(prefix_id)
                    self._changed.notify_all()

    def mark_warm(self, prefix_id: str) -> None:
        with self._changed:
            self._warm_until[prefix_id] = time.monotonic() + CACHE_SECONDS
            self._changed.notify_all()

    def _is_warm(self, prefix_id: str) -> bool:
        return prefix_id in self._warm_until and time.monotonic() < self._warm_until[prefix_id]
