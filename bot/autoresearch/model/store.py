"""Answers that are kept, so that a repeated run does not pay twice. Losing one only costs money."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pydantic import ValidationError

from autoresearch.folders import write_cache_file
from autoresearch.model.response import Trail
from autoresearch.text.credentials import credential_spans
from autoresearch.values import Value, digest

VERSION = 1


class AnswerCache(Protocol):
    """A folder, or the App's database. Threads share it, and it never raises."""

    def get(self, name: str) -> str | None: ...

    def put(self, name: str, text: str) -> None: ...

    def drop(self, name: str) -> None: ...


class FolderCache:
    def __init__(self, path: Path) -> None:
        self._path = path

    def get(self, name: str) -> str | None:
        try:
            return (self._path / f"{name}.json").read_text(encoding="utf-8", errors="replace")
        except OSError:
            return None

    def put(self, name: str, text: str) -> None:
        write_cache_file(self._path / f"{name}.json", text.encode())

    def drop(self, name: str) -> None:
        with suppress(OSError):
            (self._path / f"{name}.json").unlink()


class PrefixedCache:
    """A part of a cache that sees nothing of the rest."""

    def __init__(self, answers: AnswerCache, name: str) -> None:
        self._answers, self._name = answers, name

    def get(self, name: str) -> str | None:
        return self._answers.get(digest(self._name, name))

    def put(self, name: str, text: str) -> None:
        self._answers.put(digest(self._name, name), text)

    def drop(self, name: str) -> None:
        self._answers.drop(digest(self._name, name))


class _StoredAnswer(Value):
    version: int
    answer: str
    """As the model wrote it, since a parsed answer need not survive being dumped and validated again."""
    trail: Trail = Trail()


def read_answers(cache: AnswerCache, key: str, tools_version: str) -> Iterator[tuple[str, Trail]]:
    """The answers to this request that hold for any tree, or for this one."""
    for version in (None, tools_version):
        try:
            entry = _StoredAnswer.model_validate_json(cache.get(digest(key, version)) or "")
        except ValidationError:
            continue
        if entry.version == VERSION:
            yield entry.answer, entry.trail


def write_answer(cache: AnswerCache, key: str, tools_version: str | None, answer: str, trail: Trail) -> None:
    """`tools_version` is None for an answer that used no tools."""
    if credential_spans(answer):
        return  # masked, it would be another answer
    entry = _StoredAnswer(version=VERSION, answer=answer, trail=trail)
    cache.put(digest(key, tools_version), entry.model_dump_json())
    if tools_version is not None:
        # An older answer that used no tools would be read first.
        cache.drop(digest(key, None))
