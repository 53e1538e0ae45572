"""Groups a file's changed lines by the definition that they are in."""

from collections import defaultdict
from dataclasses import dataclass

from autoresearch.domain.places import Side
from autoresearch.repo.diff import DiffLine, FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.values import digest

_BETWEEN = "~"
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "initialize", "__construct")


@dataclass(frozen=True)
class Region:
    hash: str
    added: tuple[int, ...]


Edits = list[tuple[str, DiffLine]]
"""Changed lines, each with the text before it, so that moving one counts as a change."""


def _hash(edits: Edits) -> str:
    return digest([(before, line.mark, line.text) for before, line in edits], length=8)


def regions_of(target: ReviewTarget, file: FileChange) -> dict[str, Region]:
    """By qualified name. Lines outside any definition form paragraphs, named for their content."""
    new = target.outline(file.path).by_line()
    old = target.outline(file.path, Side.OLD).by_line() if any(file.lines("-")) else new
    named: dict[str, Edits] = defaultdict(list)
    paragraphs: list[Edits] = [[]]
    before = ""
    for line in (line for hunk in file.hunks for line in hunk):
        if line.mark == " " or not line.text.strip():
            paragraphs.append([])
        elif around := new.get(line.new) if line.new else old.get(line.old or 0):
            named[around.qualified].append(("" if line.new == around.start else before, line))
        else:
            paragraphs[-1].append((before, line))
        before = line.text
    for edits in filter(None, paragraphs):
        named[_BETWEEN + _hash(edits)] += edits
    return {
        name: Region(_hash(edits), tuple(line.new for _, line in edits if line.new))
        for name, edits in named.items()
    }


def name_in_use(region: str) -> str:
    """The word by which other code refers to a region: none for a paragraph, the class for a constructor."""
    *owners, name = region.split(".")
    if region.startswith(_BETWEEN):
        return ""
    return owners[-1] if owners and name in _CONSTRUCTORS else name
