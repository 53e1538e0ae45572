"""The model's answers in the database, so that any worker can resume a job unpaid."""

import logging
import time
from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from autoresearch.server.database import Database, Row, describe_error, retry_database

log = logging.getLogger(__name__)


class DatabaseAnswerCache:
    """One tenant's `AnswerCache`."""

    def __init__(self, database: Database, tenant: str) -> None:
        self._database = database
        self._tenant = tenant

    def get(self, name: str) -> str | None:
        sql = "SELECT answer FROM answers WHERE tenant = :tenant AND name = :name"
        return next((row.answer for row in self._try(self._database.read, sql, name=name)), None)

    def put(self, name: str, text: str) -> None:
        sql = (
            "INSERT INTO answers VALUES (:tenant, :name, :now, :text)"
            " ON CONFLICT (tenant, name) DO UPDATE SET written = :now, answer = :text"
        )
        self._try(self._database.write, sql, name=name, now=time.time(), text=text)

    def drop(self, name: str) -> None:
        sql = "DELETE FROM answers WHERE tenant = :tenant AND name = :name"
        self._try(self._database.write, sql, name=name)

    def _try(self, run: Callable[..., Sequence[Row]], sql: str, **values: object) -> Sequence[Row]:
        try:
            return retry_database(partial(run, sql, tenant=self._tenant, **values), self._database.patience)
        except SQLAlchemyError as error:
            log.warning("Stored answers could not be reached: %s.", describe_error(error))
            return []
