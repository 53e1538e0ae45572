"""Groups a file's changed lines by the definition that they are in."""

from collections import defaultdict
from dataclasses import dataclass

from autoresearch.core.changes import DiffLine, FileChange, Side
from autoresearch.core.values import digest
from autoresearch.evidence.subject import Subject

_BETWEEN = "~"
_CONSTRUCTORS = ("__init__", "__new__", "__post_init__", "constructor", "initialize", "__construct")


@dataclass(frozen=True)
class Region:
    hash: str
    added: tuple[int, ...]


def _hash(lines: list[DiffLine]) -> str:
    return digest([line.mark + line.text for line in lines], length=8)


def regions_of(subject: Subject, file: FileChange) -> dict[str, Region]:
    """By qualified name. Lines outside any definition form paragraphs, named for their content."""
    new = subject.outline(file.path)
    old = subject.outline(file.path, Side.OLD) if any(file.lines("-")) else new
    named: dict[str, list[DiffLine]] = defaultdict(list)
    paragraphs: list[list[DiffLine]] = [[]]
    for line in (line for hunk in file.hunks for line in hunk):
        if line.mark == " " or not line.text.strip():
            paragraphs.append([])
        elif around := new.enclosing(line.new) if line.new else old.enclosing(line.old or 0):
            named[around.qualified].append(line)
        else:
            paragraphs[-1].append(line)
    for lines in filter(None, paragraphs):
        named[_BETWEEN + _hash(lines)] += lines
    return {
        name: Region(_hash(lines), tuple(line.new for line in lines if line.new))
        for name, lines in named.items()
    }


def name_in_use(region: str) -> str:
    """The word by which other code refers to a region: none for a paragraph, the class for a constructor."""
    *owners, name = region.split(".")
    if region.startswith(_BETWEEN):
        return ""
    return owners[-1] if owners and name in _CONSTRUCTORS else name
