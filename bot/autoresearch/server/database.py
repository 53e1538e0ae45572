"""The App's database: SQLite in the data folder, or Postgres. Our SQL is what the two have in common."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.resources import files
from typing import Any, TypeVar

import sqlalchemy as sa
import sqlparse
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_random

from autoresearch.errors import UnavailableError, UsageError
from autoresearch.server.settings import ServerSettings
from autoresearch.text.plaintext import clip, one_line

T = TypeVar("T")
Row = sa.Row[Any]

MIGRATIONS = files(__package__) / "migrations"
_MIGRATION_LOCK = -1
_WAIT_SECONDS = 30


def database_url(settings: ServerSettings) -> sa.URL:
    if not settings.database_url:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "autoresearch.sqlite"))
    try:
        url = sa.make_url(settings.database_url.strip())
    except (ArgumentError, ValueError):
        url = None
    if url is None or url.get_backend_name() not in ("postgres", "postgresql"):
        raise UsageError(
            "AUTORESEARCH_DATABASE_URL is not a Postgres URL.",
            "Set it to one like postgresql://USER:PASSWORD@HOST/NAME, or unset it to use SQLite.",
        )
    return url.set(drivername="postgresql+psycopg")


def describe_error(error: SQLAlchemyError) -> str:
    return clip(one_line(str(getattr(error, "orig", None) or error)), 300).rstrip(".")


def retry_database(work: Callable[[], T], seconds: float) -> T:
    """Repeats `work` for so long while the database is down, locked or full."""
    retrying = Retrying(
        # Postgres raises InternalError while it is read-only, as in a failover.
        retry=retry_if_exception_type((OperationalError, sa.exc.InternalError, sa.exc.TimeoutError)),
        stop=stop_after_delay(seconds),
        wait=wait_random(0.1, 0.5),
        reraise=True,
    )
    return retrying(work)


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection

    def run(self, sql: str, **values: object) -> Sequence[Row]:
        result = self.connection.execute(sa.text(sql), values)
        return result.all() if result.returns_rows else []

    def first(self, sql: str, **values: object) -> Row | None:
        return next(iter(self.run(sql, **values)), None)


class Database:
    def __init__(self, settings: ServerSettings) -> None:
        self.url = database_url(settings)
        self.shared = self.url.get_backend_name() != "sqlite"
        """Whether other workers may use it too."""
        self.patience = settings.database_patience
        # SQLite's own waiting is by ever longer sleeps, which can starve a thread.
        self._writing = nullcontext() if self.shared else threading.Lock()
        self.engine = sa.create_engine(
            self.url,
            hide_parameters=True,
            pool_pre_ping=self.shared,
            pool_size=2,
            max_overflow=30,
            connect_args={"connect_timeout": 5, "tcp_user_timeout": _WAIT_SECONDS * 1000}
            if self.shared
            else {"timeout": _WAIT_SECONDS},
        )
        if not self.shared:
            sa.event.listen(self.engine, "connect", lambda raw, _: raw.execute("PRAGMA foreign_keys = ON"))

    def read(self, sql: str, **values: object) -> Sequence[Row]:
        with self.engine.connect() as connection:
            return Transaction(connection).run(sql, **values)

    def write(self, sql: str, **values: object) -> Sequence[Row]:
        with self._writing, self.engine.begin() as connection:
            return Transaction(connection).run(sql, **values)

    @contextmanager
    def exclusively(self, key: int) -> Iterator[Transaction]:
        """Transactions with the same key run one at a time."""
        with self._writing, self.engine.begin() as connection:
            transaction = Transaction(connection)
            if self.shared:
                # A machine that is lost while it holds the lock must not keep it.
                transaction.run(f"SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_SECONDS}s'")
                transaction.run("SELECT pg_advisory_xact_lock(CAST(:key AS BIGINT))", key=key)
            else:
                transaction.run("BEGIN IMMEDIATE")
            yield transaction

    def try_writing(self) -> None:
        """Raises if a delivery could not be stored. A database that is locked or full can still be read."""
        with self._writing, self.engine.begin() as connection:
            transaction = Transaction(connection)
            for table in ("repositories", "jobs", "deliveries"):
                transaction.run(f"DELETE FROM {table} WHERE 1 = 0")
            transaction.run(
                "INSERT INTO marks VALUES ('healthy', :now) ON CONFLICT (name) DO UPDATE SET moment = :now",
                now=time.time(),
            )

    def migrate(self) -> None:
        try:
            if not self.shared:
                self.read("PRAGMA journal_mode = WAL")
            with self.exclusively(_MIGRATION_LOCK) as transaction:
                _upgrade(transaction)
        except SQLAlchemyError as error:
            remedy = "Check AUTORESEARCH_DATABASE_URL." if self.shared else f"Check {self.url.database}."
            raise UnavailableError(
                f"The database could not be opened: {describe_error(error)}.", remedy
            ) from None


def _upgrade(transaction: Transaction) -> None:
    transaction.run("CREATE TABLE IF NOT EXISTS versions (version INTEGER PRIMARY KEY)")
    stored = max((row.version for row in transaction.run("SELECT version FROM versions")), default=0)
    latest = sum(file.name.endswith(".sql") for file in MIGRATIONS.iterdir())
    if stored > latest:
        raise UsageError(
            f"The stored data is version {stored}, and this release reads up to version {latest}.",
            "Run the newer release that wrote it, or restore a backup from before the upgrade.",
        )
    for version in range(stored + 1, latest + 1):
        for statement in sqlparse.split((MIGRATIONS / f"{version}.sql").read_text(encoding="utf-8")):
            transaction.run(statement)
        transaction.run("INSERT INTO versions VALUES (:version)", version=version)
