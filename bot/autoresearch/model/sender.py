"""Gets one whole response: takes its turn, pays for each attempt, and retries what may pass."""

import json
import math
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from autoresearch.model.errors import Cause, ModelError
from autoresearch.model.failures import Diagnosis, TransientError
from autoresearch.model.halt import Halt
from autoresearch.model.meter import Meter
from autoresearch.model.response import Json, ModelResponse

if TYPE_CHECKING:
    from autoresearch.model.transport import Transport

CACHE_SECONDS = 300

ATTEMPTS = 5
FIRST_BACKOFF_SECONDS = 0.5
# Code takes more tokens than the usual four bytes each, and current tokenizers add about 30%.
WORST_BYTES_PER_TOKEN = 2.5
# The API adds instructions of its own for tools and for the answer's format.
HIDDEN_TOKENS = 500
# A generous guess: the API sets no limit on the size of a search's results.
SEARCH_TOKENS = 15_000

_HALTING = {Cause.AUTH, Cause.QUOTA, Cause.BAD_MODEL, Cause.OUTAGE}


class Warmup:
    """Holds requests back until their prefix is in the prompt cache.

    An entry is readable only once a response has begun, so requests launched together would each pay
    to write it.
    """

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
        return time.monotonic() < self._warm_until.get(prefix_id, -math.inf)


class Sender:
    def __init__(self, diagnosis: Diagnosis, meter: Meter, halt: Halt) -> None:
        self._diagnosis = diagnosis
        self._meter = meter
        self._halt = halt
        self._warmup = Warmup(halt)
        self._connecting = threading.Lock()
        self._transport: Transport | None = None

    def send(self, prefix_id: str, body: Json) -> ModelResponse:
        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=self._backoff,
            sleep=self._halt.sleep,
            reraise=True,
        )
        with self._warmup.turn(prefix_id):
            try:
                return retrying(self._attempt, prefix_id, body)
            except TransientError as error:
                outage = self._diagnosis.outage(f"after {ATTEMPTS} attempts, {error}")
                raise self._halt.declare(outage) from None
            except ModelError as error:
                if error.cause in _HALTING:
                    raise self._halt.declare(error) from None
                raise

    def _backoff(self, state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, TransientError) or error.retry_after is None:
            # Jitter keeps requests that failed together from returning together.
            return wait_exponential(FIRST_BACKOFF_SECONDS)(state) * random.uniform(0.75, 1.25)
        if error.retry_after >= self._halt.seconds_left and state.attempt_number < ATTEMPTS:
            raise self._diagnosis.outage(f"{error}; its wait of {error.retry_after:g} s passes the deadline")
        return error.retry_after

    def _attempt(self, prefix_id: str, body: Json) -> ModelResponse:
        size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
        input_tokens = math.ceil(size / WORST_BYTES_PER_TOKEN) + HIDDEN_TOKENS
        searches = sum(tool.get("max_uses", 0) for tool in body.get("tools", ()))
        # After each search the model reads everything again, with the results so far.
        input_tokens += sum(input_tokens + done * SEARCH_TOKENS for done in range(1, searches + 1))
        reply = ModelResponse(on_content=lambda: self._warmup.mark_warm(prefix_id))
        reservation = self._meter.reserve(input_tokens, body["max_tokens"], searches)
        try:
            transport = self._connect()
            self._halt.check()
            transport.send(body | {"max_tokens": reservation.max_tokens}, reply, self._halt)
        finally:
            self._meter.settle(reservation, reply.usage, reply.searches)
        if reply.stop_reason == "max_tokens" and reservation.max_tokens < body["max_tokens"]:
            # The cap cut this answer off, so there is no more room for a retry.
            raise self._meter.exhausted()
        return reply

    def _connect(self) -> "Transport":
        with self._connecting:
            if self._transport is None:
                from autoresearch.model.transport import Transport

                self._transport = Transport(self._diagnosis)
            return self._transport
