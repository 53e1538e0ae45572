"""Finds the definitions that a change's new lines call. It follows imports, and never searches the tree."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.diff import FileChange
from autoresearch.repo.symbols.imports import Resolver, imported_as
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.symbols.values import Definition
from autoresearch.repo.target import ReviewTarget

_WORD = re.compile(r"[\w$]+")
_MOST_FILES = 60
# A name with more owners than this, such as `get`, says nothing about which one is called.
_MOST_OWNERS = 2


class Callees:
    def __init__(self, target: ReviewTarget) -> None:
        self._target = target
        self._words = lru_cache(maxsize=256)(lambda path: set(_WORD.findall(target.head.text(path))))

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        """The files behind each thing that can be imported."""
        parts = defaultdict(list)
        for path in filter(is_source, self._target.head.blobs):
            parts[imported_as(path)].append(path)
        return parts

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver([path for paths in self._parts.values() for path in paths])

    def _imported_by(self, path: str, names: set[str] | None = None) -> Iterator[str]:
        for each in self._target.outline(path).imports:
            if names is None or not each.names or not names.isdisjoint(each.names):
                for reached in self._resolver.targets(path, each):
                    yield from self._parts.get(reached, ())

    def of(self, file: FileChange) -> Iterator[tuple[str, Definition]]:
        """Each with its path, in the order of their first use."""
        added = {line.new for line in file.lines("+")}
        called = dict.fromkeys(r.name for r in self._target.outline(file.path).references if r.line in added)
        if not called:
            return
        owners: dict[str, list[tuple[str, Definition]]] = defaultdict(list)
        seen: set[str] = set()

        def look_in(paths: Iterable[str], names: set[str]) -> list[str]:
            fresh = (
                p for p in dict.fromkeys(paths) if p not in seen and (p == file.path or not is_test_file(p))
            )
            opened = [p for p in islice(fresh, _MOST_FILES) if not names.isdisjoint(self._words(p))]
            seen.update(opened)
            for path in opened:
                for definition in self._target.outline(path).definitions:
                    if definition.name in names:
                        owners[definition.name].append((path, definition))
            return opened

        look_in([file.path], set(called))
        near = look_in(
            chain(self._parts.get(imported_as(file.path), ()), self._imported_by(file.path)),
            called.keys() - owners.keys(),
        )
        # A package's front file often only passes a name on.
        missing = called.keys() - owners.keys()
        look_in((further for path in near for further in self._imported_by(path, missing)), missing)
        for name in called:
            if len(owners[name]) <= _MOST_OWNERS:
                yield from owners[name]
