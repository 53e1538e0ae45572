"""Parses a file, and finds the parse errors that could hide something from a rule."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ast_grep_py import SgNode, SgRoot

from autoresearch.repo.symbols.languages import without_long_comments
from autoresearch.review.scanners.syntax.catalogue import Rule
from autoresearch.review.scanners.syntax.languages import Language
from autoresearch.review.scanners.syntax.nodes import callee_of, find, lines, of_kinds, span

_ERROR = {"kind": "ERROR"}
_TYPED_CALL = re.compile(r"\w<[^()\n]{1,200}>\(")
# A definition, or a signature with types, is no call.
_CALL = re.compile(r"(?<![\w$.])(?<!function )(?<!def )([\w$.]++)(?=(?:<[^()\n]{1,200}>)?\((?!\w++\??: ))")
_PLACEHOLDER = re.compile(r"\{\{ ?[\w.| ]{1,200}+\}\}|<%=[^%\n]{1,200}+%>")
_DIRECTIVE = re.compile(r"\{%[^%\n]{1,300}+%\}|<%[^%\n]{1,300}+%>")
_REACH = 20  # in lines, as an error may have hidden where the function ends
_MATTERS_ALONE = ("command-injection", "sql-injection", "code-injection", "jwt-unverified")


def _damage(root: SgNode) -> int:
    return sum(len(span(error)) for error in find(root, _ERROR))


def _readings(text: str, grammar: str) -> Iterator[tuple[str, str]]:
    if grammar == "javascript":
        # TypeScript's grammar reads most of Flow's annotations.
        yield from ((text, "tsx"), (text, "typescript"))
    filled = _PLACEHOLDER.sub(lambda found: "x" * len(found[0]), text)
    filled = _DIRECTIVE.sub(lambda found: " " * len(found[0]), filled)
    if filled != text:
        yield filled, grammar


def parse(text: str, grammar: str) -> SgNode:
    text = without_long_comments(text.encode()).decode() if grammar == "python" else text
    # Without types, `query<User>(text)` is two comparisons, and no error.
    is_typed = grammar == "javascript" and _TYPED_CALL.search(text)
    best = SgRoot(text, "tsx" if is_typed else grammar).root()
    if not _damage(best):
        return best
    others = (SgRoot(*reading).root() for reading in ((text, grammar), *_readings(text, grammar)))
    return min(best, *others, key=_damage)


def _any_between(numbers: list[int], first: int, last: int) -> bool:
    at = bisect_left(numbers, first)
    return at < len(numbers) and numbers[at] <= last


def _without_prose(root: SgNode, text: str, language: Language) -> str:
    """Blanks comments and strings. One of several lines stays, as an error may have turned code into it."""
    pieces, at = [], 0
    for node in find(root, of_kinds(*language.prose)):
        where = span(node)
        if where.start >= at and (node.kind().endswith("comment") or len(lines(node)) == 1):
            pieces += [text[at : where.start], re.sub(".", " ", text[where.start : where.stop])]
            at = where.stop
    return "".join(pieces) + text[at:]


def garbled_lines(root: SgNode, text: str, language: Language, rules: Sequence[Rule]) -> Iterator[int]:
    """Where an error is in a call that a rule names, or stands between request data and such a call."""
    errors = find(root, _ERROR)
    if not errors:
        return
    source = re.compile(rf"(?<![\w.])(?:{language.sources})", re.VERBOSE)
    has_request = source.search(text)
    rules = [rule for rule in rules if rule.calls and (has_request or rule.rule in _MATTERS_ALONE)]
    spoiled = {line for error in errors for line in lines(error)}
    starts = sorted(span(error).start for error in errors)
    calls = {
        span(callee).stop: node
        for node in find(root, of_kinds(*language.calls))
        if (callee := callee_of(node))
    }
    named, lost = [], []
    offset = 0
    for number, line in enumerate(_without_prose(root, text, language).split("\n"), 1):
        for found in _CALL.finditer(line):
            owner, _, name = found[1].rpartition(".")
            if any(re.fullmatch(rule.calls, name) and re.fullmatch(rule.of, owner) for rule in rules):
                call = calls.get(offset + found.end())
                named.append(number)
                if _any_between(starts, span(call).start, span(call).stop - 1) if call else number in spoiled:
                    yield number
        if number in spoiled and source.search(line):
            lost.append(number)
        offset += len(line) + 1
    yield from (number for number in lost if _any_between(named, number, number + _REACH))
