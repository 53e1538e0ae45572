"""Turns any command's table into one series of iterations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from itertools import pairwise

from autoresearch.commands.evals.numbers import numbers
from autoresearch.commands.evals.sheet import Row, Sheet, column_name
from autoresearch.commands.ratchet.attempts import AttemptStatus
from autoresearch.domain.goals import Direction
from autoresearch.errors import UsageError
from autoresearch.text.plaintext import clip, count

KEPT = {"keep", "kept"}
DISCARDED = {"discard", "discarded", "revert", "reverted"}
BROKEN = {
    AttemptStatus.CRASH,
    AttemptStatus.TIMEOUT,
    AttemptStatus.NO_NUMBER,
    "crashed",
    "error",
    "metric-error",
}
REJECTED = {
    *DISCARDED,
    *BROKEN,
    AttemptStatus.GUARD_FAILED,
    AttemptStatus.REFUSED,
    AttemptStatus.NO_CHANGE,
    "no-op",
}
_NOTHING = {"", "-", "\u2013", "\u2014", "n/a", "na", "#n/a", "nan", "none", "null"}
_ITERATION = re.compile(r"\d{1,9}(?:[.,]0+)?")


class SeriesKind(StrEnum):
    LOOP = auto()
    CONTEST = auto()
    DEBATE = auto()


@dataclass(frozen=True)
class Iteration:
    iteration: int
    metric: float | None
    status: str
    description: str = ""

    @property
    def stands(self) -> bool:
        """Whether the run went on from here."""
        return self.metric is not None and self.status not in REJECTED


@dataclass(frozen=True)
class Series:
    points: tuple[Iteration, ...]
    name: str = "metric"
    direction: Direction | None = None
    kind: SeriesKind = SeriesKind.LOOP
    notes: tuple[str, ...] = ()


def _total(rows: Sequence[Row], column: str) -> int:
    return int(sum(number or 0 for number in numbers(rows, column)))


def _contest(sheet: Sheet) -> Series:
    wins = numbers(sheet.rows, "consecutive_wins")
    points = (
        Iteration(n, streak, "opening" if n == 1 else "held" if row["winner"] == "A" else "replaced")
        for n, (row, streak) in enumerate(zip(sheet.rows, wins, strict=True), 1)
    )
    return Series(tuple(points), "wins in a row", Direction.HIGHER, SeriesKind.CONTEST)


def _debate(sheet: Sheet) -> Series:
    """predict has a row for each persona in each round. Round 0 is their separate analyses."""
    rounds: dict[int, list[Row]] = {}
    for row, number in zip(sheet.rows, numbers(sheet.rows, "round"), strict=True):
        if number is not None:
            rounds.setdefault(int(number), []).append(row)
    opening = rounds.pop(0, [])
    points = (
        Iteration(
            n, _total(rows, "flip_count"), "debated", count(_total(rows, "challenges_issued"), "challenge")
        )
        for n, rows in sorted(rounds.items())
    )
    notes = [
        f"{count(len(opening), 'persona')} raised {count(_total(opening, 'findings_produced'), 'finding')}."
    ]
    if failed := [row["persona"] for row in opening if row["status"] == "failed"]:
        notes.append(f"No answer came from {', '.join(failed)}.")
    return Series(tuple(points), "changed ballots", Direction.LOWER, SeriesKind.DEBATE, tuple(notes))


def _coverage(sheet: Sheet) -> Series:
    covered: set[str] = set()
    points = []
    for number, row in enumerate(sheet.rows, 1):
        covered |= {part.strip() for part in row["covered"].split(";")} - {""}
        points.append(Iteration(number, len(covered), "", row["persona"]))
    note = f"The probes raised {count(_total(sheet.rows, 'findings'), 'finding')}."
    return Series(tuple(points), "categories covered", Direction.HIGHER, notes=(note,))


def _metric_column(sheet: Sheet, rows: Sequence[Row]) -> tuple[str | None, list[str]]:
    if named := sheet.column("metric"):
        return named, []
    filled = {
        name: [row[name] for row in rows if row[name].lower() not in _NOTHING] for name in sheet.unknown
    }
    numeric = [
        name for name, cells in filled.items() if cells and all(re.fullmatch(r"[-+\d.,%]+", c) for c in cells)
    ]
    if len(numeric) == 1:
        return numeric[0], [f"There is no `metric` column, so `{numeric[0]}` was taken for it."]
    return None, [f"Choose the metric with `--metric`, from: {', '.join(numeric)}."] if numeric else []


def _numbered(sheet: Sheet) -> tuple[list[tuple[int, Row]], list[str]]:
    """In order of iteration, without such lines as a total."""
    cells = [(sheet.cell(row, "iteration"), row) for row in sheet.rows]
    rows = [(int(re.split("[.,]", cell)[0]), row) for cell, row in cells if _ITERATION.fullmatch(cell)]
    if not rows:
        first = 0 if cells and sheet.cell(sheet.rows[0], "status").lower() == AttemptStatus.BASELINE else 1
        return list(enumerate(sheet.rows, first)), []
    strays = [str(row.line) for cell, row in cells if not _ITERATION.fullmatch(cell)]
    note = f"Left out for having no iteration number: line {clip(', '.join(strays), 60)}."
    notes = [note] if strays else []
    if len(dict(rows)) < len(rows):
        return rows, [*notes, "Iteration numbers repeat, so this may be several runs. It is read as one."]
    return sorted(rows, key=lambda pair: pair[0]), notes


def _direction(sheet: Sheet, points: Sequence[Iteration]) -> tuple[Direction | None, list[str]]:
    said = " ".join([sheet.direction, *(sheet.cell(row, "direction") for row in sheet.rows)]).lower()
    named = [direction for direction in Direction if direction in said]
    if len(named) == 1:
        return named[0], []
    kept = [p.metric for p in points if p.metric is not None and p.status in (*KEPT, AttemptStatus.BASELINE)]
    moves = {Direction.HIGHER if b > a else Direction.LOWER for a, b in pairwise(kept) if a != b}
    if len(moves) == 1 and not named:
        (direction,) = moves
        return direction, [f"The table gives no direction. Going by what was kept, {direction} is better."]
    return None, []


def _status(text: str) -> str:
    """`Keep (reworked)` is a keep."""
    return re.sub(r"[\s_]+", "-", text.partition("(")[0].strip().lower())


def _plain(sheet: Sheet, chosen: str, direction: Direction | None) -> Series:
    numbered, notes = _numbered(sheet)
    rows = [row for _, row in numbered]
    column, guessed = (chosen, []) if chosen else _metric_column(sheet, rows)
    values = numbers(rows, column) if column else [None] * len(rows)
    unread = [
        f"Line {row.line}: `{clip(row[column], 40)}` is not a number, and is left out."
        for row, value in zip(rows, values, strict=True)
        if column and value is None and row[column].lower() not in _NOTHING
    ]
    points = tuple(
        Iteration(number, value, _status(sheet.cell(row, "status")), sheet.cell(row, "description"))
        for (number, row), value in zip(numbered, values, strict=True)
    )
    direction, inferred = (direction, []) if direction else _direction(sheet, points)
    return Series(points, column or "metric", direction, notes=(*notes, *guessed, *unread[:3], *inferred))


def series_of(sheet: Sheet, metric: str = "", direction: Direction | None = None) -> Series:
    """`metric` and `direction` are the user's, and beat the table's."""
    chosen = column_name(metric)
    if chosen and chosen not in sheet.columns:
        columns = clip(", ".join(filter(None, sheet.columns)), 300)
        raise UsageError(f"The table has no column `{clip(metric, 40)}`.", f"Choose from: {columns}.")
    for telling, read in (("consecutive_wins", _contest), ("flip_count", _debate), ("covered", _coverage)):
        if telling in sheet.columns and not (chosen or sheet.column("metric")):
            series = read(sheet)
            return replace(series, direction=direction or series.direction)
    return _plain(sheet, chosen, direction)
