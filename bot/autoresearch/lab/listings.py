"""Shows a tree's files to a model that is about to edit them."""

from collections.abc import Callable, Iterable

from autoresearch.core.plaintext import one_line
from autoresearch.evidence.excerpts import numbered
from autoresearch.repo.tree import Tree

_FILES_NAMED = 250


def file_names(tree: Tree, wanted: Callable[[str], bool] = lambda path: True) -> str:
    """The tools cannot list files. If there are too many, the shallowest are named."""
    paths = sorted(filter(wanted, tree.blobs), key=lambda path: (path.count("/"), path))
    more = [f"(and {len(paths) - _FILES_NAMED} more)"] if len(paths) > _FILES_NAMED else []
    return "\n".join([*map(one_line, sorted(paths[:_FILES_NAMED])), *more])


def listing(tree: Tree, path: str, start: int = 1, end: int | None = None) -> str:
    """Empty if it is not a text file."""
    if (document := tree.document(path)) is None:
        return ""
    lines = (numbered(number, text) for number, text in enumerate(document.masked[start - 1 : end], start))
    return "\n".join([f"## {one_line(path)} ({len(document.masked)} lines in all)", *lines])


def within(characters: int, pieces: Iterable[str]) -> str:
    """In order, each distinct piece that still fits."""
    chosen: dict[str, None] = {}
    for piece in pieces:
        if piece and piece not in chosen and len(piece) <= characters:
            chosen[piece] = None
            characters -= len(piece)
    return "\n\n".join(chosen)
