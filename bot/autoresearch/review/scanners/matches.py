"""What a code scanner finds in one version of a file, before the two versions are compared."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from autoresearch.domain.hits import Hit
from autoresearch.repo.tree import Document

_INTERPRETER = re.compile(r"#! ?\S{0,200}/(?:env +(?:-S +)?)?(python|node)[\d.]*+(?!\S)")
_SUFFIXES = {"python": ".py", "node": ".js"}


def could_be_script(path: str) -> bool:
    return "." not in path.rpartition("/")[2]


class Version(NamedTuple):
    path: str
    document: Document

    @property
    def typed_path(self) -> str:
        """For a script without a suffix, with that of the interpreter on its first line."""
        found = could_be_script(self.path) and _INTERPRETER.match(self.document.text)
        return self.path + _SUFFIXES[found[1]] if found else self.path


@dataclass(frozen=True)
class Match:
    hit: Hit
    code: str
    document: Document
    names: frozenset[str] = frozenset()
    """What else a suppression comment may call the rule."""
    related: frozenset[int] = frozenset()
    """Other lines that are part of the same problem, such as those that build a query."""
    harmless: bool = False
    """The call's input is known to be safe. That is no hit, and it overrules a scanner that cannot tell."""
    serves_requests: bool = False
    """Request data reaches the call, and no test case holds it."""

    @property
    def lines(self) -> frozenset[int]:
        return self.related.union(range(self.hit.line, self.hit.end_line + 1))


class FileMatches(NamedTuple):
    matches: list[Match]
    unread: list[tuple[str, str]]
    """Each file that the scanner could not read to its end, with a sentence on why."""
