"""Applies a model's edits to a tree of git objects. No file of the user's is touched."""

import re
from collections.abc import Callable, Sequence

from autoresearch.domain.proofs import Edit
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.tree import Tree
from autoresearch.settings.file import SETTINGS_PATHS
from autoresearch.text.credentials import real_credentials

_ODD_PART = re.compile(r"\.{0,2}|\.git[ .]*|git~1|.*[\x00-\x1f\\].*", re.IGNORECASE | re.DOTALL)
_RULES = re.compile(
    r"\.github/|\.gitlab-ci\.yml$|\.circleci/|(?:.*/)?(?:\.gitattributes|\.gitmodules|CODEOWNERS|action\.ya?ml)$",
    re.IGNORECASE,
)


class EditError(Exception):
    """An edit cannot be made. The message is for the model."""


def is_rule(path: str) -> bool:
    """Whether it is one of the settings or workflows that judge a change. No model may edit those."""
    return path in SETTINGS_PATHS or bool(_RULES.match(path))


def _is_free(tree: Tree, path: str) -> bool:
    """Whether a new file there would replace no link, submodule, folder or file."""
    parts = path.split("/")
    for depth in range(1, len(parts) + 1):
        prefix = "/".join(parts[:depth])
        entry = tree.git.run("--literal-pathspecs", "ls-tree", "--full-tree", tree.oid, "--", prefix)
        if entry and (depth == len(parts) or not entry.startswith(b"040000")):
            return False
    return True


def _apply_edit(text: str | None, edit: Edit) -> str:
    if text is None:
        if edit.old:
            raise EditError(f"There is no file {edit.path}. To create it, leave `old` empty.")
        return edit.new
    old, new = (part.replace("\r\n", "\n") for part in (edit.old, edit.new))
    if text.count("\r\n") * 2 > text.count("\n"):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if (found := text.count(old)) != 1:
        problem = (
            "is empty, but the file exists"
            if not old
            else f"occurs {found} times in it, and must occur exactly once"
        )
        raise EditError(f"In {edit.path}, `old` {problem}. Copy it exactly, with its indentation.")
    return text.replace(old, new)


def _check(tree: Tree, path: str, edit: Edit, objection: Callable[[str], str]) -> None:
    if any(map(_ODD_PART.fullmatch, path.split("/"))):
        raise EditError(f"{path!r} is not a path within the repository.")
    if why := "it is a setting or a workflow" if is_rule(path) else objection(path):
        raise EditError(f"{path} may not be edited: {why}.")
    if path in tree.left_out.files:
        raise EditError(f"{path} may not be edited: it is an untracked file of the user's.")
    if "[REDACTED_" in edit.old + edit.new:
        raise EditError("Secrets are masked in what you see. Leave their lines out of your edits.")
    if real_credentials(edit.new):
        raise EditError("An edit may not add what looks like a credential. Use a plain placeholder.")


def apply_edits(tree: Tree, edits: Sequence[Edit], objection: Callable[[str], str] = lambda path: "") -> Tree:
    """`objection` says why a path may not be edited, if it may not."""
    texts: dict[str, str] = {}
    for edit in edits:
        path = edit.path.removeprefix("./")
        _check(tree, path, edit, objection)
        text = texts.get(path)
        if text is None and tree.document(path):
            text = tree.git.blob(tree.blobs[path]).data.decode(errors="surrogateescape")
        if text is None and not _is_free(tree, path):
            raise EditError(f"{path} is not a text file.")
        texts[path] = _apply_edit(text, edit)
    try:
        contents = {path: text.encode(errors="surrogateescape") for path, text in texts.items()}
    except UnicodeEncodeError as error:
        raise EditError("An edit holds text that is not valid Unicode.") from error
    blobs = {path: tree.git.store_blob(data) for path, data in contents.items()}
    return tree.at(tree_with(tree.git, tree.oid, blobs))
