"""Stores deliveries, and never keeps GitHub waiting for a database that is down, locked or full."""

import logging
import threading
import time
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue

from sqlalchemy.exc import SQLAlchemyError

from autoresearch.server.database import describe_error, retry_database
from autoresearch.server.job_store import DeliveryOutcome, JobStore
from autoresearch.server.jobs import AccessRemoval, Job

log = logging.getLogger(__name__)

# GitHub waits 10 s for an answer.
_ANSWER_SECONDS = 5
_SHORTEST_ANSWER_SECONDS = 0.1
# After this, it is left to the next search for missed deliveries.
_KEEP_SECONDS = 600
_MOST_WAITING = 10_000
_THREADS = 4


class Intake:
    """A delivery that is not stored in time stays in memory, and is stored when the database is back."""

    def __init__(self, store: JobStore) -> None:
        self._store = store
        self._queue: SimpleQueue[tuple[Future[DeliveryOutcome | None], str, Job | AccessRemoval]] = (
            SimpleQueue()
        )
        self._lock = threading.Lock()
        self._received: dict[Future[DeliveryOutcome | None], float] = {}
        """When each delivery that is not stored yet came, oldest first."""
        for _ in range(_THREADS):
            threading.Thread(target=self._work, daemon=True).start()

    @property
    def stalled(self) -> bool:
        return self._seconds_left() <= 0

    def accept(self, delivery: str, work: Job | AccessRemoval) -> DeliveryOutcome | None:
        """None if it is not stored yet."""
        outcome: Future[DeliveryOutcome | None] = Future()
        with self._lock:
            if len(self._received) >= _MOST_WAITING:
                return None
            self._received[outcome] = time.monotonic()
        self._queue.put((outcome, delivery, work))
        try:
            return outcome.result(max(self._seconds_left(), _SHORTEST_ANSWER_SECONDS))
        except TimeoutError:
            return None

    def _seconds_left(self) -> float:
        """Counted from the oldest, since deliveries that wait for an HTTP thread are on the clock too."""
        with self._lock:
            now = time.monotonic()
            return next(iter(self._received.values()), now) + _ANSWER_SECONDS - now

    def _work(self) -> None:
        while True:
            future, delivery, work = self._queue.get()
            outcome, seconds = None, self._received[future] + _KEEP_SECONDS - time.monotonic()
            try:
                outcome = retry_database(partial(self._store.accept, delivery, work), seconds)
            except SQLAlchemyError as error:
                log.error("The database failed: %s.", describe_error(error), extra={"delivery": delivery})
            except Exception:
                log.exception("Storing a delivery hit a bug.", extra={"delivery": delivery})
            with self._lock:
                del self._received[future]
            future.set_result(outcome)
