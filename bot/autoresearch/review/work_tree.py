"""Reads the user's work tree for a command."""

from autoresearch.repo.git import Git
from autoresearch.repo.search import values_in
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import empty_tree, snapshot
from autoresearch.text import masking


def read_work_tree(git: Git) -> Tree:
    """The tests can read the files that are left out, and may print a password of no known form from one."""
    tree = snapshot(git)
    if tree.left_out:
        # Imported late, as the scanners slow the start.
        from autoresearch.review.scanners.secrets.left_out import search

        values = {value for found in search(tree.left_out).values() for value in found.values}
        # A word that the committed code uses too, such as `postgres`, is no secret, and a reviewer needs it.
        committed = Tree(git, git.commit("HEAD") or empty_tree(git))
        masking.hide(values - values_in(committed, values))
    return tree
