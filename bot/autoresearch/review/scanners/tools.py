"""Runs a scanner's program on copies of files, away from anything that could configure it."""

import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import which

from autoresearch.errors import UnavailableError
from autoresearch.review.scanners.matches import Version

REINSTALL = "Reinstall Autoresearch, and report it if it happens again."
TIMEOUT_SECONDS = 300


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
    with tempfile.TemporaryDirectory() as folder:
        for copy, version in copies.items():
            path = Path(folder, copy)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(version.document.text.encode())
        try:
            done = subprocess.run(
                [_program(name), *arguments, *copies],
                cwd=folder,
                env={"HOME": folder},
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
        raise UnavailableError(f"It exited with status {done.returncode}.", REINSTALL)
    return done


@contextmanager
def reading_report() -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, TypeError) as error:
        raise UnavailableError("What it printed is not a report.", REINSTALL) from error
