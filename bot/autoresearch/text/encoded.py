"""Reads the text inside escapes, base64 and hex, and says where it stands. It takes linear time."""

import base64
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

Span = tuple[int, int]

DEEPEST = 3
"""How many encodings, one inside another, are opened."""

# Each layer of quoting doubles a backslash, or turns `%` into `%25`.
ESCAPE = re.compile(
    r"""(?:\x1b|\\{1,8}+(?:u001[bB]|x1[bB]|033|e))\[[\d;]{0,24}+m
      | (?:\\{1,8}+(?:u00|x)|%(?:25){0,2})(?P<hex>[0-7][0-9A-Fa-f])
      | &\#(?:[xX](?P<entity>[0-7]?[0-9A-Fa-f])|(?P<decimal>\d{1,3}));
      | \\{1,8}+(?P<mark>[nrtfvb0/"'_])
      | &(?P<name>quot|apos|amp);""",
    re.VERBOSE | re.ASCII,
)
_MEANINGS = {**dict.fromkeys("rtfvb0", " "), "n": "\n", "quot": '"', "apos": "'", "amp": "&"}

_RUN = re.compile(r"[\w+/-]{24,}+={0,2}", re.ASCII)
_NEXT_LINE = re.compile(
    r"""(?:\\[nr]|[ \t\r"',+\\]){0,16}?(?:\n|\\n)[ \t"'+]{0,64}+([\w+/-]++={0,2})(?=[\r\n"'\\]|\Z)""",
    re.ASCII,
)
_HEX = re.compile(r"(?:0x)?((?:[0-9A-Fa-f]{2})++)")
_READABLE = bytes([0, 9, 10, 13, *range(32, 127)])
_SHORTEST_WRAPPED = 60


def _meaning(escape: re.Match[str]) -> str:
    if code := escape["hex"] or escape["entity"]:
        return chr(int(code, 16))
    if code := escape["decimal"]:
        return chr(int(code))
    written = escape["mark"] or escape["name"] or " "
    return _MEANINGS.get(written, written)


class Unescaped:
    """A text with one character in place of each escape."""

    def __init__(self, written: str) -> None:
        self._ends, self._shifts = [0], [0]
        for escape in ESCAPE.finditer(written):
            self._shifts.append(self._shifts[-1] + len(escape[0]) - 1)
            self._ends.append(escape.end() - self._shifts[-1])
        self.text = ESCAPE.sub(_meaning, written)

    def as_written(self, start: int, end: int) -> Span:
        first, last = (at + self._shifts[bisect_right(self._ends, at) - 1] for at in (start, end))
        return first, last


class Encoded(NamedTuple):
    spans: list[Span]
    """One for each line that it is wrapped over."""
    text: str


def _from_base64(run: str) -> bytes:
    run = run.rstrip("=")
    return base64.urlsafe_b64decode((run[:-1] if len(run) % 4 == 1 else run) + "==")


def _is_text(data: bytes) -> bool:
    return bool(data.strip(b"\0")) and len(data.translate(None, _READABLE)) <= len(data) // 8


def _wrapped(text: str, start: int, end: int) -> list[Span]:
    spans, width = [(start, end)], end - start
    while width >= _SHORTEST_WRAPPED and width % 4 == 0 and end - start == width and text[end - 1] != "=":
        line = _NEXT_LINE.match(text, end)
        if not (line and len(line[1]) <= width and _is_text(_from_base64(line[1]))):
            break
        start, end = line.span(1)
        spans.append((start, end))
    return spans


def encoded_texts(text: str) -> Iterator[Encoded]:
    """Not the parts of a web token, which is judged whole."""
    done = 0
    for run in _RUN.finditer(text):
        start, end = run.span()
        before = text[start - 1 : start]
        start += before == "\\"
        if start < done or (run[0].startswith("eyJ") and "." in (before, text[end : end + 1])):
            continue
        if (digits := _HEX.fullmatch(text, start, end)) and _is_text(data := bytes.fromhex(digits[1])):
            spans = [(start, end)]
        elif _is_text(_from_base64(text[start : min(start + 48, end)])):
            spans = _wrapped(text, start, end)
            data = _from_base64("".join(text[first:last] for first, last in spans))
        else:
            continue
        done = spans[-1][1]
        # Without its NULs, UTF-16 reads as ASCII.
        yield Encoded(spans, data.replace(b"\0", b"").decode(errors="replace"))
