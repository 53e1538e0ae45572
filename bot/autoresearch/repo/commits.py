"""Makes commits and patches from trees, with no work tree, index or hook involved."""

from collections.abc import Collection

from autoresearch.repo.checkout import tree_with
from autoresearch.repo.git import Git
from autoresearch.repo.search import values_in
from autoresearch.repo.tree import Tree, is_binary
from autoresearch.repo.worktree import empty_tree
from autoresearch.text.credentials import real_credentials
from autoresearch.text.decoding import is_utf_16
from autoresearch.text.masking import mask_credentials, mask_secrets
from autoresearch.text.plaintext import list_names, one_line

_UNCOMMITTED = "Uncommitted work"
IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Autoresearch"), ("EMAIL", "autoresearch@localhost"))
}
_MOST_NAMED = 30
_AS_BYTES = ("utf-8", "surrogateescape")


def _mask_blob(before: Tree, data: bytes) -> bytes:
    """Every other byte stays as it is."""
    is_wide = is_utf_16(data) and len(data) % 2 == 0
    codec = ("utf-16-le" if data[0] == 0xFF else "utf-16-be", "surrogatepass") if is_wide else _AS_BYTES
    text = data.decode(*codec)
    found = real_credentials(text)
    return mask_credentials(text, only=found - values_in(before, found, whole_word=False)).encode(*codec)


def _masked_blobs(before: Tree, tree: Tree) -> dict[str, str]:
    """For each file that would bring a credential into the history, a blob without it."""
    git, blobs = tree.git, {}
    for path, oid in tree.blobs.items() - before.blobs.items():
        size, data = git.blob(oid)
        if is_utf_16(data) or not is_binary(path, data):
            data = data if size == len(data) else git.run("cat-file", "blob", oid)
            if (masked := _mask_blob(before, data)) != data:
                blobs[path] = git.store_blob(masked)
    return blobs


def recall_credentials(work_tree: Tree, commits: Collection[str]) -> None:
    """For an earlier run's commits: their tests get back each masked file that is otherwise unchanged."""
    git = work_tree.git
    masked = _masked_blobs(Tree(git, git.commit("HEAD") or empty_tree(git)), work_tree)
    for commit in commits if masked else ():
        unchanged = masked.items() & Tree(git, commit).blobs.items()
        if real := {path: work_tree.blobs[path] for path, _ in unchanged}:
            git.made_from[commit] = tree_with(git, commit, real)


def _commit(tree: Tree, parent: str, message: str) -> str:
    git, oid = tree.git, tree.oid
    before = Tree(git, parent or empty_tree(git))
    if masked := _masked_blobs(before, tree):
        oid = tree_with(git, oid, masked)
    if paths := sorted(path for path, _ in masked.items() - before.blobs.items()):
        message = f"{message.rstrip()}\n\nCredentials are masked in {list_names(paths, _MOST_NAMED)}.\n"
    arguments = ("commit-tree", "--no-gpg-sign", *(("-p", parent) if parent else ()), f"{oid}^{{tree}}")
    text = mask_secrets(message).encode(errors="replace")
    commit = git.run(*arguments, stdin=text, env=IDENTITY).decode().strip()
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
    ours, theirs = git.text("rev-parse", f"{tree.oid}^{{tree}}", f"{before.oid}^{{tree}}").split()
    if head and ours == theirs:
        return head
    paths = tree.changed_paths(before)
    return _commit(tree, head, f"{_UNCOMMITTED}\n\nIt holds {list_names(paths, _MOST_NAMED)}.\n")


def uncommitted_in(git: Git, commit: str) -> str:
    """What a commit of `commit_of` says that it holds. Nothing for any other."""
    message = git.text("log", "-1", "--no-show-signature", "--format=%B", commit, "--")
    subject, _, body = message.partition("\n")
    return one_line(body) if subject == _UNCOMMITTED and commit != git.commit("HEAD") else ""


def patch_between(git: Git, before: str, after: str, context: int = 3) -> bytes:
    """For `git apply` on the files that the commits were made from, so it is not masked."""
    options = ("-r", f"-U{context}", "--binary", "--no-ext-diff", "--no-textconv")
    return git.run("diff-tree", *options, *(git.made_from.get(commit, commit) for commit in (before, after)))
