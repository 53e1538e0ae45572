"""Turns the matches in two versions of the changed files into the hits that the change introduced."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from autoresearch.domain.hits import Hit
from autoresearch.repo.diff import FileChange
from autoresearch.review.scanners import ruff
from autoresearch.review.scanners.matches import Match
from autoresearch.review.scanners.suppressions import suppressing_lines
from autoresearch.settings.severity import Severity

# What a formatter may change.
_LAYOUT = re.compile(r"""[\s"',;]+""")
# A string, a comment, or a name that is neither called nor a member.
_TOKEN = re.compile(
    r"""(?P<text>"[^"\n]*+"|'[^'\n]*+'|`[^`\n]*+`)|(?:\#|//\ ).*"""
    r"""|(?<![\w.$])(?P<name>[A-Za-z_$][\w$]*+)(?![("'])"""
)
_FIELD = re.compile(r"\{\w++\}")
_LONGEST_LINE = 1_000


def merge_matches(matches: list[Match]) -> list[Match]:
    """One match for each problem in a file. Ours see where the input comes from, so they replace ruff's."""
    kept = [match for match in matches if match.hit.source != ruff.SOURCE]
    covering = defaultdict(list)
    for index, match in enumerate(kept):
        for line in match.lines:
            covering[match.hit.cwe, line].append(index)
    for match in (match for match in matches if match.hit.source == ruff.SOURCE):
        ours = covering[match.hit.cwe, match.hit.line]
        if not ours:
            kept.append(match)
        for index in ours:
            kept[index] = replace(kept[index], names=kept[index].names | match.names)
    return sorted((match for match in kept if not match.harmless), key=lambda match: match.hit.line)


def _comments(match: Match) -> list[int]:
    return suppressing_lines(match.document, match.lines, match.names | {match.hit.rule})


class _Pool:
    """The base's matches that no match of the change has been taken for yet."""

    def __init__(self, matches: Iterable[Match], key: Callable[[Match], object]) -> None:
        self._key = key
        self._matches: dict[object, dict[Severity, list[Match]]] = defaultdict(lambda: defaultdict(list))
        for match in matches:
            self._matches[key(match)][match.hit.severity].append(match)

    def take(self, match: Match) -> bool:
        """Uses one up, unless the change has made the problem worse."""
        alike = self._matches.get(self._key(match), {})
        grave_enough = (s for s in reversed(Severity) if alike.get(s) and s.reaches(match.hit.severity))
        return bool((severity := next(grave_enough, None)) and alike[severity].pop())

    @property
    def left(self) -> list[Match]:
        return [match for alike in self._matches.values() for some in alike.values() for match in some]


def _key(match: Match) -> tuple[str, str]:
    return match.hit.rule, _LAYOUT.sub("", match.code)


def _shape(match: Match) -> object:
    """Its statements without the names of their variables, and whether a comment accepts it."""

    def blank(token: re.Match[str]) -> str:
        return "_" if token["name"] else _FIELD.sub("{}", token["text"] or "")

    lines = match.document.lines
    statements = (lines[number - 1] for number in sorted(match.lines) if number <= len(lines))
    # A line of a minified file holds much else.
    code = "\n".join(line if len(line) < _LONGEST_LINE else match.code for line in statements)
    return match.hit.rule, _LAYOUT.sub("", _TOKEN.sub(blank, code)), bool(_comments(match))


def _new_in_file(file: FileChange, now: list[Match], before: list[Match]) -> tuple[list[Match], list[Match]]:
    """Its matches that the same file did not have, and those that it no longer has."""
    added = {line.new for line in file.lines("+")}
    shown = _Pool((match for match in before if not _comments(match)), _key)
    accepted = _Pool(filter(_comments, before), lambda match: match.hit.rule)
    new = []
    # Among repeats, those on untouched lines are the old ones.
    for match in sorted(now, key=lambda match: not added.isdisjoint(match.lines)):
        comments = _comments(match)
        # An old comment stays old when the line that it is on is edited or moved.
        if not ((comments and (accepted.take(match) or not added.issuperset(comments))) or shown.take(match)):
            new.append(match)
    return new, shown.left + accepted.left


def new_hits(
    files: Iterable[FileChange], now: Mapping[str, list[Match]], before: Mapping[str, list[Match]]
) -> list[Hit]:
    """The matches are by path. One that left a file and turns up in any other is as old as it was."""
    new, gone = [], []
    for file in files:
        own, lost = _new_in_file(file, now.get(file.path, []), before.get(file.old_path, []))
        new += sorted(own, key=lambda match: match.hit.line)
        gone += lost
    moved = _Pool(gone if new else (), _shape)
    return [replace(m.hit, suppressed=bool(_comments(m))) for m in new if not (gone and moved.take(m))]
