"""Whether the candidate's migrations apply on top of the base's, and then again."""

from functools import partial
from pathlib import Path

from autoresearch.domain.stability import Dimension
from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError, dimension, on_base, on_candidate
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.regression.dimensions.database_urls import allowed_database, sqlite_file
from autoresearch.sandbox.commands import Completed
from autoresearch.settings.regression import DataMigration

NAME = "data-migration"
# Committed data may still be in the files that SQLite keeps beside a database.
SQLITE_SUFFIXES = ("", "-wal", "-shm", "-journal")
MAX_SQLITE_MB = 256


@dimension(NAME)
def measure(settings: DataMigration, base: SideRunner, candidate: SideRunner) -> Dimension:
    if not allowed_database(settings.database_url, settings.services):
        raise UnmeasuredError(
            "Nothing was run, because `database_url` may not be a test database. Use a relative SQLite "
            "file, or a plain URL with one host that is localhost, 127.0.0.1 or in `services`, or with a "
            "name that ends in _test or _ci, and with no option that could lead elsewhere."
        )
    file = sqlite_file(settings.database_url)
    names = [file + suffix for suffix in SQLITE_SUFFIXES] if file else []

    def migrate(side: SideRunner, start: dict[str, bytes] | None = None) -> Completed:
        paths = _paths(side, names)
        if start:
            _restore(paths, start)
        return side.run(settings.command, DATABASE_URL=settings.database_url)

    on_base(partial(migrate, base), "Applying the migrations")
    # A command that never could be repeated is not this change's fault.
    on_base(partial(migrate, base), "Applying the migrations again")
    # A confirming run starts from the same state, or a half-applied migration could pass it.
    for source, what in (
        (base, "Migrating the base's database"),
        (candidate, "Applying the migrations again"),
    ):
        on_candidate(partial(migrate, candidate, _save(_paths(source, names))), what)
    return Dimension(
        name=NAME, summary="The change's migrations apply on top of the base's, and can be applied twice."
    )


def _paths(side: SideRunner, names: list[str]) -> dict[str, Path]:
    paths = {}
    for name in names:
        if not (path := checkout.within(side.tree, name)):
            raise UnmeasuredError(f"{name} leads out of the checkout. Remove the link, or name another file.")
        paths[name] = path
    return paths


def _save(paths: dict[str, Path]) -> dict[str, bytes]:
    try:
        state = {name: checkout.read(path, MAX_SQLITE_MB) for name, path in paths.items() if path.is_file()}
    except OSError as error:
        raise _not_carried(checkout.reason(error)) from error
    if paths and not state:
        raise _not_carried("the command did not write it")
    return state


def _restore(paths: dict[str, Path], state: dict[str, bytes]) -> None:
    try:
        for name, path in paths.items():
            path.unlink(missing_ok=True)
            if name in state:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(state[name])
    except OSError as error:
        raise _not_carried(checkout.reason(error)) from error


def _not_carried(why: str) -> UnmeasuredError:
    return UnmeasuredError(
        f"The SQLite file could not be carried over ({why}). Check that the command migrates the file "
        "that $DATABASE_URL names, relative to the root of the checkout."
    )
