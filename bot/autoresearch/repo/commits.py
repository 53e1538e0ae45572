"""Makes commits and patches from trees, with no work tree, index or hook involved."""

from collections.abc import Collection

from autoresearch.core.credentials import credential_spans
from autoresearch.core.masking import mask_credentials, mask_secrets
from autoresearch.core.plaintext import listed, one_line
from autoresearch.core.plausibility import is_placeholder
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.git import Git
from autoresearch.repo.search import values_in
from autoresearch.repo.tree import Tree, is_binary
from autoresearch.repo.worktree import empty_tree

_UNCOMMITTED = "Uncommitted work"
_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Autoresearch"), ("EMAIL", "autoresearch@localhost"))
}
_MOST_NAMED = 30


def _new_credentials(before: Tree, text: str) -> Collection[str]:
    found = {text[start:end] for start, end in credential_spans(text)}
    real = {value for value in found if not is_placeholder(value)}
    return real - values_in(before, real, whole_word=False)


def _masked_blobs(before: Tree, tree: Tree) -> dict[str, str]:
    """For each file that would bring a credential into the history, a blob without it."""
    git, blobs = tree.git, {}
    for path, oid in tree.blobs.items() - before.blobs.items():
        size, data = git.blob(oid)
        if is_binary(path, data):
            continue
        text = (data if size == len(data) else git.run("cat-file", "blob", oid)).decode(
            errors="surrogateescape"
        )
        if new := _new_credentials(before, text):
            blobs[path] = git.store_blob(mask_credentials(text, only=new).encode(errors="surrogateescape"))
    return blobs


def _commit(tree: Tree, parent: str, message: str) -> str:
    git, oid = tree.git, tree.oid
    before = Tree(git, parent or empty_tree(git))
    if masked := _masked_blobs(before, tree):
        oid = tree_with(git, oid, masked)
    if paths := sorted(path for path, _ in masked.items() - before.blobs.items()):
        message = f"{message.rstrip()}\n\nCredentials are masked in {listed(paths, _MOST_NAMED)}.\n"
    arguments = ("commit-tree", "--no-gpg-sign", *(("-p", parent) if parent else ()), f"{oid}^{{tree}}")
    text = mask_secrets(message).encode(errors="replace")
    commit = git.run(*arguments, stdin=text, env=_IDENTITY).decode().strip()
    git.made_from[commit] = tree.oid
    return commit


def commit_tree(tree: Tree, parent: str, message: str) -> str:
    """A commit that the user can look at, though no ref moves. Credentials that it would add are masked."""
    commit = _commit(tree, parent, message)
    tree.git.keep(commit)
    return commit


def commit_of(tree: Tree, head: str) -> str:
    """`head` if that holds the tree; else a commit on it, which lasts only if another is built on it."""
    git = tree.git
    before = tree.at(head or empty_tree(git))
    if (
        head
        and len(set(git.text("rev-parse", f"{tree.oid}^{{tree}}", f"{before.oid}^{{tree}}").split())) == 1
    ):
        return head
    paths = sorted({path for path, _ in tree.blobs.items() ^ before.blobs.items()})
    return _commit(tree, head, f"{_UNCOMMITTED}\n\nIt holds {listed(paths, _MOST_NAMED)}.\n")


def uncommitted_in(git: Git, commit: str) -> str:
    """What a commit of `commit_of` says that it holds. Nothing for any other."""
    subject, _, body = git.text("log", "-1", "--no-show-signature", "--format=%B", commit, "--").partition(
        "\n"
    )
    return one_line(body) if subject == _UNCOMMITTED and commit != git.commit("HEAD") else ""


def patch_between(git: Git, before: str, after: str, context: int = 3) -> bytes:
    """For `git apply` on the files that the commits were made from, so it is not masked."""
    options = ("-r", f"-U{context}", "--binary", "--no-ext-diff", "--no-textconv")
    return git.run("diff-tree", *options, *(git.made_from.get(commit, commit) for commit in (before, after)))
