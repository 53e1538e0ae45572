"""Gives the text that is to be searched in any file: wide, binary, large, or kept in Git LFS."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from autoresearch.repo.git import MAX_FILE_BYTES, Blob, Git
from autoresearch.repo.lfs import Pointer
from autoresearch.repo.tree import Document, is_binary
from autoresearch.text.decoding import is_utf_16

MAX_SEARCHED_BYTES = 100 * 2**20
"""GitHub takes no larger file, except through Git LFS."""

_POINTER = re.compile(
    rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"
)
_WIDE = re.compile(rb"(?:[\t\n\r -~]\0{1,3}){16}")
_STRING = re.compile(rb"[\t\n\r -~]{20,}+")
_WIDE_STRING = re.compile(rb"[ -~]\0(?:[\t\n\r -~]\0){19,}+")
# A database or a program stores one string straight after another.
_RUN_ON = re.compile(
    rb"gh[pousr]_[A-Za-z0-9]{36}|(?=github_pat_|glpat-|sk-ant-|sk-proj-|[sr]k_live_|xox[bp]-)"
)
_BREAK = re.compile(rb"""[\s",]""")
_WINDOW = 1_000_000
_CONTEXT = 16_000
"""Room for the longest private key."""
_MOST_OLD_LINES = 1_500_000


class Content(NamedTuple):
    data: bytes
    """As UTF-8. Of a binary file, its readable strings."""
    is_binary: bool = False
    is_whole: bool = True
    """Otherwise it is over the limit, and this is its start."""


class Excerpt(NamedTuple):
    document: Document
    lines_above: int = 0
    earlier: tuple[Document, ...] = ()
    old_hashes: frozenset[int] = frozenset()


def _strings(data: bytes) -> bytes:
    strings = bytearray()
    for pattern in (_STRING, _WIDE_STRING):
        for found in pattern.finditer(data):
            strings += found[0].replace(b"\0", b"") + b"\n"
    return _RUN_ON.sub(rb" \g<0> ", bytes(strings)).replace(b"  ", b" ")


def _content(path: str, data: bytes, is_whole: bool = True) -> Content:
    start = data[:MAX_FILE_BYTES]
    if is_utf_16(start):
        # UTF-32 starts with the same mark, and leaves a NUL after each character.
        return Content(data.decode("utf-16", "replace").encode().replace(b"\0", b""), is_whole=is_whole)
    if b"\0" in start[:8] and _WIDE.match(start.lstrip(b"\0\xfe\xff")):
        return Content(data.replace(b"\0", b""), is_whole=is_whole)
    if is_binary(path, start):
        return Content(_strings(data), True, is_whole)
    return Content(data, is_whole=is_whole)


def as_text(path: str, blob: Blob) -> Document:
    """Empty for a binary file."""
    content = _content(path, blob.data)
    return utf_8_document(b"" if content.is_binary else content.data)


def utf_8_document(data: bytes) -> Document:
    return Document(data.decode("utf-8-sig", "replace").replace("\r\n", "\n"))


def read(git: Git, path: str, oid: str) -> Content:
    size, data = git.blob(oid)
    if found := _POINTER.fullmatch(data):
        file = Pointer(path, oid, found[1].decode(), 0).within(git.common_folder)
        if file.is_file():
            size = file.stat().st_size
            with file.open("rb") as stream:
                data = stream.read(size if size <= MAX_SEARCHED_BYTES else MAX_FILE_BYTES)
    elif len(data) < size <= MAX_SEARCHED_BYTES:
        data = git.run("cat-file", "blob", oid)
    return _content(path, data, size <= MAX_SEARCHED_BYTES)


def _shared(new: bytes, old: bytes, most: int, *, at_end: bool) -> int:
    """How many bytes the two start or end with, to within one step."""
    size, step = 0, 4096

    def part(data: bytes) -> bytes:
        return data[len(data) - size - step : len(data) - size] if at_end else data[size : size + step]

    while size + step <= most and part(new) == part(old):
        size += step
    return size


def _cut_after(data: bytes, position: int) -> int:
    """A place near by that splits no line, or failing that no word."""
    if position <= 0 or position >= len(data):
        return max(0, min(position, len(data)))
    reach = position + _CONTEXT // 4
    if (end := data.find(b"\n", position, reach)) >= 0:
        return end + 1
    return found.end() if (found := _BREAK.search(data, position, reach)) else position


def windows(data: bytes, start: int, end: int) -> Iterator[Excerpt]:
    """They overlap, so that every secret is whole in one of them."""
    lines_above = data.count(b"\n", 0, start)
    while start < end:
        stop = min(_cut_after(data, start + _WINDOW + _CONTEXT), end)
        yield Excerpt(utf_8_document(data[start:stop]), lines_above)
        following = end if stop == end else _cut_after(data, start + _WINDOW)
        lines_above += data.count(b"\n", start, following)
        start = following


def excerpts(new: bytes, earlier: list[bytes]) -> Iterator[Excerpt]:
    """All of a small file. Of a large one, the stretch that changed."""
    if all(len(data) <= MAX_FILE_BYTES for data in (new, *earlier)):
        yield Excerpt(utf_8_document(new), 0, tuple(map(utf_8_document, earlier)))
        return
    old = earlier[0] if earlier else b""
    shortest = min(len(new), len(old))
    head = _shared(new, old, shortest, at_end=False)
    tail = _shared(new, old, shortest - head, at_end=True)
    start, end = _cut_after(new, head - _CONTEXT), _cut_after(new, len(new) - tail + _CONTEXT)
    old_end = len(old) - (len(new) - end)
    if max(end, old_end) - start <= MAX_FILE_BYTES:
        yield Excerpt(
            utf_8_document(new[start:end]), new.count(b"\n", 0, start), (utf_8_document(old[start:old_end]),)
        )
        return
    lines = (line for window in windows(old, start, old_end) for line in window.document.lines)
    hashes = frozenset(map(hash, islice(lines, _MOST_OLD_LINES)))
    yield from (window._replace(old_hashes=hashes) for window in windows(new, start, end))
