"""Remembers outlines by the hash of the file's content, in memory and on disk."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from weakref import WeakValueDictionary

from pydantic import ValidationError

from autoresearch.folders import write_cache_file
from autoresearch.repo.symbols.languages import grammar_of
from autoresearch.repo.symbols.outline import outline_of
from autoresearch.repo.symbols.values import Outline
from autoresearch.values import digest

# Raise this whenever the same text would give a different outline: new queries, rules or grammars.
FORMAT = 2
# Counted in definitions, references and the like, of about 600 bytes each.
MOST_IN_MEMORY = 60_000


class SymbolIndex:
    """Safe to share between threads, and its folder between processes."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._recent: OrderedDict[str, Outline] = OrderedDict()
        self._held = 0
        # One that a caller still holds costs nothing to keep.
        self._in_use: WeakValueDictionary[str, Outline] = WeakValueDictionary()
        self._lock = threading.Lock()

    def outline(self, path: str, blob: str, read: Callable[[], str]) -> Outline:
        """`read` is called only if this content has to be parsed."""
        grammar = grammar_of(path)
        if grammar is None:
            return Outline()
        key = digest(FORMAT, grammar.name, blob)
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
            if held := self._in_use.get(key):
                return held
        file = self._folder / key[:2] / key[2:] if self._folder else None
        stored = _load(file) if file else None
        outline = stored or outline_of(path, read())
        if file and not stored:
            write_cache_file(file, zlib.compress(outline.model_dump_json().encode(), 1))
        with self._lock:
            self._remember(key, outline)
        return outline

    def _remember(self, key: str, outline: Outline) -> None:
        if key not in self._recent:
            self._recent[key] = self._in_use[key] = outline
            self._held += _weight(outline)
        while self._held > MOST_IN_MEMORY and len(self._recent) > 1:
            self._held -= _weight(self._recent.popitem(last=False)[1])


def _weight(outline: Outline) -> int:
    return 2 + sum(len(items) for _, items in outline)


def _load(file: Path) -> Outline | None:
    try:
        # zlib's checksum catches the damage that would still be valid JSON.
        return Outline.model_validate_json(zlib.decompress(file.read_bytes()))
    except (OSError, zlib.error, ValidationError):
        return None
