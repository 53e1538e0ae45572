"""Turns uncommitted work into a tree, leaving the user's index and files alone."""

import os

from autoresearch.repo.git import Git
from autoresearch.repo.index import scratch_index
from autoresearch.repo.left_out import LeftOut
from autoresearch.repo.tree import Tree
from autoresearch.repo.untracked import may_leave


def snapshot(git: Git) -> Tree:
    """The tracked files as they stand, and those untracked ones that may leave the work tree.

    Prompts, the model's tools and commits all start from this tree, so none of them can reach the others.
    """
    with scratch_index(git, git.folder / git.text("rev-parse", "--git-path", "index")) as run:
        run("add", "--update")
        taken: list[bytes] = []
        left: list[bytes] = []
        for name in run("ls-files", "--others", "--exclude-standard", "-z").split(b"\0")[:-1]:
            is_taken = not name.endswith(b"/") and may_leave(git.folder, os.fsdecode(name))
            (taken if is_taken else left).append(name)
        if taken:
            run("update-index", "--add", "--remove", "-z", "--stdin", stdin=b"\0".join([*taken, b""]))
        return Tree(git, run("write-tree").decode().strip(), LeftOut(git, left))


def empty_tree(git: Git) -> str:
    return git.text("mktree")
