"""Packs files into batches: components together, the riskiest first."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from autoresearch.model.prompts import estimate_tokens
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.excerpts import changed_lines, heading
from autoresearch.review.scope.files import FileScope


@dataclass(frozen=True)
class Piece:
    """A file's excerpt, or as much of it as fits in one batch."""

    path: str
    text: str
    tokens: int
    span: tuple[int, int]
    """Which lines of the excerpt it holds, as a slice."""
    whole: bool = False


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


def _title(work: FileScope) -> str:
    names = ", ".join(sorted(work.uses)[:20])
    return heading(work.file) + (names and f"\nIt uses {names}, changed elsewhere since the last review.")


def _pieces(target: ReviewTarget, work: FileScope, capacity: int) -> Iterator[Piece]:
    title = _title(work)
    parts: list[list[str]] = [[]]
    room = 4 * capacity - len(title.encode()) - 40
    used = 0
    for line in islice(changed_lines(target, work.file, work.passed), work.done, None):
        size = len(line.encode()) + 1
        if parts[-1] and used + size > room:
            parts.append([])
            used = 0
        parts[-1].append(line)
        used += size
    start = work.done
    for lines in parts:
        which = ["This is only part of the file's change."] if len(parts) > 1 or work.done else []
        text = "\n".join([title, *which, *lines])
        yield Piece(work.file.path, text, estimate_tokens(text), (start, start + len(lines)), not which)
        start += len(lines)


def pack(
    target: ReviewTarget,
    work: Iterable[FileScope],
    capacity: int,
    component: Callable[[str], str],
    risk: Callable[[str], int],
) -> list[Batch]:
    """`capacity` is in tokens. A component is split only if it cannot fit in a batch of its own."""
    components: dict[str, list[Piece]] = defaultdict(list)
    for item in sorted(work, key=lambda item: (-risk(item.file.path), item.file.path)):
        components[component(item.file.path)] += _pieces(target, item, capacity)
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


def widen_batch(
    target: ReviewTarget, batch: Batch, work: Mapping[str, FileScope], lines: Mapping[str, Collection[int]]
) -> str:
    """The batch's code, with these further lines of its files. A part of a file's change stays as it is."""

    def text(piece: Piece) -> str:
        if not (piece.whole and lines.get(piece.path)):
            return piece.text
        own = work[piece.path]
        return "\n".join([_title(own), *changed_lines(target, own.file, own.passed, lines[piece.path])])

    return "\n\n".join(map(text, batch.pieces))


def excerpt_start(target: ReviewTarget, file: FileChange, tokens: int) -> str:
    """As much of one file's change as fits."""
    return next(_pieces(target, FileScope(file, frozenset(), frozenset(), frozenset(), None), tokens)).text


def lines_done(work: Iterable[FileScope], finished: Iterable[Batch]) -> dict[str, int]:
    """How far into each file's excerpt these batches got without a gap."""
    done = {item.file.path: item.done for item in work}
    for piece in (piece for batch in finished for piece in batch.pieces):
        if piece.span[0] == done[piece.path]:
            done[piece.path] = piece.span[1]
    return done
