"""Finds and reads files in a checkout that cannot be trusted, while no command is running in it."""

import errno
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearch.sandbox.commands import Completed
from autoresearch.text.globs import matches


@dataclass(frozen=True)
class SideRunner:
    """What a dimension needs of each side of the change."""

    tree: Path
    """A checkout, in which the change's own code has run: any path in it may be a link to anywhere."""
    run: Callable[..., Completed]
    """`run(script, **environment)`. If the side's `setup` failed, that failure is what comes back."""


def within(tree: Path, name: str | Path) -> Path | None:
    """The real path of `name`, which need not exist; None if that is outside the tree."""
    try:
        path = (tree / name).resolve()
        # At a loop, resolving may give up and leave later links in the path.
        return path if path.is_relative_to(tree.resolve()) and path == path.resolve() else None
    except (OSError, RuntimeError):
        return None


def find(tree: Path, patterns: tuple[str, ...], folder: str | Path = ".") -> dict[str, Path]:
    """The real paths of the matching regular files, in the order of their names relative to `folder`."""
    if not (top := within(tree, folder)):
        return {}
    found = {}
    for name in sorted(_names(top)):
        with suppress(OSError):
            if matches(patterns, name) and (path := within(tree, top / name)) and path.is_file():
                found[name] = path
    return found


def read(path: Path, limit_mb: int) -> bytes:
    """The content of a file that `find` gave. Raises OSError if it is unreadable or too large."""
    if path.stat().st_size > limit_mb * 1_000_000:
        raise OSError(errno.EFBIG, f"larger than {limit_mb} MB")
    return path.read_bytes()


def reason(error: Exception) -> str:
    """Why a file could not be used, on one line, and without the checkout's temporary path."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text.partition("\n")[0] or type(error).__name__


def _names(top: Path) -> Iterator[str]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        with suppress(OSError), os.scandir(top / prefix) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield prefix + entry.name
                elif entry.name != ".git":
                    pending.append(f"{prefix}{entry.name}/")
