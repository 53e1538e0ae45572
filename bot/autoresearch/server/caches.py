"""Each tenant's folder of clones and outlines on this machine."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import ReadWriteLock, Timeout


class Caches:
    def __init__(self, data_dir: Path) -> None:
        self._root, self._locks = data_dir / "repositories", data_dir / "locks"
        self._root.mkdir(mode=0o700, exist_ok=True)
        self._locks.mkdir(mode=0o700, exist_ok=True)

    def tenants(self) -> set[str]:
        return {folder.name for folder in self._root.iterdir()}

    @contextmanager
    def using(self, tenant: str) -> Iterator[Path]:
        """Any number of jobs may use a folder, and it is not removed while one does."""
        with self._lock(tenant) as lock, lock.read_lock():
            (self._root / tenant).mkdir(exist_ok=True)
            yield self._root / tenant

    def remove_if_idle(self, tenant: str) -> None:
        with self._lock(tenant) as lock, suppress(Timeout), lock.write_lock(blocking=False):
            shutil.rmtree(self._root / tenant, ignore_errors=True)

    def _lock(self, tenant: str) -> "closing[ReadWriteLock]":
        # Threads that shared an instance could not wait for one another.
        return closing(ReadWriteLock(self._locks / tenant, is_singleton=False))
