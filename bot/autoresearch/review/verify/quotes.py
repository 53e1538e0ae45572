"""The quote check: finds quoted code in a file, or says that it is not there."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate

from autoresearch.domain.places import Place, Side
from autoresearch.repo.git import Git
from autoresearch.repo.symbols.values import Outline
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Document, Tree
from autoresearch.text.plaintext import escape_controls
from autoresearch.text.redaction import mask_addresses

_SHORTEST_QUOTE = 3
MOST_LINES, MOST_CHARACTERS = 20, 2_000


Search = Callable[[str, Sequence[str]], list[tuple[int, int]]]


def strip_whitespace(text: str) -> str:
    return "".join(escape_controls(text).split())


def spans_of(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """The first and last line of each occurrence. White space does not count."""
    needle = strip_whitespace(quote)
    if len(needle) < _SHORTEST_QUOTE:
        return []
    bare = [strip_whitespace(line) for line in lines]
    starts = list(accumulate(map(len, bare), initial=0))
    return list(
        dict.fromkeys(
            (bisect_right(starts, found.start()), bisect_right(starts, found.end() - 1))
            for found in re.finditer(re.escape(needle), "".join(bare))
        )
    )


def places_of(
    target: ReviewTarget, path: str, quote: str, side: Side, find: Search = spans_of
) -> list[Place]:
    """Every place where the quote stands. On the old side, only where the change removed it."""
    document = target.document(path, side)
    file = target.change.by_path.get(path)
    if document is None:
        return []
    spans = find(quote, document.masked) or find(quote, document.lines) or find(quote, document.redacted)
    if not spans and "[REDACTED_IP]" in quote:
        # Findings that release 0.1.0 stored have hosts' addresses masked in their code.
        spans = find(quote, list(map(mask_addresses, document.redacted)))
    if side is Side.OLD:
        removed = {line.old for line in file.lines("-")} if file else set()
        spans = [(start, end) for start, end in spans if not removed.isdisjoint(range(start, end + 1))]
    return [_place(path, document, target.outline(path, side), span).but(side=side) for span in spans]


def _place(path: str, document: Document, outline: Outline, span: tuple[int, int]) -> Place:
    start, end = span[0], min(span[1], span[0] + MOST_LINES - 1)
    around = outline.enclosing(start)
    code = "\n".join(document.redacted[start - 1 : end])[:MOST_CHARACTERS]
    return Place(path=path, line=start, end_line=end, symbol=around.qualified if around else "", code=code)


@lru_cache(maxsize=4)
def _tree_at(git: Git, commit: str) -> Tree:
    """One file of one commit can hold thousands of hits."""
    return Tree(git, commit)


def place_at(target: ReviewTarget, path: str, line: int, end_line: int, commit: str = "") -> Place:
    """For a tool that gives lines and no quote. `commit` is for code that is no longer at the head."""
    document = _tree_at(target.head.git, commit).document(path) if commit else target.document(path)
    outline = Outline() if commit else target.outline(path)
    return _place(path, document or Document(""), outline, (line, max(line, end_line))).but(commit=commit)


def hiding_place(target: ReviewTarget, place: Place) -> Place | None:
    """For code that is gone from its file: where it is new in a changed file that is not reviewed."""
    # Masking a file is slow, and most of these are of no interest.
    start = strip_whitespace(place.code.partition("[REDACTED_")[0])
    symbols = [place.symbol] if target.document(place.path) else [place.symbol, ""]
    for file in target.change.files if place.side is Side.NEW else ():
        is_there = not file.reviewable and start in strip_whitespace(target.head.text(file.path))
        if is_there and strip_whitespace(place.code) not in strip_whitespace(target.base.text(file.old_path)):
            places = places_of(target, file.path, place.code, Side.NEW)
            if found := next((other for other in places if other.symbol in symbols), None):
                return found
    return None
