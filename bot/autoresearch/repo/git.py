"""Runs git. Output stays bytes: text mode would turn a lone CR into a line break."""

import os
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from autoresearch.domain.git_variables import without_repository
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.text.plaintext import clipped, one_line

MAX_FILE_BYTES = 2_000_000
_TIMEOUT_SECONDS = 900
_FIXED = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_DIFF_OPTS": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# Writing even an index of our own would run the user's hooks and file monitor, and a partial clone's fetch
# of a missing file would start to tidy their repository.
_GIT = (
    *("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false"),
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false"),
)


class GitError(UnavailableError):
    pass


class Blob(NamedTuple):
    size: int
    data: bytes
    """Its start, if it is longer than the limit with which it was read."""


def path_from(raw: bytes) -> str:
    """A name that is not UTF-8 keeps its odd bytes as escapes, so that two such names stay apart."""
    return raw.decode("utf-8", "backslashreplace")


class Git:
    """One repository. Use it as a context manager: it keeps a process for reading blobs."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.made_from: dict[str, str] = {}
        """The tree behind each commit that we made. The commit's own may have credentials masked."""
        self._env = {**without_repository(os.environ), **_FIXED, **(env or {})}
        self._reader: subprocess.Popen[bytes] | None = None
        self._commits: set[str] = set()
        self._lock = threading.Lock()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: tuple[int, ...] = (0,),
        seconds: float = _TIMEOUT_SECONDS,
    ) -> bytes:
        try:
            done = subprocess.run(
                [*_GIT, *args],
                cwd=self.folder,
                input=stdin,
                capture_output=True,
                env={**self._env, **(env or {})},
                timeout=seconds,
            )
        except FileNotFoundError as error:
            raise UsageError("git was not found.", "Install git and put it on PATH.") from error
        except subprocess.TimeoutExpired as error:
            raise GitError(f"git took over {seconds} seconds.", "Try again.") from error
        if done.returncode not in ok:
            said = clipped(one_line(done.stderr.decode(errors="replace")), 400).rstrip(".")
            raise GitError(f"git failed: {said}.", "Mend what it names, and try again.")
        return done.stdout

    def text(self, *args: str, env: Mapping[str, str] | None = None, ok: tuple[int, ...] = (0,)) -> str:
        return self.run(*args, env=env, ok=ok).decode(errors="replace").strip()

    def lines(self, *args: str) -> Iterator[bytes]:
        """Output too large to hold, from a command whose failure only means fewer lines."""
        with self._start(*args) as process:
            assert process.stdout
            yield from process.stdout

    @cached_property
    def common_folder(self) -> Path:
        """Where the objects are, which all of its work trees share."""
        return (self.folder / self.text("rev-parse", "--git-common-dir")).resolve()

    @property
    def object_folders(self) -> tuple[Path, ...]:
        return (self.common_folder / "objects",)

    @property
    def shallow_file(self) -> Path:
        return self.common_folder / "shallow"

    def fetch(self, *args: str, env: Mapping[str, str]) -> None:
        self.run("fetch", *args, env=env)

    def keep(self, commit: str) -> None:
        """Has a commit that we made outlast the run. In a clone of ours, it does so anyway."""

    def store_blob(self, data: bytes) -> str:
        return self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()

    def commit(self, ref: str) -> str | None:
        """A name may move, so only an id that was found before is answered from memory."""
        if ref in self._commits:
            return ref
        args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if found := self.text(*args, ok=(0, 1, 128)):
            self._commits.add(found)
        return found or None

    def blob(self, oid: str, limit: int = MAX_FILE_BYTES) -> Blob:
        with self._lock:
            self._reader = self._reader or self._cleanup.enter_context(self._start("cat-file", "--batch"))
            assert self._reader.stdin and self._reader.stdout
            self._reader.stdin.write(f"{oid}\n".encode())
            self._reader.stdin.flush()
            header = self._reader.stdout.readline().split()
            if len(header) != 3:
                raise GitError(f"git has no object {oid}.", "Fetch the repository again.")
            size = int(header[2])
            data = self._reader.stdout.read(min(size, limit))
            rest = size - len(data) + 1
            while rest and (chunk := self._reader.stdout.read(min(rest, MAX_FILE_BYTES))):
                rest -= len(chunk)
            return Blob(size, data)

    def _start(self, *args: str) -> subprocess.Popen[bytes]:
        # In its own session it outlives Ctrl-C, after which we still write the partial report.
        return subprocess.Popen(
            [*_GIT, *args],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self._env,
            start_new_session=True,
        )
