"""Reads the user's work tree for a command."""

from autoresearch.core import masking
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import snapshot


def read_work_tree(git: Git) -> Tree:
    """The tests can read the files that are left out, and may print a password of no known form from one."""
    tree = snapshot(git)
    if tree.left_out:
        # Imported late, as the scanners slow the start.
        from autoresearch.commands.security.scanners.secrets.left_out import secrets_by_file

        for secrets in secrets_by_file(tree.left_out).values():
            masking.hide(piece for secret in secrets for piece in secret.pieces or [secret.value])
    return tree
