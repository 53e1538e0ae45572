"""Reads the errors out of a type checker's or a linter's output."""

import re
from collections.abc import Collection

from autoresearch.commands.fix.faults import Failures, Fault, FaultKind
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.workspace.scripts import transcript

# `path:line`, tsc's `path(line,column)`, and the arrow that ruff and rustc put under their message.
_PLACE = re.compile(r"\s*+(-->\s)?(?:\./)?([^:(\n]++)[:(](\d{1,9})[\d:,)]*+\s*+(.*)")
_REMARK = re.compile(r"(?:note|help)\b")
_UNPARSED = re.compile(r"\[syntax\]|invalid-syntax|SyntaxError|\bE999\b|Parsing error|\bTS1[01]\d\d\b")
_CHECK = "(the check command)"


def read_diagnostics(done: Completed, paths: Collection[str]) -> Failures:
    """A line counts if it starts with a place in one of the `paths`. With none, the exit status does."""
    lines = f"{done.stdout}\n{done.stderr}".split("\n")
    faults = []
    for above, line in zip(["", *lines], lines, strict=False):
        if not (found := _PLACE.match(line)) or found[2] not in paths:
            continue
        arrow, path, number, rest = found.groups()
        if not _REMARK.match(said := (above if arrow else rest).strip()):
            kind = FaultKind.CRASH if _UNPARSED.search(said) else FaultKind.DIAGNOSTIC
            name = f"{path}:{number}: {said}"
            faults.append(Fault(name, kind, name, (path, int(number)), family=f"{path}: {said}"))
    if done.ending is not Ending.EXITED or not (faults or done.ok):
        return Failures((Fault(_CHECK, FaultKind.BREAKDOWN, f"It {done.how}.\n{transcript(done)}"),))
    return Failures(tuple(faults))
