"""Finds lock entries that keep their version, and move to another host or hash."""

import re
from collections import defaultdict
from typing import NamedTuple

from autoresearch.domain.hits import Hit, Scan
from autoresearch.repo.diff import FileChange
from autoresearch.repo.exclusions import settings_reason
from autoresearch.repo.locks.entries import OFFICIAL, UNNAMED
from autoresearch.repo.locks.reading import (
    Pin,
    Pins,
    UnreadableLockError,
    is_readable_lock,
    lock_text,
    read_pins,
)
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import count
from autoresearch.values import digest

SOURCE = "lock-files"
_UNCHECKED_DOWNLOAD = 494
# A move to another registry touches every entry, and is one decision.
_MOST_HITS_OF_A_KIND = 5
_ADVICE = (
    "Restore the entry from the base branch. If the change is intended, a maintainer can dismiss this "
    "finding."
)


class _Move(NamedTuple):
    rule: str
    severity: Severity
    what: str
    why: str


_HASH = _Move(
    "changed-hash",
    Severity.HIGH,
    "has another hash",
    "A published version does not change, so this installs other code under the same name.",
)
_NO_HASH = _Move(
    "removed-hash", Severity.MEDIUM, "has lost its hash", "Nothing now checks what is downloaded."
)


def _hashes_differ(old: Pin, new: Pin) -> bool:
    for kind in old.hashes.keys() & new.hashes.keys():
        before, now = old.hashes[kind], new.hashes[kind]
        # A release gains wheels later, and a lock file drops those that the project cannot use.
        is_named_too = len(old.hashes) > 1 and len(new.hashes) > 1
        if kind != UNNAMED:
            differ = not now <= before
        else:
            differ = now.isdisjoint(before) if is_named_too else not (now <= before or before <= now)
        if differ:
            return True
    return False


def _move(old: Pin, new: Pin, usual: set[str]) -> _Move | None:
    """`usual` is where an entry that named no origin may have come from."""
    differ = _hashes_differ(old, new)
    if moved := new.origins - (old.origins or usual):
        same = not differ and bool(new.hashes) and new.hashes.items() <= old.hashes.items()
        why = "Its hash is the same." if same else "No unchanged hash shows that it is the same code."
        severity = Severity.MEDIUM if same else Severity.HIGH
        what = f"now comes from {', '.join(sorted(moved)[:3])}"
        return _Move("changed-source", severity, what, f"Whoever controls that source supplies it. {why}")
    if differ:
        return _HASH
    return _NO_HASH if old.hashes and not new.hashes else None


def _line(text: str, name: str, version: str) -> int:
    """The package's own entry is the place that has both its name and its version."""
    first = None
    for found in re.finditer(rf"(?<![\w.@-]){re.escape(name[:200])}(?![\w.-])", text, re.IGNORECASE):
        first = first or found
        near = "\n".join(text[found.end() : found.end() + 300].split("\n")[:2])
        if re.search(rf"(?<![\w.^~]){re.escape(version[:100])}(?![\w.])", near):
            first = found
            break
    return text.count("\n", 0, first.start()) + 1 if first else 1


def _hit(file: FileChange, text: str, move: _Move, keys: list[tuple[str, str]], pins: Pins) -> Hit:
    name, version = keys[0]
    line = _line(text, name, version)
    others = f" The same goes for {count(len(keys) - 1, 'other package')}." if keys[1:] else ""
    # A dismissal covers these hashes, and not whatever a later push puts in their place.
    hashes = [[*key, sorted(str(v) for each in pins[key].hashes.values() for v in each)] for key in keys]
    return Hit(
        source=SOURCE,
        rule=move.rule,
        path=file.path,
        line=line,
        end_line=line,
        title=f"{name} {version} keeps its version, and {move.what}",
        description=move.why + others,
        recommendation=_ADVICE,
        severity=move.severity,
        cwe=_UNCHECKED_DOWNLOAD,
        identity=digest(file.old_path, move.what, hashes),
        is_fact=True,
    )


def _compare(target: ReviewTarget, file: FileChange) -> Scan:
    try:
        before = read_pins(file.old_path, lock_text(target.base, file.old_path))
    except UnreadableLockError as error:
        # The change that mends a broken lock file must get through.
        return Scan(notes=(f"The base's `{file.old_path}` could not be compared with the change's. {error}",))
    try:
        text = lock_text(target.head, file.path)
        now = read_pins(file.path, text)
    except UnreadableLockError as error:
        return Scan(unread=((file.path, str(error)),))
    # A registry's host is one word. Anything else names one repository or package.
    hosts = (o for pin in before.values() for o in pin.origins if re.fullmatch(r"[\w.-]+", o))
    usual = {OFFICIAL, *hosts}
    moves = defaultdict(list)
    for key in sorted(before.keys() & now.keys()):
        if move := _move(before[key], now[key], usual):
            moves[move].append(key)
    groups = [
        (move, group)
        for move, keys in sorted(moves.items(), key=lambda pair: -pair[0].severity.weight)
        for group in ([keys] if len(keys) > _MOST_HITS_OF_A_KIND else [[key] for key in keys])
    ]
    # Finding a line reads the whole file.
    return Scan(tuple(_hit(file, text if n < 100 else "", *group, now) for n, group in enumerate(groups)))


def find(target: ReviewTarget) -> Scan:
    scan = Scan()
    for file in target.change.files:
        paths = (file.path, file.old_path)
        if not all(map(is_readable_lock, paths)) or all(
            settings_reason(target.settings.paths, p) for p in paths
        ):
            continue
        blobs = (target.head.blobs.get(file.path), target.base.blobs.get(file.old_path))
        if all(blobs) and blobs[0] != blobs[1]:
            scan += _compare(target, file)
    return scan if scan.unread else scan + Scan(finished=frozenset({SOURCE}))
