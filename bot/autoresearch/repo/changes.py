"""Reads what changed between two trees, and sorts out what can be reviewed."""

from dataclasses import replace
from typing import Literal, NamedTuple

from autoresearch.repo.diff import FileChange
from autoresearch.repo.exclusions import Exclusions
from autoresearch.repo.git import MAX_FILE_BYTES, Git, path_from
from autoresearch.repo.patches import diff_blobs
from autoresearch.repo.tree import REGULAR_MODES, Tree, is_binary, is_utf_16
from autoresearch.settings.schema import PathSettings
from autoresearch.text import globs

MAX_FILES = 5_000
MAX_LINE_CHARACTERS = 20_000
_IGNORE_IT = "If it needs no review, add it to paths.ignore on the base branch."
_SPECIAL = {"160000": "submodule", "120000": "symbolic link"}
_KINDS: dict[str, Literal["added", "removed", "renamed"]] = {"A": "added", "D": "removed", "R": "renamed"}


class _Entry(NamedTuple):
    file: FileChange
    mode: str


def _entries(git: Git, base: str, head: str) -> list[_Entry]:
    raw = git.run("diff-tree", "-r", "-z", "--raw", "-M", "-l2000", "--ignore-submodules=none", base, head)
    fields = iter(raw.split(b"\0")[:-1])
    entries = []
    for about in fields:
        old_mode, mode, old_blob, blob, status = about.decode()[1:].split()
        old_path = path_from(next(fields))
        file = FileChange(
            path=path_from(next(fields)) if status[0] == "R" else old_path,
            old_path=old_path,
            kind=_KINDS.get(status[0], "modified"),
            blob=blob if mode in REGULAR_MODES else "",
            old_blob=old_blob if old_mode in REGULAR_MODES else "",
        )
        entries.append(_Entry(file, old_mode if status == "D" else mode))
    return entries


def renames(base: Tree, head: Tree) -> dict[str, str]:
    """From each moved file's old path to its new one."""
    files = (entry.file for entry in _entries(head.git, base.oid, head.oid))
    return {file.old_path: file.path for file in files if file.kind == "renamed"}


def _by_name(entry: _Entry, exclusions: Exclusions) -> FileChange:
    file = entry.file
    reason = exclusions.reason(file.path)
    old_reason = reason if file.old_path == file.path else exclusions.reason(file.old_path)
    if reason and old_reason:
        return replace(file, skipped=reason, excluded=True)
    if entry.mode in _SPECIAL and file.old_blob:
        return replace(file, kind="removed", replaced_by=_SPECIAL[entry.mode])
    if entry.mode in _SPECIAL:
        return replace(file, skipped=_SPECIAL[entry.mode])
    # Code that moves out of an excluded place has never been reviewed, so all of it is new.
    return replace(file, old_blob="") if old_reason else file


def _was_plain_text(git: Git, file: FileChange) -> bool:
    data = git.blob(file.old_blob).data
    return bool(data) and b"\0" not in data and not data.startswith(b"version https://git-lfs")


def _by_content(git: Git, file: FileChange) -> FileChange:
    size, data = git.blob(file.blob or file.old_blob)
    if is_binary(file.path, data):
        if file.blob and file.old_blob and not is_utf_16(data) and _was_plain_text(git, file):
            return replace(file, refused=f"It was text, and is now binary. {_IGNORE_IT}")
        return replace(file, skipped="binary or UTF-16")
    if size > MAX_FILE_BYTES:
        if not file.blob:
            return replace(file, skipped="deleted, and too large to show")
        return replace(file, refused=f"The file is over the limit of {MAX_FILE_BYTES:,} bytes. {_IGNORE_IT}")
    if file.blob and file.old_blob:
        old_size, old_data = git.blob(file.old_blob)
        if old_size > MAX_FILE_BYTES or is_binary(file.old_path, old_data):
            return replace(file, old_blob="")
    return file


def _by_patch(file: FileChange) -> FileChange:
    if not file.hunks and file.kind not in ("renamed", "removed"):
        return replace(file, skipped="empty" if file.kind == "added" else "only its mode changed")
    if any(len(line.text) > MAX_LINE_CHARACTERS for line in file.lines("+")):
        if file.path.endswith(".svg"):
            return replace(file, hunks=(), skipped="image")
        limit = f"A line is over the limit of {MAX_LINE_CHARACTERS:,} characters."
        return replace(file, hunks=(), refused=f"{limit} {_IGNORE_IT}")
    return file


def read_files(
    base: Tree, head: Tree, rules: Tree, settings: PathSettings, scope: tuple[str, ...] = ()
) -> tuple[FileChange, ...]:
    """Every file that differs. `rules` is the tree whose attributes and headers say what to skip."""
    git = head.git
    entries = [e for e in _entries(git, base.oid, head.oid) if not scope or globs.matches(scope, e.file.path)]
    exclusions = Exclusions(rules, settings, {p for e in entries for p in (e.file.path, e.file.old_path)})
    files = [_by_name(entry, exclusions) for entry in entries]
    if sum(file.reviewable for file in files) > MAX_FILES:
        limit = (
            f"The change is over the limit of {MAX_FILES:,} files. Split it, or narrow it with paths.ignore."
        )
        return tuple(replace(file, refused=limit) if file.reviewable else file for file in files)
    files = [_by_content(git, file) if file.reviewable else file for file in files]
    patches = iter(diff_blobs(git, [(file.old_blob, file.blob) for file in files if file.reviewable]))
    return tuple(_by_patch(replace(file, hunks=next(patches))) if file.reviewable else file for file in files)
