"""The file of accepted findings, which a team commits and may edit by hand."""

import re
import textwrap
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Annotated

import yaml
from pydantic import ConfigDict, Field, StringConstraints, ValidationError, field_validator

from autoresearch.errors import UsageError
from autoresearch.repo.tree import Tree
from autoresearch.settings.file import ACCEPTED_PATH, line_of
from autoresearch.settings.severity import Severity
from autoresearch.settings.typed_yaml import read_yaml
from autoresearch.state.record import NewerRecordError
from autoresearch.text.decoding import decode_unicode
from autoresearch.values import Value

VERSION = 1
MAX_BYTES = 2_000_000
_MISNAMED = ACCEPTED_PATH.replace(".yml", ".yaml")
_REMEDY = "Correct it, or delete the entry and run `autoresearch accept` again."
_HEADER = f"""\
# Findings that this team has accepted. `autoresearch accept` adds to this file.
# Delete an entry to bring its finding back.
version: {VERSION}
accepted:
"""


class AcceptedEntry(Value):
    model_config = ConfigDict(extra="forbid")

    id: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    title: str
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    until: date | None = None
    """The last day on which it holds, in UTC."""
    severity: Severity
    rule: str = ""
    """For a scanner's finding."""
    gate: str = "security"
    cwe: int | None = None
    path: str
    symbol: str = ""
    code: str = ""
    """Empty for a secret, an advisory or a hit in minified code, which is known by its ID."""
    context: str = ""
    """A hash of the definition around the code, or of the file's minified lines."""

    @field_validator("until", mode="before")
    @classmethod
    def _written_out(cls, value: object) -> object:
        """Pydantic would read a bare number as seconds since 1970."""
        return date.fromisoformat(value.strip()) if isinstance(value, str) else value


class _AcceptedFile(Value):
    model_config = ConfigDict(extra="forbid")

    version: int = Field(ge=1)
    accepted: tuple[AcceptedEntry, ...] | None = None


def decode(data: bytes) -> str:
    return decode_unicode(data).replace("\r\n", "\n")


@lru_cache(maxsize=2)
def parse_accepted(text: str) -> tuple[AcceptedEntry, ...]:
    if len(text.encode()) > MAX_BYTES:
        raise UsageError(
            f"{ACCEPTED_PATH} is over the limit of {MAX_BYTES:,} bytes.",
            "Delete the entries of fixed findings, or leave whole folders out with paths.ignore.",
        )
    if marker := re.search(r"(?m)^<{7} ", text):
        line = text.count("\n", 0, marker.start()) + 1
        raise UsageError(f"{ACCEPTED_PATH}, line {line}: there is a merge conflict.", "Resolve it.")
    root, data = read_yaml(text, ACCEPTED_PATH, _REMEDY, MAX_BYTES)
    if root is None or data is None:
        return ()
    version = str(data.get("version")) if isinstance(data, dict) else ""
    if version.isdecimal() and float(version) > VERSION:
        raise NewerRecordError(ACCEPTED_PATH)
    try:
        return _AcceptedFile.model_validate(data).accepted or ()
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = next((f"`{step}`: " for step in reversed(first["loc"]) if isinstance(step, str)), "")
        problems = {
            "missing": "it is missing",
            "extra_forbidden": "there is no such key",
            "model_type": "expected `key: value` lines",
            "value_error": "write the date as YYYY-MM-DD",
        }
        problem = problems.get(first["type"], first["msg"])
        where = f"{ACCEPTED_PATH}, line {line_of(root, first['loc'])}"
        raise UsageError(f"{where}: {key}{problem}.", _REMEDY) from error


def read_accepted(tree: Tree) -> tuple[AcceptedEntry, ...]:
    if _MISNAMED in tree.blobs:
        raise UsageError(f"{_MISNAMED} is not read under that name.", f"Keep its entries in {ACCEPTED_PATH}.")
    if ACCEPTED_PATH not in tree.blobs:
        return ()
    # Twice the limit, since UTF-16 shrinks by half.
    return parse_accepted(decode(tree.git.blob(tree.blobs[ACCEPTED_PATH], 2 * MAX_BYTES + 4).data))


class _EntryDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        # Unquoted, these would be taken for line breaks, or for mistyped quotes.
        if re.search("[\x85\u2028\u2029]|^[\u201c\u2018]|\\s\\Z", value):
            return super().represent_scalar(tag, value, '"')
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _written(entry: AcceptedEntry, indent: int) -> str:
    data = entry.model_dump(mode="json", exclude_defaults=True)
    text = yaml.dump([data], Dumper=_EntryDumper, sort_keys=False, allow_unicode=True, width=10_000)
    return textwrap.indent(text, " " * indent)


def _last_line(node: yaml.Node) -> int:
    """One past it. A mapping's own end is where the next entry starts, after any comments."""
    end = node.value[-1][1].end_mark
    return int(end.line) + bool(end.column)


def with_entries(text: str, new: Sequence[AcceptedEntry]) -> str:
    """The file with these added, each in place of any that has its ID. Comments are kept."""
    old, names = parse_accepted(text), {entry.id for entry in new}
    root, _ = read_yaml(text, ACCEPTED_PATH, _REMEDY, MAX_BYTES)
    lines, indent = text.splitlines(keepends=True), 2
    if old and root:
        items = next(value.value for key, value in root.value if key.value == "accepted")
        indent = len(line := lines[items[0].start_mark.line]) - len(line.lstrip(" "))
        end = _last_line(items[-1])
        replaced = {
            number
            for entry, item in zip(old, items, strict=True)
            if entry.id in names
            for number in range(item.start_mark.line, _last_line(item))
        }
        before = "".join(line for number, line in enumerate(lines[:end]) if number not in replaced)
        before, after = before.removesuffix("\n") + "\n", "".join(lines[end:])
    else:
        comments = (line.rstrip() + "\n" for line in lines if line.lstrip().startswith("#"))
        before, after = "".join(line for line in comments if line not in _HEADER) + _HEADER, ""
    result = before + "".join(_written(entry, indent) for entry in new) + after
    if len(result.encode()) > MAX_BYTES:
        raise UsageError(
            f"{ACCEPTED_PATH} would be over the limit of {MAX_BYTES:,} bytes, so nothing was accepted.",
            "Accept fewer findings, or leave whole folders out with paths.ignore.",
        )
    try:
        is_whole = parse_accepted(result) == (*(entry for entry in old if entry.id not in names), *new)
    except UsageError:
        is_whole = False
    if not is_whole:
        raise UsageError(
            f"{ACCEPTED_PATH} is laid out in a way that cannot be added to, so nothing was accepted.",
            "Start each entry with `- id:` on a line of its own.",
        )
    return result
