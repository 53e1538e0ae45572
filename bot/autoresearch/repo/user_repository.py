"""The user's own repository, which is only read. What git would add to it goes to a store of our own."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self

from autoresearch.errors import UsageError
from autoresearch.folders import cache_folder, scratch_folder, using
from autoresearch.repo.git import Git, GitError
from autoresearch.repo.partial_clone import PartialClone, promisor_of
from autoresearch.values import digest

_OTHER_OWNER = re.compile(r"(?:dubious ownership in repository at |unsafe repository \()'(.*)'")


class NoRepositoryError(UsageError):
    pass


def _unusable(error: GitError) -> UsageError:
    if not (found := _OTHER_OWNER.search(error.said)):
        return NoRepositoryError(error.problem, "Run this inside a git checkout.")
    return UsageError(
        f"The repository at {found[1]} belongs to another user, so git will not use it: its settings "
        "could run commands as you.",
        "Run this as that user. Or, if you trust them, run "
        f"`git config --global --add safe.directory {shlex.quote(found[1])}`.",
    )


def _top_level(folder: Path, location: Mapping[str, str]) -> Path:
    found = Git(folder).run("rev-parse", "--show-toplevel", env=location)
    return Path(os.fsdecode(found.rstrip(b"\n")))


def _locations() -> list[dict[str, str]]:
    """The folder decides. Only a work tree with no `.git` of its own needs the variables that name it."""
    named = {name: os.environ.get(name, "") for name in ("GIT_DIR", "GIT_WORK_TREE")}
    absolute = {name: str(Path(value).absolute()) for name, value in named.items()}
    return [{}, absolute] if all(named.values()) else [{}]


class UserRepository(Git):
    """The store lasts as long as the `with` block."""

    def __init__(self, folder: Path, location: Mapping[str, str] | None = None) -> None:
        super().__init__(folder, location)
        self._itself = Git(folder, location)
        self._partial: PartialClone | None = None

    @classmethod
    def containing(cls, folder: Path) -> Self:
        for location in _locations():
            try:
                return cls(_top_level(folder, location), location)
            except GitError as error:
                if "not a git repository" not in error.problem:
                    raise _unusable(error) from error
        raise NoRepositoryError(
            f"{folder} is not in a git repository.", "Run this inside the repository to review."
        )

    def __enter__(self) -> Self:
        theirs = self.common_folder
        self._store = store = self._cleanup.enter_context(scratch_folder())
        (store / "objects/info").mkdir(parents=True)
        self._borrowed = [theirs / "objects"]
        self._env["GIT_OBJECT_DIRECTORY"] = str(store / "objects")
        (store / "objects/info/alternates").write_bytes(bytes(theirs / "objects") + b"\n")
        if (theirs / "shallow").exists():
            self._env |= {
                "GIT_SHALLOW_FILE": str(shutil.copy(theirs / "shallow", self.shallow_file)),
                # With that set, git aborts if it has to find a relative path to its folder again.
                "GIT_DIR": self.text("rev-parse", "--absolute-git-dir"),
                "GIT_WORK_TREE": str(self.folder),
            }
            # With these, the store can stand in for the common folder during a fetch.
            (store / "refs").mkdir()
            shutil.copy(theirs / "config", store)
        if remote := promisor_of(self._itself):
            kept = cache_folder(os.environ) / "fetched" / digest(str(theirs))
            with suppress(OSError):
                self._borrowed.append(self._cleanup.enter_context(using(kept)))
            self._partial = PartialClone(Git(self.folder, self._env), remote, kept)
            self._cleanup.callback(self._partial.keep_packs, store / "objects")
        (store / "objects/info/alternates").write_bytes(b"".join(bytes(f) + b"\n" for f in self._borrowed))
        return self

    def prefetch(self, *trees: str, commits: str = "") -> None:
        if self._partial:
            self._partial.prefetch(trees, commits)

    def _put_right(self, said: str) -> bool:
        return bool(self._partial and self._partial.put_right(said))

    @property
    def object_folders(self) -> tuple[Path, ...]:
        return (*self._borrowed, self._store / "objects")

    @property
    def shallow_file(self) -> Path:
        return self._store / "shallow"

    def fetch(self, *args: str, env: Mapping[str, str], stdin: bytes = b"") -> None:
        """git records a new depth in the common folder, whatever GIT_SHALLOW_FILE says."""
        super().fetch(*args, env={**env, "GIT_COMMON_DIR": str(self._store)}, stdin=stdin)

    def keep(self, commit: str) -> None:
        """Copies its new objects into the user's repository. No ref moves."""
        wanted = f"{commit}\n^HEAD\n" if self.commit("HEAD") else f"{commit}\n"
        pack = self.run("pack-objects", "--revs", "--local", "--stdout", "--quiet", stdin=wanted.encode())
        self._itself.run("unpack-objects", "-q", stdin=pack)
