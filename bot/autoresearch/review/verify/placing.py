"""Finds what a model cites, though its path or its quote may be a little off."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from autoresearch.domain.places import Place, Side
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.verify.quotes import MOST_LINES, places_of, spans_of, strip_whitespace

_GUTTER = re.compile(r"^ *\d+[-+= ]?\|", re.MULTILINE)
_DECORATION = re.compile(r"^```.*|^[-+]|^`|`$", re.MULTILINE)
_ELISION = re.compile(r"(?:(?:#|//|/\*) ?)?(?:\[\.\.\.\]|\.\.\.|…)(?: ?\*/)?")
_LINE_SUFFIX = re.compile(r"[:#]L?\d{1,9}(?:[-:]L?\d{1,9})?$")
_MOST_FILES, _DEEPEST = 20, 30
_CLOSE, _COMPARED_CHARACTERS = 0.8, 300
# A shorter quote could stand in another file by chance.
_TELLING_QUOTE = 10


class Located(NamedTuple):
    place: Place
    occurrence: int
    """How many equal ones come before it in its symbol."""
    exact: bool
    """Whether the quote is there as it was written."""
    alike: bool = False
    """Whether the code is only like the quote. The difference may be the very fault that is claimed."""


def files_named(target: ReviewTarget, written: str) -> list[str]:
    """The file of that name, or else those that share the longest ending with it."""
    changed, blobs = target.change.by_path, target.head.blobs
    if exact := [path for path in target.paths_shown_as(written) if path in changed or path in blobs]:
        return exact
    parts = (
        _LINE_SUFFIX.sub("", written.strip(" `'\"\n")).replace("\\", "/").casefold().split("/")[-_DEEPEST:]
    )
    shared = {
        path: max(n for n in range(1, len(parts) + 1) if path.casefold().split("/")[-n:] == parts[-n:])
        for path in (*changed, *blobs)
        if path.casefold().rpartition("/")[2] == parts[-1]
    }
    most = max(shared.values(), default=0)
    return [path for path, length in shared.items() if length == most][:_MOST_FILES]


def _with_gaps(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """Where the parts of a shortened quote stand, in order and close together."""
    parts = [spans_of(part, lines) for part in _ELISION.split(quote) if len(strip_whitespace(part)) > 2]
    spans = parts[0] if parts else []
    for later in parts[1:]:
        following = ((start, bisect_left(later, (end, 0))) for start, end in spans)
        spans = [(start, later[at][1]) for start, at in following if at < len(later)]
    return [(start, end) for start, end in spans if end - start < MOST_LINES]


def _nearly(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    """The lines most like the quote's longest, if they are close."""
    matcher = SequenceMatcher(b=max(map(strip_whitespace, quote.split("\n")), key=len)[:_COMPARED_CHARACTERS])
    ratios = {}
    for number, line in enumerate(lines, 1):
        matcher.set_seq1(strip_whitespace(line)[:_COMPARED_CHARACTERS])
        if line.strip() and matcher.real_quick_ratio() >= _CLOSE and matcher.quick_ratio() >= _CLOSE:
            ratios[number] = matcher.ratio()
    best = max([_CLOSE, *ratios.values()])
    return [(number, number) for number, ratio in ratios.items() if ratio == best]


def locate(
    target: ReviewTarget, path: str, line: int, quote: str, shown: Sequence[str] = ()
) -> Located | None:
    """The occurrence nearest to `line`. `shown` are the files that the model had in front of it."""
    quote, named = _GUTTER.sub("", quote), files_named(target, path)
    others = [
        other for other in shown if other not in named and len(strip_whitespace(quote)) >= _TELLING_QUOTE
    ]
    plain = _DECORATION.sub("", quote)
    for paths, text, find in (
        (named, quote, spans_of),
        (named, plain, _with_gaps),
        (others, plain, _with_gaps),
        (named, plain, _nearly),
    ):
        places = [p for name in paths for side in Side for p in places_of(target, name, text, side, find)]
        if places and (paths is named or len({place.path for place in places}) == 1):
            # A line that was only re-indented or moved is on both sides; the one that is still there matters.
            best = min(
                places,
                key=lambda p: (
                    p.path not in shown,
                    abs(p.line - line) + MOST_LINES * (p.side is Side.OLD),
                    p.side is Side.OLD,
                ),
            )
            twins = [p for p in places if p.but(line=0, end_line=0) == best.but(line=0, end_line=0)]
            return Located(best, twins.index(best), exact=find is spans_of, alike=find is _nearly)
    return None
