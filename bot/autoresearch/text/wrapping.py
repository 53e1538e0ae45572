"""Wraps prose for a terminal so that its commands, code and locations can be copied."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rich.cells import cell_len

_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_CODE_OR_GAP = re.compile(r"(`++).*?(?<!`)\1(?!`)|`++|(?P<gap>\s++)")
_LAID_OUT = ("    ", "\t", "$ ")


def _filled(line: str, width: int) -> Iterator[str]:
    row, gaps = "", (found.start() for found in _CODE_OR_GAP.finditer(line) if found["gap"])
    for word in (line[start:end] for start, end in pairwise([0, *gaps, len(line)])):
        if row and cell_len(row + word) > width:
            yield row
            row = word.lstrip()
        else:
            row += word
    yield row


def wrapped(text: str, width: int, indent: str) -> Iterator[str]:
    """Lines break only between words, outside code. A fenced block is not indented, so it can be pasted."""
    fence = ""
    for line in text.split("\n"):
        mark = found[1] if (found := _FENCE.match(line)) else ""
        if fence:
            yield line
            fence = "" if mark.startswith(fence) and line.strip() == mark else fence
        elif mark:
            yield line
            fence = mark
        else:
            rows = [line] if line.startswith(_LAID_OUT) else _filled(line.rstrip(), width)
            yield from (indent + row for row in rows)
