"""A worker's sign of life. When it lapses, others take over the worker's jobs."""

import math
import os
import time

from filelock import lock_descriptor

from autoresearch.errors import UsageError
from autoresearch.server.database import Database

# The database's clock, since machines' clocks differ.
_NOW = "extract(epoch FROM now())"
# We stop our jobs somewhat before others may start them.
_TRUSTED_SHARE = 0.8


class Lease:
    """On Postgres, a row that is renewed. SQLite has one worker, which holds a lock until it dies."""

    def __init__(self, database: Database, worker: str, seconds: float) -> None:
        self._database = database
        self._worker = worker
        self._seconds = seconds
        self._until = 0 if database.shared else math.inf
        if not database.shared:
            _lock_for_life(f"{database.url.database}.lock")

    @property
    def held(self) -> bool:
        return time.monotonic() < self._until

    def renew(self) -> None:
        if self._database.shared:
            asked = time.monotonic()
            self._database.write(
                f"INSERT INTO workers VALUES (:id, {_NOW} + :seconds)"
                " ON CONFLICT (id) DO UPDATE SET expires = excluded.expires",
                id=self._worker,
                seconds=self._seconds,
            )
            self._until = asked + self._seconds * _TRUSTED_SHARE

    def living(self) -> set[str]:
        if not self._database.shared:
            return {self._worker}
        self._database.write(f"DELETE FROM workers WHERE expires < {_NOW}")
        return {self._worker, *(row.id for row in self._database.read("SELECT id FROM workers"))}


def _lock_for_life(path: str) -> None:
    if not lock_descriptor(os.open(path, os.O_CREAT | os.O_RDWR, 0o600), blocking=False):
        raise UsageError(
            "Another server is using this data folder.",
            "Stop it, or set AUTORESEARCH_DATABASE_URL: several workers need Postgres.",
        )
