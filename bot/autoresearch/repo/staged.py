"""Reads what is staged, as the next commit would hold it."""

import os
from pathlib import Path

from autoresearch.errors import UsageError
from autoresearch.repo.commits import IDENTITY
from autoresearch.repo.git import Git, path_from
from autoresearch.repo.index import scratch_index, with_entries
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import empty_tree
from autoresearch.text.plaintext import list_names


def _index_file(git: Git) -> Path:
    """`git commit -a` and `git commit PATH` give their hooks another index, which is the one committed."""
    usual = git.folder / git.text("rev-parse", "--git-path", "index")
    named = git.folder / os.environ.get("GIT_INDEX_FILE", usual)
    # A hook of one repository may run us in another.
    return named if named.resolve().parent == usual.resolve().parent else usual


def staged_tree(git: Git) -> Tree:
    with scratch_index(git, _index_file(git)) as run:
        if unmerged := run("ls-files", "--unmerged", "-z").split(b"\0")[:-1]:
            paths = sorted({path_from(entry.partition(b"\t")[2]) for entry in unmerged})
            raise UsageError(
                f"Nothing can be committed while there are conflicts in {list_names(paths, 5)}.",
                "Resolve them, and stage the result with `git add`.",
            )
        return Tree(git, run("write-tree", "--missing-ok").decode().strip())


def _commit(git: Git, tree: str, *parents: str) -> str:
    """It lasts only for the run, so unlike a commit that we hand over, it has nothing masked."""
    words = (
        "commit-tree",
        "--no-gpg-sign",
        "-m",
        "Before the staged change",
        *(f"-p{oid}" for oid in parents),
    )
    return git.run(*words, tree, env=IDENTITY).decode().strip()


def staged_base(staged: Tree) -> str:
    """The commit that the staged change starts from, even before the first.

    In a merge it also has the files that were taken whole from the other branch, as they are not new work.
    """
    git = staged.git
    if not (head := git.commit("HEAD")):
        return _commit(git, empty_tree(git))
    if not (other := git.commit("MERGE_HEAD")):
        return head
    taken = staged.differences(Tree(git, head)) - staged.differences(Tree(git, other))
    return _commit(git, with_entries(git, head, staged.index_entries(taken)), head)
