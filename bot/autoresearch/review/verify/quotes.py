"""The quote check: finds quoted code in a file, or says that it is not there."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from autoresearch.domain.places import Place, Side
from autoresearch.repo.symbols.values import Outline
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Document, Tree
from autoresearch.text.plaintext import spelled_out

_SHORTEST_QUOTE = 3
MOST_LINES, MOST_CHARACTERS = 20, 2_000
_GUTTER = re.compile(r"^ *\d+[-+= ]?\|", re.MULTILINE)


def _squeezed(text: str) -> str:
    return "".join(spelled_out(text).split())


def spans_of(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each occurrence. White space does not count."""
    needle = _squeezed(quote)
    if len(needle) < _SHORTEST_QUOTE:
        return []
    squeezed = [_squeezed(line) for line in lines]
    starts = list(accumulate(map(len, squeezed), initial=0))
    return list(
        dict.fromkeys(
            (bisect_right(starts, found.start()), bisect_right(starts, found.end() - 1))
            for found in re.finditer(re.escape(needle), "".join(squeezed))
        )
    )


def places_of(target: ReviewTarget, path: str, quote: str, side: Side) -> list[Place]:
    """Every place where the quote stands. On the old side, only where the change removed it."""
    document = target.document(path, side)
    file = target.change.by_path.get(path)
    if document is None:
        return []
    spans = (
        spans_of(quote, document.masked)
        or spans_of(quote, document.lines)
        or spans_of(quote, document.redacted)
    )
    if side is Side.OLD:
        removed = {line.old for line in file.lines("-")} if file else set()
        spans = [(start, end) for start, end in spans if not removed.isdisjoint(range(start, end + 1))]
    outline = target.outline(path, side)
    return [_place(path, document, outline, span).but(side=side) for span in spans]


def _place(path: str, document: Document, outline: Outline, span: tuple[int, int]) -> Place:
    start, end = span[0], min(span[1], span[0] + MOST_LINES - 1)
    around = outline.enclosing(start)
    code = "\n".join(document.redacted[start - 1 : end])[:MOST_CHARACTERS]
    return Place(path=path, line=start, end_line=end, symbol=around.qualified if around else "", code=code)


def place_at(target: ReviewTarget, path: str, line: int, end_line: int, commit: str = "") -> Place:
    """For a tool that gives lines and no quote. `commit` is for code that is no longer at the head."""
    document = Tree(target.head.git, commit).document(path) if commit else target.document(path)
    outline = Outline() if commit else target.outline(path)
    return _place(path, document or Document(""), outline, (line, max(line, end_line))).but(commit=commit)


def locate(target: ReviewTarget, path: str, line: int, quote: str) -> tuple[Place, int] | None:
    """The occurrence nearest to `line`, and how many equal ones come before it in its symbol."""
    places = [
        place
        for name in target.paths_shown_as(path.strip().removeprefix("./"))
        for side in (Side.NEW, Side.OLD)
        for place in places_of(target, name, _GUTTER.sub("", quote), side)
    ]
    if not places:
        return None
    # A line that was only re-indented or moved is on both sides; the one that is still there matters.
    best = min(places, key=lambda p: abs(p.line - line) + (MOST_LINES if p.side is Side.OLD else 0))
    twins = [p for p in places if (p.side, p.symbol, p.code) == (best.side, best.symbol, best.code)]
    return best, twins.index(best)
