"""Ruff's security rules, for Python."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from autoresearch.review.scanners.matches import FileMatches, Match, Version
from autoresearch.review.scanners.tools import read_isolating_failures, reading_report, run_on_copies
from autoresearch.review.scanners.weaknesses import by_rule

SOURCE = "ruff"
_ARGUMENTS = (
    *("check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero"),
    *("--target-version=py314", "--output-format=json"),
)
# Ruff reads and checks these, and only remarks that our target version is too old for them.
_NEWER_SYNTAX = re.compile(r"on Python 3\.\d+ \(syntax was (?:added|removed)")
_LONGEST_CODE = 2_000


class _Position(BaseModel):
    row: int
    column: int


class _Diagnostic(BaseModel):
    code: str | None
    name: str = ""
    message: str
    filename: str
    location: _Position
    end_location: _Position


def applies(path: str) -> bool:
    return path.endswith((".py", ".pyw"))


@lru_cache(maxsize=1)
def _rows(text: str) -> list[tuple[int, int]]:
    """The offset and our line number for each of ruff's rows, which a lone CR also ends."""
    rows = [(0, 1)]
    for end in re.finditer(r"\r\n?|\n", text):
        rows.append((end.end(), rows[-1][1] + (end[0] != "\r")))
    return rows


def _match(found: _Diagnostic, rule: str, version: Version) -> Match:
    text = version.document.text
    (start, line), (end, end_line) = (_rows(text)[at.row - 1] for at in (found.location, found.end_location))
    # Ruff often points at a function's name alone, so the rest of the line is needed to tell calls apart.
    first, last = start + found.location.column - 1, end + found.end_location.column - 1
    code = text[first:last] + text[last : last + _LONGEST_CODE].partition("\n")[0].partition(" #")[0]
    hit = by_rule(SOURCE)[rule].hit(SOURCE, rule, version.path, line, end_line)
    return Match(hit, code, version.document, frozenset((rule, found.name)))


def _read(versions: Sequence[Version]) -> FileMatches:
    copies = {f"{number}.py": version for number, version in enumerate(versions)}
    rules = by_rule(SOURCE)
    done = run_on_copies(SOURCE, (*_ARGUMENTS, f"--select={','.join(rules)}"), copies)
    matches, unparsed = [], set()
    with reading_report():
        for found in TypeAdapter(list[_Diagnostic]).validate_json(done.stdout):
            version = copies[Path(found.filename).name]
            if found.code not in rules:
                if not _NEWER_SYNTAX.search(found.message):
                    unparsed.add(version.path)
            # Ruff's words for a shell command that is a constant.
            elif "seems safe" not in found.message:
                matches.append(_match(found, found.code, version))
    return FileMatches(matches, [(path, "Ruff could not parse it.") for path in sorted(unparsed)])


read = partial(read_isolating_failures, _read)
