"""Reads a tree's settings and guideline files."""

import re
from collections.abc import Collection
from contextlib import suppress

from autoresearch.errors import UsageError
from autoresearch.repo.git import Blob
from autoresearch.repo.shared_settings import SharedSettingsError, beside_origin
from autoresearch.repo.tree import Tree, is_binary
from autoresearch.settings.file import SETTINGS_PATHS, parse_settings
from autoresearch.settings.schema import Mode, Settings
from autoresearch.settings.sharing import extend
from autoresearch.settings.source import SHARED_PATH, shared_source
from autoresearch.text.decoding import decode_unicode

MAX_SETTINGS_BYTES = 2_000_000
_LINES = re.MULTILINE | re.IGNORECASE
_NO_SELF_DISMISSAL = re.compile(r"^[^#\n]*?self.dismiss\W*+(?!true)", _LINES)
_NAMES_PEOPLE = re.compile(r"^[^#\n]*?may.?(?:dismiss|override)", _LINES)
_EXTENDS = re.compile(r"(?:^|[{,])[^\w#\n]*+extends?[^\w\n:]*+:", _LINES)
_MODE = re.compile(r"""^mode: +["']?(\w+)""", _LINES)


def _parse(blob: Blob, source: str, only: Collection[str] = ()) -> Settings:
    if blob.size > MAX_SETTINGS_BYTES:
        problem = f"{source} has {blob.size:,} bytes, which is over the limit of {MAX_SETTINGS_BYTES:,}."
        raise UsageError(problem, "Shorten it. Long guidance belongs in a guideline file.")
    if is_binary("", blob.data):
        raise UsageError(f"{source} is not UTF-8 text.", "Save it as UTF-8.")
    # A wrong guess at the encoding would silently change a command or a path.
    return parse_settings(decode_unicode(blob.data).replace("\r\n", "\n"), source, only)


def _shared(tree: Tree, extends: str, where: str) -> Settings:
    git, copy = tree.git, f"{SHARED_PATH} {where}".strip()
    if shared_source(extends).repository:
        git.read_shared = git.read_shared or beside_origin(git)
        shared = _parse(git.read_shared(extends), f"The shared settings `{extends}`")
    elif SHARED_PATH in tree.blobs:
        shared = _parse(git.blob(tree.blobs[SHARED_PATH], MAX_SETTINGS_BYTES), copy)
    else:
        raise SharedSettingsError(
            f"The shared settings could not be read: there is no file {copy}.",
            "Commit it, or correct `extends`.",
        )
    if shared.extends:
        raise UsageError(f"The shared settings `{extends}` extend others.", "Put them all in one file.")
    return shared


def check_shared_file(tree: Tree) -> None:
    """Other repositories may extend it, even if this one does not."""
    if SHARED_PATH in tree.blobs:
        _shared(tree, SHARED_PATH, "")


def _read(tree: Tree, where: str = "", only: Collection[str] = ()) -> tuple[Settings, list[str]]:
    present = [path for path in SETTINGS_PATHS if path in tree.blobs]
    if not present:
        return Settings(), []
    if len(present) > 1:
        raise UsageError(f"There are two settings files: {' and '.join(present)}.", "Keep one of them.")
    source = f"{present[0]} {where}".strip()
    own = _parse(tree.git.blob(tree.blobs[present[0]], MAX_SETTINGS_BYTES), source, only)
    if "locked" in own.model_fields_set and (own.locked or own.extends):
        raise UsageError(f"{source} sets `locked`, which only shared settings can.", "Remove it.")
    return extend(_shared(tree, own.extends, where), own) if own.extends else (own, [])


def read_settings(tree: Tree, where: str = "") -> Settings:
    """`where` says in messages which version of the file is meant, such as "on main"."""
    return _read(tree, where)[0]


def lock_notice(tree: Tree) -> str:
    """Empty unless its own settings give a locked key another value."""
    settings, overruled = _read(tree)
    names = ", ".join(f"`{key}`" for key in overruled)
    return names and f"Locked by `{settings.extends}`, so this repository's own value is ignored: {names}."


def read_mode(tree: Tree) -> Mode:
    """Even if the settings are broken. Shared settings that cannot be read may lock it, and so it blocks."""
    with suppress(UsageError):
        return _read(tree, only=("mode", "extends"))[0].mode
    text = "\n".join(map(tree.text, SETTINGS_PATHS))
    said = {word.lower() for word in _MODE.findall(text)}
    if len(said) == 1 and said <= set(Mode) and not _EXTENDS.search(text):
        return Mode(*said)
    return Mode.ENFORCE


def stand_in_settings(tree: Tree) -> Settings:
    """In place of broken ones. A mistake neither ends a trial nor lets more people overrule a review."""
    text = "\n".join(map(tree.text, SETTINGS_PATHS))
    extends = _EXTENDS.search(text)
    return Settings(
        mode=read_mode(tree),
        self_dismiss=not (extends or _NO_SELF_DISMISSAL.search(text)),
        may_dismiss=("admin" if extends or _NAMES_PEOPLE.search(text) else "write",),
    )


def guideline_paths(tree: Tree, names: tuple[str, ...], path: str) -> list[str]:
    """The guideline files that bear on a path: those in the root, then in each folder down to it."""
    parts = path.split("/")[:-1]
    folders = ["".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts) + 1)]
    return [folder + name for folder in folders for name in names if folder + name in tree.blobs]
