"""Runs git. Output stays bytes: text mode would turn a lone CR into a line break."""

import hashlib
import os
import re
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple, Self, TypeVar

from autoresearch.domain.git_variables import without_repository
from autoresearch.errors import UnavailableError
from autoresearch.repo.git_version import git_version
from autoresearch.text.plaintext import clip, one_line

T = TypeVar("T")
MAX_FILE_BYTES = 2_000_000
_TIMEOUT_SECONDS = 900
_SHA256_DIGITS = 64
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
    *("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor="),
    *("-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "fetch.writeCommitGraph=false"),
    *("-c", "submodule.recurse=false", "-c", "color.ui=false"),
)
ERROR_LINE = re.compile(r"^(?:error|fatal): ", re.MULTILINE)
# `git grep` says this of a file, and goes on to report success.
_UNREAD = re.compile(r"^(?:error|fatal): .*unable to read", re.MULTILINE)


class GitError(UnavailableError):
    said = ""
    """All that git wrote on standard error."""


class Blob(NamedTuple):
    size: int
    data: bytes
    """Its start, if it is longer than the limit with which it was read."""


def path_from(raw: bytes) -> str:
    """A name that is not UTF-8 keeps its odd bytes as escapes, so that two such names stay apart."""
    return raw.decode("utf-8", "backslashreplace")


def hash_name(oid: str) -> str:
    return "sha256" if len(oid) == _SHA256_DIGITS else "sha1"


def _failure(said: str) -> GitError:
    error = GitError(
        f"git failed: {clip(one_line(said), 400).rstrip('.')}.", "Fix that, and run the command again."
    )
    error.said = said
    return error


def _read_blob(reader: subprocess.Popen[bytes], oid: str, limit: int) -> Blob | None:
    """None unless it is whole. git itself does not check a file against its id as it reads it."""
    assert reader.stdin and reader.stdout
    try:
        os.write(reader.stdin.fileno(), f"{oid}\n".encode())
    except BrokenPipeError:
        return None
    header = reader.stdout.readline().split()
    if len(header) != 3:
        return None
    found, size = header[0].decode(), int(header[2])
    data = reader.stdout.read(min(size, limit))
    check = hashlib.new(hash_name(found), b"%s %d\0" % (header[1], size), usedforsecurity=False)
    check.update(data)
    rest = size - len(data)
    while rest and (chunk := reader.stdout.read(min(rest, MAX_FILE_BYTES))):
        check.update(chunk)
        rest -= len(chunk)
    return Blob(size, data) if reader.stdout.read(1) and check.hexdigest() == found else None


