"""Puts untrusted text into terminals, logs and tables so that it stays text.

Secrets are masked first, since one that has been escaped, wrapped or cut is no longer recognised.
"""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from autoresearch.text.masking import mask_known, mask_secrets

# Control characters, and those that reorder a line or break it unseen. Tab and newline are spared.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)


def escape_controls(text: str) -> str:
    """The text with what a terminal would act on, or a reader would miss, spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    return escape_controls(mask_known(text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def loggable(text: str) -> str:
    """Text in which an Actions runner finds no workflow command."""
    return _COMMAND_START.sub(r"\1: ", escape_controls(mask_secrets(text))).replace("##[", "## [")


def table_cell(value: object) -> str:
    """A field of a tab-separated file that a spreadsheet takes as text, not as a formula."""
    text = one_line(str(value))
    return f"'{text}" if isinstance(value, str) and text.startswith(("=", "+", "-", "@", '"')) else text


def table(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_NONE, quotechar=None)
    writer.writerows(map(table_cell, row) for row in rows)
    return text.getvalue()


def clip(text: str, length: int) -> str:
    text = text if len(text) <= length else mask_secrets(text)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def list_names(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return one_line(", ".join(names[:most])) + more


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}{'es' if noun[-2:] == 'ch' else 's'}"
