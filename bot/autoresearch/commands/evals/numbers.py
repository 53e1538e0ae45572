"""Reads a column of numbers, however its author's country writes them."""

import math
import re
from collections.abc import Sequence

from autoresearch.commands.evals.sheet import Row
from autoresearch.errors import UsageError

_NUMBER = re.compile(r"([-+]?)[$€£]?((?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?)([%$€£]|[A-Za-z\u03bc/]{1,8})?")
_IGNORED = str.maketrans({"\u2212": "-"} | dict.fromkeys(" '\u2019", ""))
_GROUPED = {mark: re.compile(rf"[1-9]\d{{0,2}}(?:\d?\{mark}\d{{2,3}})*\{mark}\d{{3}}") for mark in ".,"}


def _decimal_mark(digits: str) -> str | None:
    """None if this number alone does not tell."""
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    if len(marks) > 1 and len(set(marks)) == 1:
        return ("," if marks[0] == "." else ".") if _GROUPED[marks[0]].fullmatch(digits) else None
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else str(marks[-1])


def _value(sign: str, digits: str, decimal: str) -> float | None:
    group = "," if decimal == "." else "."
    whole = digits.partition(decimal)[0]
    if group in whole and not _GROUPED[group].fullmatch(whole):
        return None
    try:
        value = float(sign + digits.replace(group, "").replace(decimal, "."))
    except ValueError:
        return None
    return value if math.isfinite(value * 2) else None


def numbers(rows: Sequence[Row], column: str) -> list[float | None]:
    """None for a cell that holds none."""
    found = [_NUMBER.fullmatch(row[column].translate(_IGNORED)) for row in rows]
    present = [(row, match) for row, match in zip(rows, found, strict=True) if match]
    if len(units := sorted({match[3] for _, match in present if match[3]})) > 1:
        raise UsageError(f"The column `{column}` mixes units: {', '.join(units)}.", "Use one.")
    marks = {_decimal_mark(match[2]) for _, match in present} - {None}
    commas = [row for row, match in present if "," in match[2]]
    if commas and len(marks) != 1:
        raise UsageError(
            f"Line {commas[0].line}: the comma in `{commas[0][column]}` could mark decimals or thousands.",
            "Write the column with a decimal point and no thousands separator.",
        )
    decimal = "," if marks == {","} else "."
    return [_value(match[1], match[2], decimal) if match else None for match in found]
