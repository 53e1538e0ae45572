"""Remembers a checkout as `setup` left it, and puts back whatever a run has changed.

The project's code has had the folder, so no link in it is ever followed, and no file is written in place.
Paths are plain strings, as a checkout can hold 100,000 files and is walked before every run.
"""

import os
import shutil
import stat
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

from autoresearch.folders import scratch_folder

# Copying these would take as long as installing them. If a test changes one, `setup` runs again.
_INSTALLED = frozenset({"node_modules", ".venv", "venv", ".tox"})
_CARGO_FILES = (".rustc_info.json", "CACHEDIR.TAG")
_MOST_SAVED_BYTES = 1_000_000_000


class _Stamp(NamedTuple):
    mode: int
    size: int
    changed_at: int
    inode: int
    is_shared: bool


def _stamp(path: str) -> _Stamp:
    status = os.lstat(path)
    # pnpm, bun and uv link files from one store, and each further link to a file moves its ctime.
    is_shared = stat.S_ISREG(status.st_mode) and status.st_nlink > 1
    changed_at = status.st_mtime_ns if is_shared else status.st_ctime_ns
    return _Stamp(status.st_mode, status.st_size, changed_at, status.st_ino, is_shared)


def _is_compiler_cache(folder: str) -> bool:
    """Python's bytecode and cargo's `target/debug` follow their sources, and are slow to make again."""
    return folder.endswith("/__pycache__") or os.path.lexists(f"{folder}/.cargo-lock")


def _is_cargos(path: str) -> bool:
    """Whether it is cargo's `target`, or a folder that cargo made in it and will not make again."""
    parent, _, name = path.rpartition("/")
    is_made = name == "tmp" or os.path.lexists(f"{path}/CACHEDIR.TAG")
    return os.path.lexists(f"{path}/{_CARGO_FILES[0]}") or (
        is_made and os.path.lexists(f"{parent}/{_CARGO_FILES[0]}")
    )


def _children(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in os.listdir(folder)]


class CleanState:
    def __init__(
        self, tree: Path, store: Path, checked_out_at: int, check_out: Callable[[Path], None]
    ) -> None:
        """Files older than `checked_out_at` are as git wrote them, and need no copy until one is spoilt."""
        self._root, self._store, self._checked_out_at = str(tree), store, checked_out_at
        self._check_out, self._pristine = check_out, cache(self._make_pristine)
        self._stamps: dict[str, _Stamp] = {}
        self._sources: dict[str, Path | str | None] = {}
        """For what git did not write: its copy, a link's target, or None if it was not saved."""
        self._left_alone: set[str] = set()
        """Folders that are another user's, such as the data of a container that `setup` started."""
        self._room_left = _MOST_SAVED_BYTES
        pending = [self._root]
        while pending:
            found = _stamp(path := pending.pop())
            if not stat.S_ISDIR(found.mode):
                self._stamps[path] = found
                self._save(path, found)
            elif not os.access(path, os.R_OK | os.X_OK):
                self._left_alone.add(path)
            elif path == self._root or not _is_compiler_cache(path):
                self._stamps[path] = found
                pending += _children(path)

    def _make_pristine(self) -> Path:
        self._check_out(self._store / "pristine")
        return self._store / "pristine"

    def _save(self, path: str, found: _Stamp) -> None:
        if stat.S_ISLNK(found.mode):
            self._sources[path] = os.readlink(path)
        # The index describes these very files, so that of another checkout would not do.
        elif found.is_shared or found.changed_at >= self._checked_out_at or "/.git/" in path:
            self._sources[path] = None
            is_installed = not _INSTALLED.isdisjoint(path[self._root.rindex("/") :].split("/"))
            is_readable = stat.S_ISREG(found.mode) and found.mode & stat.S_IRUSR
            if is_readable and not is_installed and found.size <= self._room_left:
                self._room_left -= found.size
                self._sources[path] = shutil.copyfile(path, self._store / str(len(self._sources)))

    def restore(self) -> bool:
        """False if that cannot be done, as when a file is spoilt of which there is no copy."""
        try:
            intact = self._sweep()
        except PermissionError:
            return False
        # Folders come before what they hold, so each file is made in a folder that is known to be one.
        spoilt = [path for path in self._stamps if path not in intact]
        if any(self._sources.get(path, "") is None for path in spoilt):
            return False
        for path in spoilt:
            mode, source = self._stamps[path].mode, self._sources.get(path)
            if stat.S_ISDIR(mode):
                os.mkdir(path, stat.S_IMODE(mode) | stat.S_IRWXU)
            elif isinstance(source, str):
                os.symlink(source, path)
            else:
                shutil.copyfile(source or self._pristine() / os.path.relpath(path, self._root), path)
                os.chmod(path, stat.S_IMODE(mode))
            self._stamps[path] = _stamp(path)
        return True

    def _sweep(self) -> set[str]:
        """Removes all that is new or changed, and returns the rest."""
        intact, pending = set[str](), [self._root] if os.path.lexists(self._root) else []
        with ExitStack() as cleanup:
            trash = cache(lambda: cleanup.enter_context(scratch_folder(self._store)))
            while pending:
                found, before = _stamp(path := pending.pop()), self._stamps.get(path)
                if not stat.S_ISDIR(found.mode):
                    if found == before:
                        intact.add(path)
                    elif before or not path.endswith(_CARGO_FILES):
                        os.unlink(path)
                    continue
                if path in self._left_alone:
                    continue
                was_folder = before and stat.S_ISDIR(before.mode)
                os.chmod(
                    path, stat.S_IMODE(before.mode if before and was_folder else found.mode) | stat.S_IRWXU
                )
                if was_folder:
                    intact.add(path)
                    pending += _children(path)
                elif before is None and _is_cargos(path):
                    pending += _children(path)
                elif before or not _is_compiler_cache(path):
                    os.rename(path, trash() / str(found.inode))
        return intact
