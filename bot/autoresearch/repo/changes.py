"""Reads what changed between two trees, and sorts out what can be reviewed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from autoresearch.repo.diff import TOO_MANY_FILES, FileChange
from autoresearch.repo.exclusions import BY_SETTINGS, Exclusions
from autoresearch.repo.git import MAX_FILE_BYTES, Git, path_from
from autoresearch.repo.manifests import is_manifest, is_workflow
from autoresearch.repo.notebooks import is_notebook
from autoresearch.repo.patches import diff_blobs
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.tree import MAX_DOCUMENT_BYTES, REGULAR_MODES, Tree, is_binary
from autoresearch.settings.schema import PathSettings
from autoresearch.text import globs
from autoresearch.text.decoding import is_utf_8, is_utf_16

MAX_FILES = 5_000
MAX_LISTED_FILES = 100_000
MAX_LINE_CHARACTERS = 20_000
_DATA = re.compile(
    r"\.(?:(?:geo|topo|nd)?jsonl?|[ct]sv|svg|xml|txt|log|po|pot|md|rst|har|dat|gpx|kml|obj|stl|eps|rtf|ics|bib)$",
    re.IGNORECASE,
)
_LFS_POINTER, _LONGEST_POINTER = b"version https://git-lfs", 1024
_IGNORE_IT = "If it needs no review, add it to paths.ignore on the base branch."
_TOO_MUCH_ADDED = f"What is added to the file is over the limit of {MAX_FILE_BYTES:,} bytes."
_SPECIAL = {"160000": "submodule", "120000": "symbolic link"}
_KINDS: dict[str, Literal["added", "removed", "renamed"]] = {"A": "added", "D": "removed", "R": "renamed"}


class DiffEntry(NamedTuple):
    file: FileChange
    mode: str


def diff_entries(git: Git, base: str, head: str) -> Iterator[DiffEntry]:
    raw = git.run("diff-tree", "-r", "-z", "--raw", "-M", "-l2000", "--ignore-submodules=none", base, head)
    fields = iter(raw.split(b"\0")[:-1])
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
        yield DiffEntry(file, old_mode if status == "D" else mode)


def renames(base: Tree, head: Tree) -> dict[str, str]:
    """From each moved file's old path to its new one."""
    files = (entry.file for entry in diff_entries(head.git, base.oid, head.oid))
    return {file.old_path: file.path for file in files if file.kind == "renamed"}


def _by_name(entry: DiffEntry, exclusions: Exclusions) -> FileChange:
    file = entry.file
    reason = exclusions.reason(file.path)
    old_reason = reason if file.old_path == file.path else exclusions.reason(file.old_path)
    if reason and old_reason:
        return replace(
            file, skipped=reason, excluded=True, ignored=reason in BY_SETTINGS and old_reason in BY_SETTINGS
        )
    if entry.mode in _SPECIAL and file.old_blob:
        return replace(file, kind="removed", replaced_by=_SPECIAL[entry.mode])
    if entry.mode in _SPECIAL:
        return replace(file, skipped=_SPECIAL[entry.mode])
    # Code that moves out of an excluded place has never been reviewed, so all of it is new.
    return replace(file, old_blob="") if old_reason else file


def _was_plain_text(git: Git, file: FileChange) -> bool:
    data = git.blob(file.old_blob).data
    return bool(data) and b"\0" not in data and not data.startswith(_LFS_POINTER)


def _past_limit(file: FileChange, limit: str, *, scannable: bool = True) -> FileChange:
    """Data is not run, so it is only searched for secrets. A manifest or a workflow can be."""
    if _DATA.search(file.path) and not (is_manifest(file.path) or is_workflow(file.path)):
        return replace(file, hunks=(), skipped="data, too large to review")
    return replace(file, hunks=(), refused=f"{limit} {_IGNORE_IT}", scannable=scannable)


