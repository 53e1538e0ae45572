"""A bare clone in the cache, which any number of runs may use at once.

Nothing is ever taken from one that is in use. A damaged one is retired: later runs get another beside it,
and the last run to leave it deletes it.
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Self

from autoresearch.folders import exclusively, if_idle, remove_folder, using
from autoresearch.repo.checkout import init_like
from autoresearch.repo.git import ERROR_LINE, Git, GitError, hash_name
from autoresearch.values import digest

_RETIRED, _FETCHED, _FIRST_FETCH = "retired", "fetching", "untidy-since"
_DAY = 86_400
# One that is never idle cannot be tidied, and is replaced instead.
_LONGEST_UNTIDY_SECONDS = 7 * _DAY


def clones_of(cache: Path, url: str) -> list[Path]:
    return sorted((cache / "clones").glob(f"{digest(url)}*"))


def _names(cache: Path, url: str) -> Iterator[Path]:
    """Those that exist, then new ones."""
    new = (cache / "clones" / f"{digest(url)}{f'-{number}' if number else ''}" for number in count())
    return chain(clones_of(cache, url), new)


def _remove_if_retired(folder: Path) -> None:
    with if_idle(folder) as idle:
        if idle and (folder / _RETIRED).exists():
            remove_folder(folder)


class SharedClone(Git):
    _borrowed: tuple[Path, ...] = ()

    @classmethod
    def _at(cls, folder: Path) -> Self:
        clone = cls.bare(folder)
        clone.common_folder = folder
        return clone

    @classmethod
    @contextmanager
    def joined(cls, cache: Path, url: str, like: str) -> Iterator[Self]:
        """`like` is any commit of the remote."""
        for folder in _names(cache, url):
            try:
                with using(folder), cls._at(folder) as clone:
                    if clone._is_fit(like):
                        yield clone
                        return
            finally:
                _remove_if_retired(folder)

    def _is_fit(self, like: str) -> bool:
        if (self.folder / _RETIRED).exists():
            return False
        with exclusively(self.folder / _FETCHED):
            if [path.name for path in self.folder.iterdir()] == [_FETCHED]:
                init_like(like, self.folder, "--bare")
                # A log of refs would keep every superseded head.
                with (self.folder / "config").open("a", encoding="utf-8") as file:
                    file.write("[core]\n\tlogAllRefUpdates = false\n")
                return True
            with suppress(OSError):
                config = (self.folder / "config").read_bytes()
                plain = b"bare = true" in config and b"reftable" not in config
                if plain and (b"sha256" in config) == (hash_name(like) == "sha256"):
                    return True
        self.retire()
        return False

    @property
    def object_folders(self) -> tuple[Path, ...]:
        return (*self._borrowed, self.folder / "objects")

    def borrow_from(self, checkout: Git) -> None:
        """Its objects and tags, unless it lacks some that its commits name. The clone must be new."""
        objects = checkout.common_folder / "objects"
        if any(objects.glob("pack/*.promisor")) or (objects / "info/alternates").exists():
            return
        head = checkout.text("rev-parse", "--verify", "HEAD")
        tags = checkout.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
        if checkout.shallow_file.exists():
            shutil.copyfile(checkout.shallow_file, self.shallow_file)
        (self.folder / "objects/info/alternates").write_bytes(bytes(objects) + b"\n")
        (self.folder / "packed-refs").write_bytes(f"{head} refs/autoresearch/checkout\n".encode() + tags)
        self._borrowed = (objects,)

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Two fetches at once would trip over each other's lock files."""
        with exclusively(self.folder / _FETCHED):
            self._remove_stale_locks()
            with suppress(FileExistsError):
                (self.folder / _FIRST_FETCH).touch(exist_ok=False)
            yield

    def _remove_stale_locks(self) -> None:
        """Only a killed git leaves these."""
        for pattern in ("*.lock", "refs/**/*.lock", "objects/pack/*.keep"):
            for stale in self.folder.glob(pattern):
                stale.unlink(missing_ok=True)

    def is_damaged(self) -> bool:
        """It reads every object, so it is for when something has gone wrong."""
        try:
            with exclusively(self.folder / _FETCHED):
                try:
                    # With no status that counts as success, its complaints are always at hand.
                    self.run("fsck", "--no-dangling", "--no-progress", ok=())
                except GitError as error:
                    if ERROR_LINE.search(error.said):
                        raise
                # fsck names a missing object only on standard output, and only if a ref leads to it.
                self.run("rev-list", "--quiet", "--objects", "--all", *self.found_commits, "--")
        except GitError as error:
            return bool(error.said)
        except (FileNotFoundError, NotADirectoryError):
            return True
        return False

    def retire(self) -> None:
        with suppress(FileNotFoundError):
            (self.folder / _RETIRED).touch()

    @classmethod
    def forget(cls, folder: Path, refs: str) -> None:
        """Drops a folder of refs. Their objects go when the clone is next tidied."""
        with suppress(OSError), cls._at(folder).alone():
            shutil.rmtree(folder / refs)

    @classmethod
    def tidy(cls, folder: Path, keep_days: float) -> None:
        """Drops the refs that have not moved for that long, and every object that no ref leads to."""
        clone, mark, now = cls._at(folder), folder / _FIRST_FETCH, time.time()
        with suppress(OSError), if_idle(folder) as idle:
            if not idle:
                if now - mark.stat().st_mtime > _LONGEST_UNTIDY_SECONDS:
                    clone.retire()
                return
            used = folder.stat()
            refs = (ref for ref in folder.glob("refs/autoresearch/**/*") if ref.is_file())
            old = [ref for ref in refs if now - ref.stat().st_mtime > keep_days * _DAY]
            if (folder / _RETIRED).exists() or ((old or mark.exists()) and not clone._repack(old)):
                remove_folder(folder)
                return
            mark.unlink(missing_ok=True)
            # Its time says when a run last used it.
            os.utime(folder, ns=(used.st_atime_ns, used.st_mtime_ns))

    def _repack(self, old_refs: list[Path]) -> bool:
        self._remove_stale_locks()
        for ref in old_refs:
            ref.unlink()
            with suppress(OSError):
                ref.parent.rmdir()
        try:
            self.run("-c", "repack.writeBitmaps=false", "repack", "-a", "-d", "-n", "-q")
            self.run("prune", "--expire=now")
        except GitError:
            return False
        return True
