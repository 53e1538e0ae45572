"""The untracked files that stay on this machine. Only its checkouts get them, for running the tests."""

import os
from collections.abc import Iterable
from functools import cached_property

from autoresearch.repo.git import Git, path_from
from autoresearch.repo.index import scratch_index, with_entries

REASON = "untracked, and not source, docs, a manifest or a workflow; `git add` makes it part of the change"
# Git LFS would copy each of its files into the user's repository.
_NO_LFS = ("-c", "filter.lfs.process=", "-c", "filter.lfs.clean=", "-c", "filter.lfs.required=false")


class LeftOut:
    def __init__(self, git: Git, names: Iterable[bytes] = ()) -> None:
        self._git = git
        self.files = {path_from(name): git.folder / os.fsdecode(name) for name in names}
        """A nested repository is one entry, whose path ends in a slash."""

    def __bool__(self) -> bool:
        return bool(self.files)

    @cached_property
    def _entries(self) -> bytes:
        """They are hashed only if code is to run."""
        names = b"".join(
            bytes(file.relative_to(self._git.folder)) + b"\0"
            for file in self.files.values()
            if file.is_symlink() or (file.is_file() and os.access(file, os.R_OK))
        )
        with scratch_index(self._git) as run:
            add = ("update-index", "--add", "--remove", "-z", "--stdin")
            run(*_NO_LFS, "-c", "core.compression=0", *add, stdin=names)
            return run("ls-files", "--stage", "-z")

    def added_to(self, tree: str) -> str:
        """The id of that tree with these files in it."""
        return with_entries(self._git, tree, self._entries) if self else tree