def _by_content(git: Git, file: FileChange) -> FileChange:
    size, data = git.blob(file.blob or file.old_blob)
    if is_binary(file.path, data):
        if file.blob and file.old_blob and _was_plain_text(git, file):
            return replace(file, refused=f"It was text, and is now binary. {_IGNORE_IT}", scannable=False)
        return replace(file, skipped="binary")
    if file.blob and data.startswith(_LFS_POINTER) and size < _LONGEST_POINTER:
        if is_source(file.path):
            return replace(file, refused=f"It is code that is kept in Git LFS. {_IGNORE_IT}", scannable=False)
        return replace(file, skipped="kept in Git LFS, and not read")
    if size > MAX_FILE_BYTES and (not file.blob or file.blob == file.old_blob):
        return replace(file, skipped=f"{'unchanged' if file.blob else 'deleted'}, and too large to show")
    if size > MAX_DOCUMENT_BYTES or (size > MAX_FILE_BYTES and _DATA.search(file.path)):
        return _past_limit(
            file, f"The file is over the limit of {MAX_DOCUMENT_BYTES:,} bytes.", scannable=False
        )
    sides, old_size = [data], 0
    if file.blob and file.old_blob:
        old_size, old_data = git.blob(file.old_blob)
        if old_size > MAX_DOCUMENT_BYTES or is_binary(file.old_path, old_data):
            file = replace(file, old_blob="")
        sides.append(old_data)
    # This much is known without a diff, which would be slow.
    if size - old_size > MAX_FILE_BYTES and not is_notebook(file.path):
        return _past_limit(file, _TOO_MUCH_ADDED, scannable=False)
    if any(map(is_utf_16, sides)):
        return replace(file, encoding="utf-16")
    # A side that was cut short may end within a character.
    return (
        file
        if all(is_utf_8(side.rpartition(b"\n")[0] if size > len(side) else side) for side in sides)
        else replace(file, encoding="other")
    )


def _texts(base: Tree, head: Tree, file: FileChange) -> tuple[str, str]:
    """The blobs to diff: the file's own, or else those of its text as a reviewer is shown it."""
    if file.encoding == "utf-8" and not is_notebook(file.path):
        return file.old_blob, file.blob
    sides = ((base, file.old_path, file.old_blob), (head, file.path, file.blob))
    old, new = (
        blob and head.git.store_blob(tree.text(path).encode(errors="replace")) for tree, path, blob in sides
    )
    return old, new


def _by_patch(file: FileChange) -> FileChange:
    edited = (line for mark in "+-" for line in file.lines(mark) if line.text or not is_notebook(file.path))
    if file.kind not in ("renamed", "removed") and not next(edited, None):
        what = "mode" if file.blob == file.old_blob else "outputs" if is_notebook(file.path) else "encoding"
        return replace(
            file, hunks=(), skipped="empty" if file.kind == "added" else f"only its {what} changed"
        )
    lengths = [len(line.text) for line in file.lines("+")]
    if sum(lengths) + len(lengths) > MAX_FILE_BYTES:
        return _past_limit(file, _TOO_MUCH_ADDED, scannable=False)
    if max(lengths, default=0) > MAX_LINE_CHARACTERS:
        return _past_limit(file, f"A line is over the limit of {MAX_LINE_CHARACTERS:,} characters.")
    return file


def with_hunks(base: Tree, head: Tree, files: Sequence[FileChange]) -> list[FileChange]:
    patches = diff_blobs(head.git, [_texts(base, head, file) for file in files])
    return [replace(file, hunks=hunks) for file, hunks in zip(files, patches, strict=True)]


def read_files(
    base: Tree, head: Tree, rules: Tree, settings: PathSettings, scope: tuple[str, ...] = ()
) -> tuple[FileChange, ...]:
    """Every file that differs. `rules` is the tree whose attributes and headers say what to skip."""
    git = head.git
    wanted = (
        e for e in diff_entries(git, base.oid, head.oid) if not scope or globs.matches(scope, e.file.path)
    )
    entries = list(islice(wanted, MAX_LISTED_FILES + 1))
    if len(entries) > MAX_LISTED_FILES:
        limit = f"{TOO_MANY_FILES} {MAX_LISTED_FILES:,} files, so none was read. Split it."
        return (replace(entries[0].file, refused=limit, scannable=False),)
    paths = {path for entry in entries for path in (entry.file.path, entry.file.old_path)}
    exclusions = Exclusions(rules, settings, paths, for_audit=bool(scope))
    files = [_by_name(entry, exclusions) for entry in entries]
    if not scope and sum(file.reviewable for file in files) > MAX_FILES:
        limit = (
            f"The change is over the limit of {MAX_FILES:,} files. Split it, or narrow it with paths.ignore."
        )
        return tuple(
            replace(file, refused=limit, scannable=False) if file.reviewable else file for file in files
        )
    files = [_by_content(git, file) if file.reviewable else file for file in files]
    diffed = iter(with_hunks(base, head, [file for file in files if file.reviewable]))
    return tuple(_by_patch(next(diffed)) if file.reviewable else file for file in files)
