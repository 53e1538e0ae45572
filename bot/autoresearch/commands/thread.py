"""The text form of an issue's comments, from which a command can tell who said what."""

import re
from dataclasses import dataclass

_OURS = " (as autoresearch)"
_HEADING = re.compile(rf"^(\S+)({re.escape(_OURS)})? wrote:$", re.MULTILINE)


@dataclass(frozen=True)
class Post:
    author: str
    text: str
    ours: bool = False

    def __str__(self) -> str:
        return f"{self.author}{_OURS * self.ours} wrote:\n{unsigned(self.text)}"


def unsigned(text: str) -> str:
    """The text with no line that would pass for the start of someone else's comment."""
    return _HEADING.sub(r"> \g<0>", text)


def posts(thread: str) -> list[Post]:
    """The comments, without the issue's own text."""
    parts = _HEADING.split(thread)[1:]
    return [Post(parts[at], parts[at + 2].strip(), bool(parts[at + 1])) for at in range(0, len(parts), 3)]
