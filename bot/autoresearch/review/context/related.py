"""Chooses what a colleague would open beside the diff: what it calls, its callers, tests and files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.symbols.values import Definition
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.callees import Callees
from autoresearch.review.context.callers import Callers
from autoresearch.review.context.excerpts import lines_shown, number_line
from autoresearch.review.context.knowledge.components import is_auxiliary
from autoresearch.review.scope.files import FileScope
from autoresearch.text import globs
from autoresearch.text.plaintext import one_line

_DEFINITION_LINES, _CALL_MARGIN = 40, 8
# How much of the room may be used once each kind has had its turn.
_AFTER_CALLEES, _AFTER_CALLERS = 0.35, 0.6
# A line's number and mark.
_GUTTER = 7
_MOST_TRIES = 300


class Lines(NamedTuple):
    path: str
    numbers: range


def _around(path: str, line: int, inside: Definition | None) -> Lines:
    if inside and inside.end - inside.start < _DEFINITION_LINES:
        return Lines(path, range(inside.start, inside.end + 1))
    return Lines(path, range(max(line - _CALL_MARGIN, 1), line + _CALL_MARGIN + 1))


def _in_turn(lists: Iterable[Iterable[Lines]]) -> Iterator[Lines]:
    """One from each, then a second from each, so that the first cannot use up the room."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


def _listing(path: str, text: Sequence[str], numbers: set[int]) -> str:
    lines = [f"## {one_line(path)}"]
    for number in sorted(numbers):
        lines += ["..."] * (number > 1 and number - 1 not in numbers) + [
            number_line(number, text[number - 1])
        ]
    return "\n".join(lines)


class RelatedCode:
    def __init__(self, target: ReviewTarget, work: Mapping[str, FileScope], callers: Callers) -> None:
        self._target = target
        self._work = work
        self._callers = callers
        self._callees = Callees(target)
        # A long file is in many batches, one after another.
        self._shown = lru_cache(8)(lambda path: lines_shown(target, work[path].file))
        self._called = lru_cache(8)(lambda path: list(islice(self._find_called(path), _MOST_TRIES)))
        self._calling = lru_cache(8)(lambda path: list(islice(self._find_calling(path), _MOST_TRIES)))

    def _find_called(self, path: str) -> Iterator[Lines]:
        for home, found in self._callees.of(self._work[path].file):
            yield Lines(home, range(found.start, min(found.end + 1, found.start + _DEFINITION_LINES)))

    def _find_calling(self, path: str) -> Iterator[Lines]:
        outline, touched = self._target.outline(path), self._work[path].touched
        own = (
            _around(path, r.line, outline.enclosing(r.line)) for r in outline.references if r.name in touched
        )
        by_kind = (
            [_around(site.path, site.line, site.inside) for site in sites if is_test_file(site.path) is tests]
            for sites in self._callers.of(path)
            for tests in (False, True)
        )
        return _in_turn([*by_kind, own])

    def _text(self, path: str) -> list[str]:
        document = self._target.document(path)
        return document.masked if document else []

    def _is_ignored(self, path: str) -> bool:
        return path not in self._work and globs.matches(self._target.settings.paths.ignore, path)

    def beside(self, paths: Sequence[str], tokens: int) -> tuple[dict[str, set[int]], str]:
        """Further lines of these files, and the listing of the other files' lines."""
        shown = {path: self._shown(path) for path in paths}
        chosen: dict[str, set[int]] = defaultdict(set)
        used, text_of = 0, cache(self._text)

        def take(wanted: Iterable[Lines], share: float) -> None:
            nonlocal used
            for path, numbers in islice(wanted, _MOST_TRIES):
                text, seen = [] if self._is_ignored(path) else text_of(path), shown.get(path, ())
                new = [n for n in numbers if n <= len(text) and n not in seen and n not in chosen[path]]
                size = sum(len(text[number - 1]) + _GUTTER for number in new)
                if used + size <= 4 * tokens * share:
                    used += size
                    chosen[path].update(new)

        shipped = [path for path in paths if not is_auxiliary(path)]
        take(_in_turn(map(self._called, shipped or paths)), _AFTER_CALLEES)
        take(_in_turn(map(self._calling, shipped)), _AFTER_CALLERS)
        files = sorted((len(text_of(path)), path) for path in shipped or paths if self._work[path].file.hunks)
        take((Lines(path, range(1, length + 1)) for length, path in files if length < tokens), 1)
        others = (
            _listing(path, text_of(path), lines)
            for path, lines in chosen.items()
            if lines and path not in shown
        )
        return chosen, "\n\n".join(others)
