"""Turns uncommitted work into a tree, leaving the user's index and files alone."""

import os
from collections.abc import Callable, Collection

from autoresearch.repo.git import Git
from autoresearch.repo.git_version import git_version
from autoresearch.repo.index import scratch_index
from autoresearch.repo.left_out import LeftOut
from autoresearch.repo.tree import REGULAR_MODES, Tree
from autoresearch.repo.untracked import may_leave

_ADDS_SPARSE_SINCE, _UNSKIPS_SINCE = (2, 34), (2, 36)


def _moved(git: Git, deleted: bytes, names: Collection[bytes]) -> set[bytes]:
    """Those that hold just what a deleted file did. `deleted` is a listing of the index."""
    entries = [entry.split(maxsplit=2)[:2] for entry in deleted.split(b"\0")[:-1]]
    blobs = {oid.decode() for mode, oid in entries if mode.decode() in REGULAR_MODES}
    if not blobs:
        return set()
    sizes = set(git.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(blobs).encode()).split())
    files = {name: git.folder / os.fsdecode(name) for name in names}
    return {
        name
        for name, file in files.items()
        if os.access(file, os.R_OK) and b"%d" % file.lstat().st_size in sizes and file.is_file()
        if git.text("hash-object", "--no-filters", "--", str(file)) in blobs
    }


def _unskip_present(git: Git, run: Callable[..., bytes]) -> None:
    """Has git look at the files outside a sparse checkout's patterns that are there all the same."""
    if git.text("config", "--type=bool", "core.sparseCheckout", ok=(0, 1)) == "true":
        skipped = (entry[2:] for entry in run("ls-files", "-t", "-z").split(b"\0") if entry[:2] == b"S ")
        present = b"".join(
            name + b"\0" for name in skipped if os.path.lexists(git.folder / os.fsdecode(name))
        )
        run("update-index", "--no-skip-worktree", "-z", "--stdin", stdin=present)


def snapshot(git: Git) -> Tree:
    """The tracked files as they stand, and those untracked ones that may leave the work tree.

    Prompts, the model's tools and commits all start from this tree, so none of them can reach the others.
    """
    with scratch_index(git, git.folder / git.text("rev-parse", "--git-path", "index")) as run:
        # In a sparse checkout, git would pass over an edited file that lies outside the patterns.
        if git_version() < _UNSKIPS_SINCE:
            _unskip_present(git, run)
        run("add", "--update", *(["--sparse"] if git_version() >= _ADDS_SPARSE_SINCE else []))
        names = run("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]
        left = {name for name in names if name.endswith(b"/") or not may_leave(git.folder, os.fsdecode(name))}
        if left:
            # A tracked file that was moved with `mv` is still one that the user has chosen to share.
            left -= _moved(git, git.run("ls-files", "--deleted", "--stage", "-z"), left)
        if taken := [name for name in names if name not in left]:
            run("update-index", "--add", "--remove", "-z", "--stdin", stdin=b"\0".join([*taken, b""]))
        return Tree(git, run("write-tree", "--missing-ok").decode().strip(), LeftOut(git, sorted(left)))


def empty_tree(git: Git) -> str:
    return git.text("mktree")
