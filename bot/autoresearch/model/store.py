"""Answers kept on disk, so that a repeated run does not pay twice. Losing one only costs money."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from autoresearch.core.values import Value, digest

VERSION = 1


class _Entry(Value):
    version: int
    answer: str
    """As the model wrote it, since a parsed answer need not survive being dumped and validated again."""


class Store:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, key: str, tools_version: str) -> Iterator[str]:
        """The answers to this request that hold for any tree, or for this one."""
        for path in (self._path(key, None), self._path(key, tools_version)):
            try:
                entry = _Entry.model_validate_json(path.read_bytes())
            except (OSError, ValidationError):
                continue
            if entry.version == VERSION:
                yield entry.answer

    def write(self, key: str, tools_version: str | None, answer: str) -> None:
        """`tools_version` is None for an answer that used no tools."""
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        try:
            # Answers quote private code.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_text(_Entry(version=VERSION, answer=answer).model_dump_json(), encoding="utf-8")
            draft.replace(self._path(key, tools_version))
            if tools_version is not None:
                # An older answer that used no tools would be read first.
                self._path(key, None).unlink(missing_ok=True)
        except OSError:
            with suppress(OSError):
                draft.unlink()

    def _path(self, key: str, tools_version: str | None) -> Path:
        return self._folder / f"{digest(key, tools_version)}.json"
