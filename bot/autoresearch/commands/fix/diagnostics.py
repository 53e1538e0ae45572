"""Reads the errors that a type checker, linter or compiler has printed, each with all that it says of it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from autoresearch.commands.fix.faults import Failures, Fault, FaultKind
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.text.plaintext import clip
from autoresearch.workspace.scripts import transcript

# `path:line`, tsc's `path(line,column)`, and the arrow that ruff and rustc put under their message.
_PLACE = re.compile(r"\s*+(-->\s)?(?:vet: )?(?:\./)?([^:(\n]++)[:(](\d{1,9})[\d:,)]*+\s*+(.*)")
# ESLint names a file once, and lists its problems below.
_ROW = re.compile(r"\s++(\d{1,9}):\d++\s++((?:error|warning)\s.*)")
_REMARK = re.compile(r"(?:note|help)\b")
_CODE_FRAME = re.compile(r"\s*+\d++ [|+-]|\s++\|")
_AFTER_A_GAP = re.compile(r"\s|\d++ |(?:note|help)\b")
_BETWEEN_ERRORS = re.compile(r"Found \d|# |[^:\s]++: In |(?:error|warning)\b")
_UNPARSED = re.compile(r"\[syntax\]|invalid-syntax|SyntaxError|\bE999\b|Parsing error|\bTS1[01]\d\d\b")
_CHECK = "(the check command)"
_DETAIL_CHARACTERS = 4_000


@dataclass
class _CheckerMessage:
    path: str
    line: int
    said: str
    detail: list[str] = field(default_factory=list)
    """Its notes, help, code frames and continuation lines."""
    is_row: bool = False

    @property
    def fault(self) -> Fault:
        kind = FaultKind.CRASH if _UNPARSED.search(self.said) else FaultKind.DIAGNOSTIC
        name = f"{self.path}:{self.line}: {self.said}"
        detail = clip("\n".join(self.detail).strip("\n"), _DETAIL_CHARACTERS)
        return Fault(name, kind, detail or name, (self.path, self.line), family=f"{self.path}: {self.said}")


def _starting_at(above: str, line: str, current: _CheckerMessage | None) -> _CheckerMessage | None:
    """None if the line has no place, or has one that belongs to the `current` diagnostic."""
    if not (found := _PLACE.match(line)) or _CODE_FRAME.match(line):
        return None
    arrow, path, number, rest = found.groups()
    said = (above if arrow else rest).strip()
    # tsc and Go indent a second place, such as that of a declaration.
    is_related = (line[0] == " " and not (said or arrow)) or (line[0] == "\t" and path.endswith(".go"))
    if _REMARK.match(said) or (current and is_related):
        return None
    return _CheckerMessage(path, int(number), said, [line] if arrow else [])


def _continues(above: str, line: str) -> bool:
    if not line or _AFTER_A_GAP.match(line):
        return True
    return bool(above) and not _BETWEEN_ERRORS.match(line)


def _diagnostics(lines: Sequence[str], paths: Collection[str]) -> Iterator[_CheckerMessage]:
    """Each gains its detail as the lines after it are read."""
    current: _CheckerMessage | None = None
    heading = ""
    for above, line in zip(["", *lines], lines, strict=False):
        if line.removeprefix("./") in paths:
            current, heading = None, line.removeprefix("./")
        elif heading and (row := _ROW.match(line)):
            yield (current := _CheckerMessage(heading, int(row[1]), " ".join(row[2].split()), is_row=True))
        elif (new := _starting_at(above, line, current)) and (
            new.path in paths or new.detail or line[0] != " "
        ):
            if current and new.detail and current.detail[-1:] == [above]:
                current.detail.pop()
            current = new if new.path in paths else None
            yield from filter(None, [current])
        elif current and _continues(above, line):
            current.detail.append(line)
        else:
            current = None
        heading = heading if line else ""


def read_diagnostics(done: Completed, paths: Collection[str]) -> Failures:
    """A diagnostic counts if its place is in one of the `paths`. With none, the exit status does."""
    streams = ([line.rstrip() for line in text.split("\n")] for text in (done.stdout, done.stderr))
    # ESLint's warnings count only while it fails, and come after its errors.
    found = [
        each for lines in streams for each in _diagnostics(lines, paths) if not (each.is_row and done.ok)
    ]
    found.sort(key=lambda each: each.is_row and each.said.startswith("warning"))
    if done.ending is not Ending.EXITED or not (found or done.ok):
        return Failures((Fault(_CHECK, FaultKind.BREAKDOWN, f"It {done.how}.\n{transcript(done)}"),))
    return Failures(tuple(each.fault for each in found))
