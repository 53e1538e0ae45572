"""Turns the matches in two versions of a file into the hits that the change introduced."""

import re
from collections import defaultdict
from dataclasses import replace

from autoresearch.domain.hits import Hit
from autoresearch.repo.diff import FileChange
from autoresearch.review.scanners import ruff
from autoresearch.review.scanners.matches import Match
from autoresearch.review.scanners.suppressions import suppressing_lines

# What a formatter may change.
_LAYOUT = re.compile(r"""[\s"',;]+""")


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


def _take(earlier: list[Match], match: Match) -> bool:
    """Uses up one of the base's matches, unless the change has made the problem worse."""
    for index, old in enumerate(earlier):
        if old.hit.severity.reaches(match.hit.severity):
            del earlier[index]
            return True
    return False


def _key(match: Match) -> tuple[str, str]:
    return match.hit.rule, _LAYOUT.sub("", match.code)


def new_hits(file: FileChange, now: list[Match], before: list[Match]) -> list[Hit]:
    added = {line.new for line in file.lines("+")}
    shown, accepted = defaultdict(list), defaultdict(list)
    for match in before:
        if _comments(match):
            accepted[match.hit.rule].append(match)
        else:
            shown[_key(match)].append(match)
    hits = []
    # Among repeats, those on untouched lines are the old ones.
    for match in sorted(now, key=lambda match: not added.isdisjoint(match.lines)):
        comments = _comments(match)
        # An old comment stays old when the line that it is on is edited or moved.
        if comments and (_take(accepted[match.hit.rule], match) or not added.issuperset(comments)):
            continue
        if not _take(shown[_key(match)], match):
            hits.append(replace(match.hit, suppressed=bool(comments)))
    return sorted(hits, key=lambda hit: hit.line)
