"""Runs the scanners on both sides of a change."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from autoresearch.domain.hits import Hit, Scan
from autoresearch.ecosystems.registry import is_test_file
from autoresearch.errors import UnavailableError
from autoresearch.parallel import in_parallel
from autoresearch.progress import say
from autoresearch.repo.changes import with_hunks
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners import lock_files, only_tests, ruff, zizmor
from autoresearch.review.scanners.comparison import merge_matches, new_hits
from autoresearch.review.scanners.matches import FileMatches, Match, Version, could_be_script
from autoresearch.review.scanners.secrets import leaks
from autoresearch.review.scanners.syntax import rules
from autoresearch.review.scanners.tools import REINSTALL
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import list_names

T = TypeVar("T")
_AT_ONCE = 500
_WORKFLOWS = ".github/workflows/"
_MEND_IT = "Fix its syntax or simplify it, or add it to paths.ignore on the base branch."


class _Scanner(NamedTuple):
    source: str
    applies: Callable[[str], bool]
    read: Callable[[Sequence[Version]], FileMatches]
    at_once: int
    """Ctrl-C is heard between one reading and the next. A program is too slow to start for each file."""


_SCANNERS = tuple(
    _Scanner(module.SOURCE, module.applies, module.read, at_once)
    for module, at_once in ((ruff, _AT_ONCE), (zizmor, _AT_ONCE), (rules, 1))
)


def _sources_for(path: str) -> set[str]:
    return {scanner.source for scanner in _SCANNERS if scanner.applies(path)}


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
    """A few hundred files at a time, which bounds memory."""
    wanted = [path for path in paths if _sources_for(path) or could_be_script(path)]
    found = FileMatches([], [])

    def run(versions: list[Version], scanner: _Scanner) -> list[FileMatches | None]:
        own = [version for version in versions if scanner.applies(version.typed_path)]
        return [
            _attempt(scanner.source, partial(scanner.read, own[start : start + scanner.at_once]), problems)
            for start in range(0, len(own), scanner.at_once)
            if not (scanner.source in problems or interrupt.is_set())
        ]

    for start in range(0, len(wanted), _AT_ONCE):
        if interrupt.is_set():
            break
        if start:
            say(f"Scanning for known weaknesses: {start:,} of {len(wanted):,} files")
        versions = [
            Version(p, document) for p in wanted[start : start + _AT_ONCE] if (document := tree.document(p))
        ]
        readings = in_parallel(partial(run, versions), _SCANNERS, len(_SCANNERS))
        for reading in filter(None, chain.from_iterable(readings)):
            found.matches.extend(reading.matches)
            found.unread.extend(reading.unread)
    return found


def _by_path(tree: Tree, matches: list[Match]) -> dict[str, list[Match]]:
    """Tests are weighed on each side, so that a hit which leaves them is new."""
    tests = only_tests.find_test_only_files(tree, {match.hit.path for match in matches})
    grouped: dict[str, list[Match]] = {}
    for match in matches:
        path = match.hit.path
        grouped.setdefault(path, []).append(only_tests.lower_severity(match) if path in tests else match)
    return {path: kept for path, group in grouped.items() if (kept := merge_matches(group))}


def _as_reported(hit: Hit, file: FileChange) -> Hit:
    """Nobody edits vendored or generated code by hand, so there only what could block is worth a comment."""
    return replace(hit, severity=Severity.LOW) if file.excluded and hit.severity is Severity.MEDIUM else hit


def _only_moved(file: FileChange, head: Tree) -> bool:
    """A new name can turn a file that nothing ran into code, or into a workflow."""
    if file.blob != file.old_blob or not (document := head.document(file.path)):
        return False
    now, before = (_sources_for(Version(path, document).typed_path) for path in (file.path, file.old_path))
    return now <= before and (is_test_file(file.path) or not is_test_file(file.old_path))


def _scan_code(target: ReviewTarget, problems: dict[str, str], interrupt: threading.Event) -> Scan:
    by_path = {file.path: file for file in target.change.files if file.scannable and not file.ignored}
    head = _read(target.head, [path for path, file in by_path.items() if file.blob], problems, interrupt)
    now = _by_path(target.head, head.matches)
    sides = [file for file in by_path.values() if now and (file.old_blob or file.path in now)]
    before = _by_path(
        target.base,
        _read(target.base, [f.old_path for f in sides if f.old_blob], problems, interrupt).matches,
    )
    # The files that no model reads have not been diffed.
    undiffed = [file for file in sides if file.path in now and not file.reviewable]
    diffed = {file.path: file for file in with_hunks(target.base, target.head, undiffed)}
    hits = new_hits((diffed.get(file.path, file) for file in sides), now, before)
    unread = [(path, why) for path, why in head.unread if not _only_moved(by_path[path], target.head)]
    # Nobody can mend vendored or generated code, but a workflow runs with the repository's rights.
    spared = {path for path, _ in unread if by_path[path].excluded and not path.startswith(_WORKFLOWS)}
    # A fixture may be broken on purpose.
    tests = only_tests.find_test_only_files(target.head, {path for path, _ in unread} - spared)
    kinds = {"vendored or generated code": spared, "test code": tests}
    return Scan(
        # Without the base's side, old hits would pass for new ones.
        hits=tuple(_as_reported(hit, by_path[hit.path]) for hit in hits if hit.source not in problems),
        notes=tuple(
            f"A scanner could not parse this {kind}: {list_names(sorted(paths), 5)}."
            for kind, paths in kinds.items()
            if paths
        ),
        unparsed=frozenset(path for path, _ in unread),
        unread=tuple(
            (path, f"{why} {_MEND_IT}") for path, why in unread if path not in spared and path not in tests
        ),
    )


def scan(target: ReviewTarget, interrupt: threading.Event | None = None, history: Path | None = None) -> Scan:
    """With `history`, the file for its progress, the whole history is searched for secrets too."""
    if target.change.is_too_large:
        return Scan()
    problems, interrupt = dict[str, str](), interrupt or threading.Event()
    code = _scan_code(target, problems, interrupt)
    secrets = _attempt(leaks.SOURCE, partial(leaks.find, target, interrupt, history), problems) or Scan()
    if interrupt.is_set():
        return Scan(problems=("The scan was interrupted. Run it again.",))
    locks = _attempt(lock_files.SOURCE, partial(lock_files.find, target), problems) or Scan()
    finished = frozenset(scanner.source for scanner in _SCANNERS).difference(problems)
    return secrets + locks + code + Scan(finished=finished, problems=tuple(sorted(problems.values())))