class Git:
    """One repository. Use it as a context manager: it keeps a process for reading blobs."""

    upload_options: tuple[str, ...] = ()
    """For fetching from a submodule that is checked out within it."""

    def __init__(self, folder: Path, env: Mapping[str, str] | None = None) -> None:
        self.folder = folder
        self.made_from: dict[str, str] = {}
        """The tree behind each commit that we made. The commit's own may have credentials masked."""
        self.found_commits: set[str] = set()
        self.outage: GitError | None = None
        """The last outage of its server that outlasted our patience. A gate may have gone on without."""
        self.read_shared: Callable[[str], Blob] | None = None
        """Given what `extends` says, fetches shared settings. By default, from beside `origin`."""
        self._env = {**without_repository(os.environ), **_FIXED, **(env or {})}
        self._reader: subprocess.Popen[bytes] | None = None
        self._reading = threading.Lock()
        self._repairs = 0
        self._repairing = threading.RLock()
        self._cleanup = ExitStack()

    @classmethod
    def bare(cls, folder: Path, env: Mapping[str, str] | None = None) -> Self:
        """With `safe.bareRepository=explicit`, git opens a bare repository only if it is named."""
        return cls(folder, {**(env or {}), "GIT_DIR": str(folder.absolute())})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_reader()
        self._cleanup.close()

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: tuple[int, ...] = (0,),
        seconds: float = _TIMEOUT_SECONDS,
    ) -> bytes:
        git_version()
        while True:
            repairs = self._repairs
            try:
                done = subprocess.run(
                    [*_GIT, *args],
                    cwd=self.folder,
                    input=stdin,
                    capture_output=True,
                    env={**self._env, **(env or {})},
                    timeout=seconds,
                )
            except subprocess.TimeoutExpired as error:
                raise GitError(f"git took over {seconds} seconds.", "Try again.") from error
            if self._stands(done.returncode in ok, done.stderr, repairs):
                return done.stdout

    def text(self, *args: str, env: Mapping[str, str] | None = None, ok: tuple[int, ...] = (0,)) -> str:
        return self.run(*args, env=env, ok=ok).decode(errors="replace").strip()

    def lines(self, *args: str) -> Iterator[bytes]:
        """A search's output, which may be too large to hold. After a repair, it starts over."""
        while True:
            repairs = self._repairs
            with tempfile.TemporaryFile() as errors:
                with self._start(*args, errors=errors) as process:
                    assert process.stdout
                    yield from process.stdout
                errors.seek(0)
                if self._stands(process.returncode in (0, 1), errors.read(MAX_FILE_BYTES), repairs):
                    return

    def _stands(self, succeeded: bool, errors: bytes, repairs: int) -> bool:
        """Whether a command's output can be used. If not, it is to be run again."""
        said = errors.decode(errors="replace")
        if (not succeeded or ERROR_LINE.search(said)) and self.repair(said, repairs):
            return False
        if not succeeded or _UNREAD.search(said):
            raise _failure(said)
        return True

    def repair(self, said: str, since: int | None = None) -> bool:
        """After a command has failed with these words: whether something was put right for another try."""
        with self._repairing:
            if since not in (None, self._repairs):
                return True  # another thread has just done it
            if not self._put_right(said):
                return False
            self._repairs += 1
        self._stop_reader()
        return True

    def _put_right(self, said: str) -> bool:
        return False

    @cached_property
    def common_folder(self) -> Path:
        """What all of its work trees share, such as submodules and the files of Git LFS."""
        return (self.folder / self.text("rev-parse", "--git-common-dir")).resolve()

    @property
    def object_folders(self) -> tuple[Path, ...]:
        """The last is the one that it writes to, and borrows from the others."""
        return (self.common_folder / "objects",)

    @property
    def shallow_file(self) -> Path:
        return self.common_folder / "shallow"

    def fetch(self, *args: str, env: Mapping[str, str], stdin: bytes = b"") -> None:
        self.run("fetch", *args, env=env, stdin=stdin)

    def fetching(self, step: Callable[["Git"], T]) -> T:
        """Runs a step that fetches. It may be repeated, and must use only the `Git` that it is given."""
        return step(self)

    def prefetch(self, *trees: str, commits: str = "") -> None:
        """Says that these trees will be read, and this range of commits. A partial clone may lack them."""

    def keep(self, commit: str) -> None:
        """Has a commit that we made outlast the run, if there is a user to look at it."""

    def store_blob(self, data: bytes) -> str:
        return self.run("hash-object", "-w", "--no-filters", "--stdin", stdin=data).decode().strip()

    def commit(self, ref: str) -> str | None:
        """A name may move, so only an id that was found before is answered from memory."""
        if ref in self.found_commits:
            return ref
        args = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if found := self.text(*args, ok=(0, 1, 128)):
            self.found_commits.add(found)
        return found or None

    def blob(self, oid: str, limit: int = MAX_FILE_BYTES) -> Blob:
        while True:
            repairs = self._repairs
            with self._reading:
                self._reader = self._reader or self._start("cat-file", "--batch")
                if blob := _read_blob(self._reader, oid, limit):
                    return blob
            self._stop_reader()
            if not self.repair(f"unable to read {oid}", repairs):
                raise GitError(
                    f"The repository's object {oid} is missing or damaged.",
                    "Run `git fsck`, or clone the repository again.",
                )

    def _stop_reader(self) -> None:
        with self._reading:
            reader, self._reader = self._reader, None
        if reader:
            with suppress(BrokenPipeError), reader:
                reader.kill()

    def _start(self, *args: str, errors: IO[bytes] | int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        git_version()
        # In its own session it outlives Ctrl-C, after which we still write the partial report.
        return subprocess.Popen(
            [*_GIT, *args],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=self._env,
            start_new_session=True,
        )
