"""Makes commits and patches from trees, with no work tree, index or hook involved."""

from autoresearch.repo.git import Git

_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Autoresearch"), ("EMAIL", "autoresearch@localhost"))
}


def commit_tree(git: Git, tree: str, parent: str, message: str) -> str:
    """No ref moves."""
    arguments = ("commit-tree", "--no-gpg-sign", *(("-p", parent) if parent else ()), tree)
    return git.run(*arguments, stdin=message.encode(errors="replace"), env=_IDENTITY).decode().strip()


def commit_of(git: Git, tree: str, head: str) -> str:
    """`head` if that holds the tree; else a commit on it, as for uncommitted work."""
    wanted = git.text("rev-parse", f"{tree}^{{tree}}")
    if head and git.text("rev-parse", f"{head}^{{tree}}") == wanted:
        return head
    return commit_tree(git, wanted, head, "Uncommitted work")


def patch_between(git: Git, before: str, after: str) -> bytes:
    """For `git apply`."""
    return git.run("diff-tree", "-r", "-p", "--binary", "--no-ext-diff", "--no-textconv", before, after)
