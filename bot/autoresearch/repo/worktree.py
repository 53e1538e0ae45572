"""Turns uncommitted work into a tree, leaving the user's index and files alone."""

import shutil
import tempfile
from pathlib import Path

from autoresearch.repo.git import Git


def snapshot(git: Git) -> str:
    """The id of a tree of all that `git add --all` would stage."""
    index = git.folder / git.text("rev-parse", "--git-path", "index")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "index")
        if index.exists():
            # The copy keeps its time, by which git knows when it may not trust the files' times.
            shutil.copy2(index, scratch)
        env = {"GIT_INDEX_FILE": str(scratch)}
        git.run("-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "add", "--all", env=env)
        return git.text("write-tree", env=env)


def empty_tree(git: Git) -> str:
    return git.text("mktree")
