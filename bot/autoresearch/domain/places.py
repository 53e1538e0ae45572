"""Where in the code a finding is."""

import re

from autoresearch.values import Choice, Value


class Side(Choice):
    """Which version of a file a line number counts in, in GitHub's words."""

    OLD = "LEFT"
    NEW = "RIGHT"


def file_of(location: str) -> str:
    """The path in `path:line` or `path:first-last`."""
    return re.sub(r":\d+(?:-\d+)?$", "", location)


class Place(Value):
    """Where a finding is, and the code that stands there."""

    path: str
    line: int
    end_line: int
    side: Side = Side.NEW
    symbol: str = ""
    code: str
    commit: str = ""
    """Set if the code is only in this earlier commit of the change."""

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"

    def near(self, other: "Place", within: int) -> bool:
        return (
            (self.path, self.side, self.commit) == (other.path, other.side, other.commit)
            and self.line - within <= other.end_line
            and other.line - within <= self.end_line
        )
