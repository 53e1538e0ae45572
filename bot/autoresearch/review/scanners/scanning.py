"""Runs the scanners on both sides of a change."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from autoresearch.domain.hits import Scan
from autoresearch.errors import UnavailableError
from autoresearch.parallel import in_parallel
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners import ruff, zizmor
from autoresearch.review.scanners.comparison import merge_matches, new_hits
from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.secrets import leaks
from autoresearch.review.scanners.syntax import rules
from autoresearch.review.scanners.tools import REINSTALL

T = TypeVar("T")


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


def _read(tree: Tree, paths: Sequence[str], problems: dict[str, str]) -> FileMatches:
    wanted = (path for path in paths if any(scanner.applies(path) for scanner in _SCANNERS))
    versions = [Version(path, document) for path in wanted if (document := tree.document(path))]

    def run(scanner: _Scanner) -> FileMatches | None:
        own = [version for version in versions if scanner.applies(version.path)]
        if not own or scanner.source in problems:
            return None
        return _attempt(scanner.source, partial(scanner.read, own), problems)

    readings = [reading for reading in in_parallel(run, _SCANNERS, len(_SCANNERS)) if reading]
    return FileMatches(
        [match for reading in readings for match in reading.matches],
        [file for reading in readings for file in reading.unread],
    )


def _by_path(matches: list[Match]) -> dict[str, list[Match]]:
    grouped: dict[str, list[Match]] = {}
    for match in matches:
        grouped.setdefault(match.hit.path, []).append(match)
    return {path: kept for path, group in grouped.items() if (kept := merge_matches(group))}


def scan(target: ReviewTarget) -> Scan:
    problems: dict[str, str] = {}
    files = [file for file in target.change.files if file.reviewable and file.blob]
    head = _read(target.head, [file.path for file in files], problems)
    now = _by_path(head.matches)
    files = [file for file in files if file.path in now]
    before = _by_path(_read(target.base, [f.old_path for f in files if f.old_blob], problems).matches)
    hits = tuple(
        hit
        for file in files
        for hit in new_hits(file, now[file.path], before.get(file.old_path, []))
        # Without the base's side, old hits would pass for new ones.
        if hit.source not in problems
    )
    secrets = _attempt(leaks.SOURCE, partial(leaks.find, target), problems) or Scan()
    finished = frozenset(scanner.source for scanner in _SCANNERS).difference(problems)
    return secrets + Scan(hits, finished, tuple(sorted(problems.values())), unread=tuple(head.unread))
