"""Packs files into batches: components together, the riskiest first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from autoresearch.evidence.excerpts import changed_lines, heading
from autoresearch.evidence.subject import Subject
from autoresearch.incremental.novelty import Work
from autoresearch.model.prompts import estimate_tokens


@dataclass(frozen=True)
class Piece:
    """A file's excerpt, or as much of it as fits in one batch."""

    path: str
    text: str
    tokens: int


@dataclass(frozen=True)
class Batch:
    pieces: tuple[Piece, ...]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(piece.path for piece in self.pieces))

    @property
    def code(self) -> str:
        return "\n\n".join(piece.text for piece in self.pieces)

    @property
    def tokens(self) -> int:
        return sum(piece.tokens for piece in self.pieces)


def _pieces(subject: Subject, work: Work, capacity: int) -> Iterator[Piece]:
    title = heading(work.file)
    if work.uses:
        title += f"\nIt uses {', '.join(sorted(work.uses)[:20])}, changed elsewhere since the last review."
    parts: list[list[str]] = [[]]
    room = 4 * capacity - len(title.encode()) - 40
    used = 0
    for line in changed_lines(subject, work.file, work.passed):
        size = len(line.encode()) + 1
        if parts[-1] and used + size > room:
            parts.append([])
            used = 0
        parts[-1].append(line)
        used += size
    for number, lines in enumerate(parts, 1):
        which = [f"Part {number} of {len(parts)}."] if len(parts) > 1 else []
        text = "\n".join([title, *which, *lines])
        yield Piece(work.file.path, text, estimate_tokens(text))


def pack(
    subject: Subject,
    work: Iterable[Work],
    capacity: int,
    component: Callable[[str], str],
    risk: Callable[[str], int],
) -> list[Batch]:
    """`capacity` is in tokens. A component is split only if it cannot fit in a batch of its own."""
    components: dict[str, list[Piece]] = defaultdict(list)
    for item in sorted(work, key=lambda item: (-risk(item.file.path), item.file.path)):
        components[component(item.file.path)] += _pieces(subject, item, capacity)
    batches: list[list[Piece]] = []
    room = 0
    for pieces in components.values():
        if room < sum(piece.tokens for piece in pieces) <= capacity:
            room = 0
        for piece in pieces:
            if piece.tokens > room:
                batches.append([])
                room = capacity
            batches[-1].append(piece)
            room -= piece.tokens
    return [Batch(tuple(pieces)) for pieces in batches]
