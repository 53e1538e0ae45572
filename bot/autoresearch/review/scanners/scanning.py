"""Runs the scanners on both sides of a change."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from autoresearch.domain.hits import Hit, Scan
from autoresearch.errors import UnavailableError
from autoresearch.parallel import in_parallel
from autoresearch.repo.changes import with_hunks
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners import lock_files, ruff, zizmor
from autoresearch.review.scanners.comparison import merge_matches, new_hits
from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.secrets import leaks
from autoresearch.review.scanners.syntax import rules
from autoresearch.review.scanners.tools import REINSTALL
from autoresearch.settings.severity import Severity

T = TypeVar("T")
_AT_ONCE = 500
_MEND_IT = "Mend its syntax or simplify it, or add it to paths.ignore on the base branch."


class _Scanner(NamedTuple):
    source: str
    applies: Callable[[str], bool]
    read: Callable[[Sequence[Version]], FileMatches]


_SCANNERS = tuple(_Scanner(module.SOURCE, module.applies, module.read) for module in (ruff, zizmor, rules))


def _attempt(source: str, work: Callable[[], T], problems: dict[str, str]) -> T | None:
    try:
        return work()
    except UnavailableError as error:
        problems[source] = f"The {source} scanner did not finish. {error}"
    except (ImportError, OSError, RuntimeError) as error:
        # The error's text might quote the code that was being scanned.
        problems[source] = f"The {source} scanner failed with {type(error).__name__}. {REINSTALL}"
    return None


def _read(
    tree: Tree, paths: Sequence[str], problems: dict[str, str], interrupt: threading.Event
) -> FileMatches:
    """A few hundred files at a time, which bounds memory and lets Ctrl-C be heard."""
    wanted, found = [path for path in paths if any(s.applies(path) for s in _SCANNERS)], FileMatches([], [])

    def run(versions: list[Version], scanner: _Scanner) -> FileMatches | None:
        own = [version for version in versions if scanner.applies(version.path)]
        if not own or scanner.source in problems:
            return None
        return _attempt(scanner.source, partial(scanner.read, own), problems)

    for start in range(0, len(wanted), _AT_ONCE):
        if interrupt.is_set():
            break
        versions = [
            Version(p, document) for p in wanted[start : start + _AT_ONCE] if (document := tree.document(p))
        ]
        for reading in filter(None, in_parallel(partial(run, versions), _SCANNERS, len(_SCANNERS))):
            found.matches.extend(reading.matches)
            found.unread.extend(reading.unread)
    return found


def _by_path(matches: list[Match]) -> dict[str, list[Match]]:
    grouped: dict[str, list[Match]] = {}
    for match in matches:
        grouped.setdefault(match.hit.path, []).append(match)
    return {path: kept for path, group in grouped.items() if (kept := merge_matches(group))}


def _as_reported(hit: Hit, file: FileChange) -> Hit:
    """Nobody edits vendored or generated code by hand, so there only what could block is worth a comment."""
    return replace(hit, severity=Severity.LOW) if file.excluded and hit.severity is Severity.MEDIUM else hit


def _scan_code(target: ReviewTarget, problems: dict[str, str], interrupt: threading.Event) -> Scan:
    by_path = {file.path: file for file in target.change.files if file.scannable and not file.ignored}
    head = _read(target.head, [path for path, file in by_path.items() if file.blob], problems, interrupt)
    now = _by_path(head.matches)
    sides = [file for file in by_path.values() if now and (file.old_blob or file.path in now)]
    before = _by_path(
        _read(target.base, [f.old_path for f in sides if f.old_blob], problems, interrupt).matches
    )
    # The files that no model reads have not been diffed.
    undiffed = [file for file in sides if file.path in now and not file.reviewable]
    diffed = {file.path: file for file in with_hunks(target.base, target.head, undiffed)}
    hits = new_hits((diffed.get(file.path, file) for file in sides), now, before)
    return Scan(
        # Without the base's side, old hits would pass for new ones.
        hits=tuple(_as_reported(hit, by_path[hit.path]) for hit in hits if hit.source not in problems),
        unread=tuple(
            (path, f"{why} {_MEND_IT}")
            for path, why in head.unread
            if not by_path[path].excluded and by_path[path].blob != by_path[path].old_blob
        ),
    )


def scan(target: ReviewTarget, interrupt: threading.Event | None = None) -> Scan:
    if target.change.is_too_large:
        return Scan()
    problems, interrupt = dict[str, str](), interrupt or threading.Event()
    code = _scan_code(target, problems, interrupt)
    if interrupt.is_set():
        return Scan(problems=("The scan was interrupted. Run it again.",))
    secrets = _attempt(leaks.SOURCE, partial(leaks.find, target), problems) or Scan()
    locks = _attempt(lock_files.SOURCE, partial(lock_files.find, target), problems) or Scan()
    finished = frozenset(scanner.source for scanner in _SCANNERS).difference(problems)
    return secrets + locks + code + Scan(finished=finished, problems=tuple(sorted(problems.values())))
