"""Runs a scanner's program on copies of files, away from anything that could configure it."""

import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from autoresearch.errors import UnavailableError
from autoresearch.folders import scratch_folder
from autoresearch.repo.tree import Document
from autoresearch.review.scanners.matches import FileMatches, Version

REINSTALL = "Reinstall Autoresearch, and report it if it happens again."
TIMEOUT_SECONDS = 300


class AbortedError(UnavailableError):
    """The program gave up, perhaps over one file."""


def _program(name: str) -> str:
    # Not PATH, which may lead into the checkout.
    folders = (
        Path(sys.executable).parent,
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
    )
    for folder in folders:
        if found := which(Path(folder, name)):
            return str(found)
    raise UnavailableError(f"{name} is not installed beside {sys.executable}.", REINSTALL)


def run_on_copies(
    name: str, arguments: Sequence[str], copies: Mapping[str, Version], ok: tuple[int, ...] = (0,)
) -> subprocess.CompletedProcess[bytes]:
    """The copies go by names that we chose, so no path can pass for an option or a configuration file."""
    with scratch_folder() as folder:
        for copy, version in copies.items():
            path = Path(folder, copy)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(version.document.text.encode())
        try:
            done = subprocess.run(
                [_program(name), *arguments, *copies],
                cwd=folder,
                env={"HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired as error:
            raise UnavailableError(
                f"It took over {TIMEOUT_SECONDS} seconds.",
                "Try again, or narrow the change with paths.ignore.",
            ) from error
    # What it printed is left out, as it may quote a secret.
    if done.returncode not in ok:
        raise AbortedError(f"It exited with status {done.returncode}.", REINSTALL)
    return done


@contextmanager
def reading_report() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise UnavailableError("What it printed is not a report.", REINSTALL) from error


def read_isolating_failures(
    read: Callable[[Sequence[Version]], FileMatches], versions: Sequence[Version]
) -> FileMatches:
    """If a file makes the program give up, halving finds it, and the others are still read."""
    try:
        return read(versions)
    except AbortedError:
        # If it cannot read an empty file either, the fault is the program's.
        read([Version(versions[0].path, Document(""))])
    if len(versions) == 1:
        return FileMatches([], [(versions[0].path, "The scanner gave up on it.")])
    one, other = (
        read_isolating_failures(read, half)
        for half in (versions[: len(versions) // 2], versions[len(versions) // 2 :])
    )
    return FileMatches(one.matches + other.matches, one.unread + other.unread)
