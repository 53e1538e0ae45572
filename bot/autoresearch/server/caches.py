"""Each tenant's folder of clones and outlines on this machine."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class Caches:
    def __init__(self, data_dir: Path) -> None:
        self._root = data_dir / "repositories"
        self._root.mkdir(mode=0o700, exist_ok=True)

    def tenants(self) -> set[str]:
        return {folder.name for folder in self._root.iterdir()}

    @contextmanager
    def using(self, tenant: str) -> Iterator[Path]:
        """Any number of jobs may use a folder, and it is not removed while one does."""
        folder = self._root / tenant
        while True:
            folder.mkdir(exist_ok=True)
            with _locked(folder, fcntl.LOCK_SH) as present:
                if present:
                    yield folder
                    return

    def remove_if_idle(self, tenant: str) -> None:
        folder = self._root / tenant
        with suppress(BlockingIOError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB) as present:
            if present:
                shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[bool]:
    """Yields whether the folder is still there, as it may have been removed while we waited."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except FileNotFoundError:
        yield False
        return
    try:
        fcntl.flock(handle, mode)
        try:
            present = os.path.samestat(os.fstat(handle), folder.stat())
        except FileNotFoundError:
            present = False
        yield present
    finally:
        os.close(handle)
