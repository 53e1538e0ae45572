"""Answers that are kept, so that a repeated run does not pay twice. Losing one only costs money."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pydantic import ValidationError

from autoresearch.core.credentials import credential_spans
from autoresearch.core.values import Value, digest
from autoresearch.model.trail import Trail

VERSION = 1


class Shelf(Protocol):
    """A folder, or the App's database. Threads share it, and it never raises."""

    def get(self, name: str) -> str | None: ...

    def put(self, name: str, text: str) -> None: ...

    def drop(self, name: str) -> None: ...


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, name: str) -> str | None:
        try:
            return (self._path / f"{name}.json").read_text(encoding="utf-8", errors="replace")
        except OSError:
            return None

    def put(self, name: str, text: str) -> None:
        draft = self._path / f"{uuid.uuid4().hex}.tmp"
        try:
            # Answers quote private code.
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_text(text, encoding="utf-8")
            draft.replace(self._path / f"{name}.json")
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def drop(self, name: str) -> None:
        with suppress(OSError):
            (self._path / f"{name}.json").unlink()


class Corner:
    """A part of a shelf that sees nothing of the rest."""

    def __init__(self, shelf: Shelf, name: str) -> None:
        self._shelf, self._name = shelf, name

    def get(self, name: str) -> str | None:
        return self._shelf.get(digest(self._name, name))

    def put(self, name: str, text: str) -> None:
        self._shelf.put(digest(self._name, name), text)

    def drop(self, name: str) -> None:
        self._shelf.drop(digest(self._name, name))


class _Entry(Value):
    version: int
    answer: str
    """As the model wrote it, since a parsed answer need not survive being dumped and validated again."""
    trail: Trail = Trail()


class Store:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def read(self, key: str, tools_version: str) -> Iterator[tuple[str, Trail]]:
        """The answers to this request that hold for any tree, or for this one."""
        for version in (None, tools_version):
            try:
                entry = _Entry.model_validate_json(self._shelf.get(digest(key, version)) or "")
            except ValidationError:
                continue
            if entry.version == VERSION:
                yield entry.answer, entry.trail

    def write(self, key: str, tools_version: str | None, answer: str, trail: Trail) -> None:
        """`tools_version` is None for an answer that used no tools."""
        if credential_spans(answer):
            return  # masked, it would be another answer
        entry = _Entry(version=VERSION, answer=answer, trail=trail)
        self._shelf.put(digest(key, tools_version), entry.model_dump_json())
        if tools_version is not None:
            # An older answer that used no tools would be read first.
            self._shelf.drop(digest(key, None))
