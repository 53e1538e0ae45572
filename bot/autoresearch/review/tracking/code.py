"""Compares code by what it does: layout and comments do not count."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from autoresearch.domain.places import Place, Side
from autoresearch.repo.search import lines_with
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.verify.quotes import places_of, spans_of
from autoresearch.settings.file import ACCEPTED_PATH
from autoresearch.values import digest

# Strings are matched too, so that a `#` or `//` within one starts no comment.
_TOKEN = re.compile(
    r"""(?P<string>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)|(?<!\S)(?:\#|//|--[ \t]|/\*|<!--).*"""
)
_IMPORT = re.compile(r"(?m)^(?:import|from|use|using|#include) [^;\n]*;?$")
_SHORTEST_SEARCH, _LONGEST_SEARCH, _MOST_MATCHES = 6, 200, 200
_MINIFIED_LINE = 500


def without_comments(code: str) -> str:
    return _TOKEN.sub(lambda token: token["string"] or "", code)


def bare(code: str) -> str:
    """What is all comment stays, as a finding can be about a comment."""
    return "".join(without_comments(code).split()) or "".join(code.split())


@lru_cache(maxsize=4)
def _uncommented(lines: tuple[str, ...]) -> list[str]:
    """Kept, as one long file can hold many accepted findings."""
    return [without_comments(line) for line in lines]


def _spans(quote: str, lines: Sequence[str]) -> list[tuple[int, int]]:
    uncommented = spans_of(without_comments(quote), _uncommented(tuple(lines)))
    return uncommented or spans_of(quote, lines)


def standing_places(target: ReviewTarget, path: str, code: str) -> list[Place]:
    """Where these very lines stand in the head's file."""
    wanted = bare(code)
    return [place for place in places_of(target, path, code, Side.NEW, _spans) if bare(place.code) == wanted]


def files_holding(target: ReviewTarget, code: str) -> list[str]:
    """The head's files that have its longest line, in the scope or out of it."""
    pieces = re.split(r"\n|\[REDACTED_\w+\]", without_comments(code))
    longest = max(map(str.strip, pieces), key=len)[:_LONGEST_SEARCH]
    if len(longest) < _SHORTEST_SEARCH or "\0" in longest:
        return []
    found = lines_with(target.head, longest, whole_word=False, limit=_MOST_MATCHES)
    return [path for path in dict.fromkeys(path for path, _ in found) if path != ACCEPTED_PATH]


def _context(target: ReviewTarget, path: str, symbol: str) -> str:
    document, definitions = target.document(path), target.outline(path).definitions
    spans = [range(d.start, d.end + 1) for d in definitions if d.qualified == symbol or not symbol]
    within = {number for span in spans for number in span}
    lines = enumerate(document.lines if document else (), 1)
    code = "\n".join(line for number, line in lines if (number in within) == bool(symbol))
    return without_comments(code if symbol else _IMPORT.sub("", code))


def _hash(code: str) -> str:
    return digest("".join(code.split()), length=8)


def context_of(target: ReviewTarget, path: str, symbol: str) -> str:
    """A hash of that definition, or with no symbol of all that stands outside definitions, less imports."""
    return _hash(_context(target, path, symbol))


def has_context(target: ReviewTarget, place: Place, context: str, old_symbol: str) -> bool:
    """Whether the definition around the place has that hash, if it is given its old name back."""
    code = _context(target, place.path, place.symbol)
    name, old_name = (symbol.rpartition(".")[2] for symbol in (place.symbol, old_symbol))
    uses = re.finditer(re.escape(name), code) if name and name != old_name else ()
    renamed = (code[: use.start()] + old_name + code[use.end() :] for use in islice(uses, _MOST_MATCHES))
    return _hash(code) == context or context in map(_hash, renamed)


def is_minified(code: str) -> bool:
    return any(len(line) > _MINIFIED_LINE for line in code.split("\n"))


def minified_hash(target: ReviewTarget, path: str) -> str:
    """Of all such lines in the file, since a finding quotes only the start of one."""
    document = target.document(path)
    return digest(
        [line.strip() for line in (document.lines if document else ()) if is_minified(line)], length=8
    )
