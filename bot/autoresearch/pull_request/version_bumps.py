"""Whether a change is a bump of dependencies, and nothing more."""

import posixpath
import re

from autoresearch.repo.diff import FileChange
from autoresearch.repo.locks.entries import OFFICIAL, OTHER_PACKAGE
from autoresearch.repo.locks.reading import UnreadableLockError, is_readable_lock, lock_text, read_pins
from autoresearch.repo.manifests import is_lock_file, is_manifest, is_workflow, lock_files_of
from autoresearch.repo.pins.files import changes_only_pins
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.version_edits import changes_only_versions, go_modules
from autoresearch.review.scanners import lock_files

_USES = re.compile(r"\s*(?:- +)?uses: *[\"']?([\w./-]+)@\S+\s*(?:#.*)?")
_VENDOR_FOLDERS = ("vendor/cache/", "vendor/", "node_modules/", ".yarn/cache/")
_VENDOR_LISTS = ("vendor/modules.txt", "vendor/composer/installed.json", "node_modules/.package-lock.json")


def _bumps_actions(file: FileChange) -> bool:
    old, new = (
        [(found := _USES.fullmatch(line.text)) and found[1] for line in file.lines(mark)] for mark in "-+"
    )
    return bool(new) and all(new) and old == new


def _bumps_pins(target: ReviewTarget, path: str) -> bool:
    old, new = target.base.document(path), target.head.document(path)
    return bool(old and new and changes_only_pins(path, old.text, new.text))


def _bumped_by_manifest(target: ReviewTarget, path: str) -> set[str] | None:
    old, new = target.base.document(path), target.head.document(path)
    if not (old and new and changes_only_versions(path, old.text, new.text)):
        return None
    return {name for name, _ in go_modules(old.text).items() ^ go_modules(new.text).items()}


def _bumped_by_lock(target: ReviewTarget, path: str) -> set[str] | None:
    """A lock file may change alone, as it does for a dependency's own dependency."""
    if not is_readable_lock(path):
        # We cannot see what it does, so a manifest must account for it.
        folder, name = posixpath.split(path)
        near = (other for other in target.change.by_path if other.startswith(folder))
        return set() if any(name in lock_files_of(other) for other in near) else None
    try:
        old, new = (read_pins(path, lock_text(tree, path)) for tree in (target.base, target.head))
    except UnreadableLockError:
        return None
    known = {OFFICIAL}.union(*(pin.origins for pin in old.values()))
    names = {name for name, _ in old}
    for (name, _), pin in new.items():
        for origin in pin.origins - known:
            # A new package may be an alias, and each of Composer's has a repository of its own.
            is_ordinary = origin.startswith(OTHER_PACKAGE) or (
                path.endswith("composer.lock") and "/" in origin
            )
            if name in names or not is_ordinary:
                return None
    # go.sum also lists versions that are not used. It is go.mod that says what is vendored.
    return set() if path.endswith(".sum") else {name for name, _ in old.keys() ^ new.keys()}


def _vendored_places(folder: str, names: set[str]) -> list[str]:
    """How the paths start where a package manager keeps its copies of these packages."""
    places = [f"{top}{name}/" for top in _VENDOR_FOLDERS for name in names]
    places += [f".yarn/cache/{name.replace('/', '-')}-npm-" for name in names]
    places += [f"vendor/cache/{name}-{digit}" for name in names for digit in range(10)]
    return [posixpath.join(folder, place) for place in (*places, *_VENDOR_LISTS) if names]


def only_bumps_versions(target: ReviewTarget) -> bool:
    vendored: list[str] = []
    # What a vendored package holds, its manifest too, follows a file that is nearer to the root.
    for file in sorted(target.change.files, key=lambda file: file.path.count("/")):
        if all(path.startswith(tuple(vendored)) for path in (file.path, file.old_path)):
            continue
        if is_workflow(file.path) and _bumps_actions(file):
            continue
        if file.path not in target.base.blobs or file.path not in target.head.blobs:
            return False
        if not (is_manifest(file.path) or is_lock_file(file.path)):
            if not _bumps_pins(target, file.path):
                return False
            continue
        read = _bumped_by_manifest if is_manifest(file.path) else _bumped_by_lock
        if (names := read(target, file.path)) is None:
            return False
        places = _vendored_places(posixpath.dirname(file.path), names)
        # A folder counts as vendored only if the base shows that this project keeps one.
        tops = tuple(posixpath.join(posixpath.dirname(file.path), top) for top in _VENDOR_FOLDERS)
        kept = tuple(top for top in tops if places and any(p.startswith(top) for p in target.base.blobs))
        vendored += [place for place in places if place.startswith(kept)]
    return not lock_files.find(target).hits
