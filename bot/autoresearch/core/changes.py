"""A change: what differs between two trees, file by file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from autoresearch.core.values import Choice, digest


class Side(Choice):
    """Which version of a file a line number counts in, in GitHub's words."""

    OLD = "LEFT"
    NEW = "RIGHT"


class DiffLine(NamedTuple):
    mark: str
    old: int | None
    new: int | None
    text: str

    def number(self, side: Side) -> int | None:
        return self.new if side is Side.NEW else self.old


Hunk = tuple[DiffLine, ...]


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str
    kind: Literal["added", "modified", "removed", "renamed"]
    blob: str
    old_blob: str
    hunks: tuple[Hunk, ...] = ()
    skipped: str = ""
    """Why it needs no review."""
    excluded: bool = False
    """Whether it was skipped by the base branch's rules, and not for what the change put in it."""
    refused: str = ""
    """Why it needs a review and cannot have one."""

    @property
    def reviewable(self) -> bool:
        return not (self.skipped or self.refused)

    def lines(self, mark: str) -> Iterator[DiffLine]:
        return (line for hunk in self.hunks for line in hunk if line.mark == mark)

    @cached_property
    def patch_id(self) -> str:
        """Survives rebases and merges that leave the patch alone, as it holds no line numbers."""
        patch = [[line.mark + line.text for line in hunk] for hunk in self.hunks]
        return digest(self.path, self.old_path, self.kind, patch if self.reviewable else self.blob)

    def shown_part(self, side: Side, start: int, end: int) -> tuple[int, int] | None:
        """The first stretch of these lines that lies within one hunk, where GitHub takes a comment."""
        for hunk in self.hunks:
            numbers = [
                number
                for line in hunk
                if (number := line.number(side))
                and start <= number <= end
                and (side is Side.NEW or line.mark == "-")
            ]
            if numbers:
                return numbers[0], numbers[-1]
        return None


@dataclass(frozen=True)
class Change:
    base: str
    head: str
    files: tuple[FileChange, ...]
    title: str = ""
    description: str = ""
    scope: tuple[str, ...] = ()
    """Set when whole files are analysed in place of a diff. They then count as added."""

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    def patch_id(self, path: str) -> str:
        """Empty for a file that the change leaves alone."""
        return self.by_path[path].patch_id if path in self.by_path else ""
