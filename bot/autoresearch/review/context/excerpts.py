"""Shows code to a model. Every line carries its number, so no line can pose as part of the prompt."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from autoresearch.domain.places import Place, Side
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import clip, escape_controls, one_line

_WHOLE_DEFINITION_LINES = 150
_MARGIN = 12
_DELETED_FILE_LINES = 300
_CONTEXT_LINE_CHARACTERS = 500


def number_line(number: int, text: str, mark: str = " ") -> str:
    shown = escape_controls(text)
    return f"{number}{mark}|{shown if mark == '+' else clip(shown, _CONTEXT_LINE_CHARACTERS)}"


def heading(file: FileChange) -> str:
    how = f"renamed from {one_line(file.old_path)}" if file.kind == "renamed" else file.kind
    successor = f"\nA {file.replaced_by} now has this path." if file.replaced_by else ""
    return f"## {one_line(file.path)} ({how}){successor}"


def _removals(file: FileChange) -> dict[int, list[int]]:
    """The old numbers of removed lines, by the new line that they stood before."""
    removals = defaultdict(list)
    for hunk in file.hunks:
        position = next((line.new for line in hunk if line.new), 1)
        for line in hunk:
            if line.new:
                position = line.new + 1
            elif line.old:
                removals[position].append(line.old)
    return removals


def _worth_showing(target: ReviewTarget, path: str, changed: Collection[int]) -> set[int]:
    owners, spans = target.outline(path).by_line(), set()
    for number in changed:
        around = owners.get(number)
        spans.add((number - 3, number + 3))
        if around and around.end - around.start < _WHOLE_DEFINITION_LINES:
            spans.add((around.start, around.end))
            continue
        spans.add((number - _MARGIN, number + _MARGIN))
        if around:
            spans.add((around.start, around.start + 2))
    return {number for start, end in spans for number in range(max(start, 1), end + 1)}


def lines_shown(target: ReviewTarget, file: FileChange) -> set[int]:
    """The hunks within their enclosing definitions."""
    added = {line.new for line in file.lines("+") if line.new}
    return _worth_showing(target, file.path, added | _removals(file).keys())


def changed_lines(
    target: ReviewTarget, file: FileChange, passed: Collection[int] = (), also: Collection[int] = ()
) -> Iterator[str]:
    """Those lines and the ones in `also`. `passed` are added lines that a review has seen."""
    document = target.document(file.path)
    new = document.masked if document else []
    removals = _removals(file)
    old_document = target.document(file.path, Side.OLD) if removals else None
    old = old_document.masked if old_document else []
    if file.kind == "removed":
        yield from (number_line(n, text, "-") for n, text in enumerate(old[:_DELETED_FILE_LINES], 1))
        if len(old) > _DELETED_FILE_LINES:
            yield f"... and {len(old) - _DELETED_FILE_LINES} more removed lines"
        return
    added = {line.new for line in file.lines("+") if line.new}
    previous = 0
    for number in sorted(lines_shown(target, file).union(also)):
        if previous + 1 < number <= len(new):
            yield "..."
        previous = number
        yield from (number_line(n, text, "-") for n in removals.get(number, ()) for text in old[n - 1 : n])
        if number <= len(new):
            yield number_line(
                number, new[number - 1], "=" if number in passed else "+" if number in added else " "
            )


def surroundings(target: ReviewTarget, place: Place, margin: int = 6) -> str:
    return excerpt(target, place.path, place.line - margin, place.end_line + margin, place.side)


def excerpt(target: ReviewTarget, path: str, start: int, end: int, side: Side = Side.NEW) -> str:
    document = target.document(path, side)
    start = max(start, 1)
    lines = document.masked[start - 1 : end] if document else []
    return "\n".join(number_line(number, text) for number, text in enumerate(lines, start))
