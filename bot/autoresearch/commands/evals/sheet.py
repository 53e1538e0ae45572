"""Finds a table in text, whether we wrote it, a spreadsheet saved it or someone pasted it."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autoresearch.errors import UsageError

_ALIASES = {
    "iteration": ("iteration", "iter", "round", "cycle", "step", "#"),
    "metric": ("metric", "metric_value", "score", "value"),
    "status": ("status", "result", "outcome", "class"),
    "description": ("description", "change", "hypothesis", "item", "test"),
    "direction": ("direction", "metric_direction"),
    "commit": ("commit",),
    "delta": ("delta",),
}
_TELLING = {alias for name in ("iteration", "metric", "status") for alias in _ALIASES[name]} - {"#"}
_DELIMITERS = "\t|;,"
_LONGEST_NAME = 40
_DIRECTION = re.compile(r"^[^\w\n]*+(?:metric_)?direction\W+(higher|lower)", re.IGNORECASE | re.MULTILINE)
_FENCE = re.compile(r"\s*(?:```|~~~)")
_RULE = re.compile(r":?-*:?")
_QUOTED_FOR_SPREADSHEETS = re.compile(r"""^'(?=[-=+@"])""")


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


@dataclass(frozen=True)
class Sheet:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    direction: str = ""
    """As a line above the header gives it."""

    def column(self, meaning: str) -> str | None:
        return next((name for name in _ALIASES[meaning] if name in self.columns), None)

    def cell(self, row: Row, meaning: str) -> str:
        name = self.column(meaning)
        return row[name] if name else ""

    @property
    def unknown(self) -> list[str]:
        known = {self.column(meaning) for meaning in _ALIASES}
        return [name for name in self.columns if name and name not in known]


def column_name(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def _tidy(cell: str, delimiter: str) -> str:
    return cell.strip().strip("*`") if delimiter == "|" else _QUOTED_FOR_SPREADSHEETS.sub("", cell.strip())


def _records(lines: list[str], delimiter: str) -> list[tuple[int, list[str]]]:
    """Each with the number of its last line."""
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
        reader = csv.reader(
            (f"{line}\n" for line in lines),
            delimiter=delimiter,
            quoting=quoting,
            escapechar="\\" if delimiter == "|" else None,
            skipinitialspace=delimiter != "\t",
            strict=True,
        )
        try:
            return [(reader.line_num, [_tidy(cell, delimiter) for cell in cells]) for cells in reader]
        except csv.Error:
            # In a table that no spreadsheet wrote, a quotation mark is only text.
            continue
    raise UsageError("A cell of the table is too long to read.", "Shorten it.")


def _names(line: str, delimiter: str) -> list[str]:
    return [column_name(cell.strip().strip('"*`')) for cell in line.split(delimiter)]


def _headers(lines: list[str], *, pasted: bool) -> Iterator[tuple[int, str]]:
    """The lines that name columns, each with its delimiter."""
    for index, line in enumerate(lines):
        if not any(map(str.isalpha, line)):
            continue
        # Among people's sentences, a comma proves nothing.
        for delimiter in sorted(_DELIMITERS[:2] if pasted else _DELIMITERS, key=line.count, reverse=True):
            names = [name for name in _names(line, delimiter) if name]
            wordy = all(len(name) <= _LONGEST_NAME and not name[0].isdigit() for name in names)
            if wordy and _TELLING.intersection(names) and (len(names) > 1 or not pasted):
                yield index, delimiter
                break


def _sheet(lines: list[str], start: int, delimiter: str, *, pasted: bool) -> Sheet:
    names, body = _names(lines[start], delimiter), lines[start + 1 :]
    if repeated := next((name for name in names if name in _TELLING and names.count(name) > 1), None):
        raise UsageError(f"The table has two columns called `{repeated}`.", "Rename one.")
    if pasted:
        ends = (
            n for n, line in enumerate(body) if _FENCE.match(line) or (line.strip() and delimiter not in line)
        )
        body = body[: next(ends, None)]
    rows = (
        Row(start + 1 + number, dict(zip(names, cells, strict=False)))
        for number, cells in _records(body, delimiter)
        if not all(map(_RULE.fullmatch, cells))
        and not cells[0].startswith("#")
        and list(map(column_name, cells)) != names
    )
    direction = _DIRECTION.findall("\n".join(lines[max(start - 5, 0) : start]))
    return Sheet(tuple(names), tuple(rows), direction[-1] if direction else "")


def find_sheet(text: str, *, pasted: bool = False) -> Sheet | None:
    """A file's table, or the last of those `pasted` among other text."""
    # Without its byte-order mark, ASCII in UTF-16 is valid UTF-8 with a NUL beside each character.
    text = re.sub("[\0\ufeff]", "", unicodedata.normalize("NFKC", text))
    lines = re.split(r"(?<!\r)\r*+\n|\r", text)
    headers = list(_headers(lines, pasted=pasted))
    if not headers:
        return None
    if pasted:
        # A row can hold a column's name, but a header does not follow a row.
        tops = [(n, mark) for n, mark in headers if n == 0 or mark not in lines[n - 1]]
        return _sheet(lines, *(tops or headers)[-1], pasted=True)
    # A title above the header may be one such word, as in `Result`.
    wide = (header for header in headers if sum(map(bool, _names(lines[header[0]], header[1]))) > 1)
    return _sheet(lines, *next(wide, headers[0]), pasted=False)
