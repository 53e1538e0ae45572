"""Reads a large JSON file one value at a time, so that memory does not grow with the file."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any

MAX_VALUE_CHARACTERS = 20_000_000
_CHUNK_BYTES = 2**20
# A number, a word or an escape that ends this near the end of the buffer may go on in the next chunk.
_MARGIN = 16
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class OverLimitError(Exception):
    """Its text is a clause that says which limit."""


class JsonStream:
    """Raises ValueError for what is not JSON."""

    def __init__(self, file: IO[bytes]) -> None:
        file.seek(0)
        self._decoder = codecs.getincrementaldecoder(json.detect_encoding(file.read(4)))("replace")
        file.seek(0)
        self._file, self._text, self._at = file, "", 0

    def _read_more(self) -> bool:
        data = self._file.read(max(_CHUNK_BYTES, len(self._text) - self._at))
        if data:
            self._text, self._at = self._text[self._at :] + self._decoder.decode(data), 0
        return bool(data)

    def peek(self) -> str:
        """The next character that is not white space. Empty at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            assert space
            self._at = space.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise ValueError(f"expected {' or '.join(expected)}" if found else "it is cut off")
        self._at += 1
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise ValueError("it is nested too deeply") from None
            except json.JSONDecodeError as error:
                cut = error.pos + _MARGIN > len(self._text) or error.msg.startswith("Unterminated")
                if cut:
                    self._check_size(len(self._text))
                if not (cut and self._read_more()):
                    raise ValueError(error.msg) from None
                continue
            self._check_size(end)
            if end + _MARGIN <= len(self._text) or not self._read_more():
                self._at = end
                return value

    def _check_size(self, end: int) -> None:
        if end - self._at > MAX_VALUE_CHARACTERS:
            raise OverLimitError(f"one part of it is over the limit of {MAX_VALUE_CHARACTERS:,} characters")

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self.peek() == closing:
            self._take(closing)
            return
        yield
        while self._take("," + closing) == ",":
            yield

    def items(self) -> Iterator[None]:
        """Stops before each item of an array, which the caller then reads."""
        return self._parts("[", "]")

    def members(self) -> Iterator[str]:
        """Gives each key of an object. The caller then reads its value."""
        for _ in self._parts("{", "}"):
            key = str(self.value())
            self._take(":")
            yield key

    def skip(self) -> None:
        for _ in self.items() if self.peek() == "[" else (None,):
            self.value()
