"""`--mount`: the user's data, which the sandbox shows read-only at its own path."""

import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autoresearch.errors import UsageError
from autoresearch.sandbox.installations import real_path


@dataclass(frozen=True)
class DataMount:
    source: Path
    """With its links resolved."""
    given: Path
    """Absolute, and as the user named it."""

    @property
    def flag(self) -> str:
        return shlex.join(["--mount", str(self.given)])

    def place_in(self, root: Path) -> Path | None:
        """Its path from a repository's root, if it is in there."""
        named = (self.given, real_path(self.given.parent) / self.given.name, self.source)
        return next((path.relative_to(root) for path in named if path.is_relative_to(root)), None)


def data_mount(name: Path) -> DataMount:
    given = Path(os.path.normpath(Path.cwd() / os.path.expanduser(name)))  # noqa: PTH111  (it never raises)
    if not (given.is_file() or given.is_dir()):
        raise UsageError(f"There is no file or folder {given} to mount.", "Give its path from this folder.")
    source = real_path(given)
    if ".git" in source.parts or real_path(Path.home()).is_relative_to(source):
        raise UsageError(
            f"{given} holds more than data, so it cannot be exposed to code that the model wrote.",
            "Mount the data's own folder.",
        )
    return DataMount(source, given)


def check_mounts(mounts: Iterable[DataMount], root: Path) -> None:
    for mount in mounts:
        if root.is_relative_to(mount.source):
            raise UsageError(f"{mount.given} holds the whole repository.", "Mount the data's own folder.")


def _link(source: Path, place: Path) -> None:
    if not source.is_dir() or source.is_symlink():
        if not os.path.lexists(place):
            place.symlink_to(source)
    elif _make_folder(place):
        for child in source.iterdir():
            if child.name != ".git":
                _link(child, place / child.name)


def _make_folder(place: Path) -> bool:
    """False if something else stands there. A link of the repository's may lead out of the checkout."""
    if not os.path.lexists(place):
        place.mkdir()
    return place.is_dir() and not place.is_symlink()


def link_data(mounts: Iterable[DataMount], root: Path, checkout: Path) -> None:
    """Gives a fresh checkout a link to each mounted file that it lacks. Its own files stay as they are.

    Folders are real ones, since `data/` in a .gitignore does not match a link, and many tools pass one over.
    """
    for mount in mounts:
        place = mount.place_in(root)
        if place and all(_make_folder(checkout / folder) for folder in reversed(place.parents)):
            _link(mount.source, checkout / place)
