"""A change: what differs between two trees, file by file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from autoresearch.domain.places import Place, Side
from autoresearch.values import digest

TOO_MANY_FILES = "The change touches over"


class DiffLine(NamedTuple):
    mark: str
    old: int | None
    new: int | None
    text: str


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
    ignored: bool = False
    """Whether the base's settings leave it out. Nothing else keeps a file from the scanners."""
    refused: str = ""
    """Why it needs a review and cannot have one."""
    scannable: bool = True
    """False if it is refused for a reason that stops the scanners too."""
    encoding: Literal["utf-8", "utf-16", "other"] = "utf-8"
    """Its hunks are of its decoded text."""
    replaced_by: str = ""
    """For a removed file: what now has its path, such as a symbolic link."""

    @property
    def reviewable(self) -> bool:
        return not (self.skipped or self.refused)

    def lines(self, mark: str) -> Iterator[DiffLine]:
        return (line for hunk in self.hunks for line in hunk if line.mark == mark)

    def old_line(self, number: int) -> int | None:
        """Where a line stood before the change. None if it is added."""
        shift = 0
        for line in (line for hunk in self.hunks for line in hunk):
            if line.new == number:
                return line.old
            if line.new and line.old and line.new < number:
                shift = line.old - line.new
        return number + shift

    @cached_property
    def patch_id(self) -> str:
        """Survives rebases and merges that leave the patch alone, as it holds no line numbers."""
        patch = [[line.mark + line.text for line in hunk] for hunk in self.hunks]
        return digest(self.path, self.old_path, self.kind, patch if self.reviewable else self.blob)


@dataclass(frozen=True)
class Change:
    base: str
    head: str
    files: tuple[FileChange, ...]
    title: str = ""
    description: str = ""
    scope: tuple[str, ...] = ()
    """Set when whole files are analysed in place of a diff. They then count as added."""

    @property
    def is_diff(self) -> bool:
        """Whether there is a base to compare with: it is neither empty nor whole files."""
        return bool(self.files) and not self.scope

    @property
    def is_too_large(self) -> bool:
        """Then its one file stands for all, and says so."""
        return any(file.refused.startswith(TOO_MANY_FILES) for file in self.files[:1])

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    @cached_property
    def identity(self) -> str:
        """Of all its patches. Like theirs, it survives a rebase."""
        return digest(sorted(file.patch_id for file in self.files))

    def patch_id(self, path: str) -> str:
        """Empty for a file that the change leaves alone."""
        return self.by_path[path].patch_id if path in self.by_path else ""

    def anchor(self, place: Place) -> tuple[int, int] | None:
        """The first stretch of the place that lies within one hunk, where GitHub takes a comment."""
        file = self.by_path.get(place.path)
        # A file that we treat as new or as text, and GitHub does not, has other hunks there.
        if (
            file is None
            or place.commit
            or (file.kind != "added" and not file.old_blob)
            or file.encoding == "utf-16"
        ):
            return None
        for hunk in file.hunks:
            shown = (
                line.new if place.side is Side.NEW else line.old if line.mark == "-" else None
                for line in hunk
            )
            if numbers := [number for number in shown if number and place.line <= number <= place.end_line]:
                return numbers[0], numbers[-1]
        return None

    def adds(self, place: Place) -> bool:
        """Whether every line of the place is an added one."""
        file = self.by_path.get(place.path)
        added = {line.new for line in file.lines("+")} if file and place.side is Side.NEW else set()
        return added.issuperset(range(place.line, place.end_line + 1))
