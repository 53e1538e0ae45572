"""What the commands' calls to a model share: how a request and files are shown, and how it answers."""

from collections.abc import Iterable, Mapping

from pydantic import ConfigDict

from autoresearch.model.prompts import A, Prefix
from autoresearch.repo.diff import FileChange
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.tree import Tree
from autoresearch.review.context.excerpts import changed_lines, heading, number_line
from autoresearch.review.context.tools import repository_tools
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.templates import Templates
from autoresearch.values import Value

PROMPTS = Templates(__package__, "prompts")
_FILES_NAMED = 250
_TEXT_CHARACTERS = 12_000


class Described(Value):
    """Part of a model's answer. Its fields' docstrings are sent in the schema."""

    model_config = ConfigDict(use_attribute_docstrings=True)


def prefix_with_tools(system: str, context: str, answer: type[A], target: ReviewTarget) -> Prefix[A]:
    return Prefix(system, context, answer, repository_tools(target), f"{target.base.oid}..{target.head.oid}")


def clip_for_prompt(text: str) -> str:
    """Others' text, for a prompt."""
    return clip(text, _TEXT_CHARACTERS)


def sections(given: Mapping[str, str]) -> str:
    """Others' texts under our titles. Those that are empty are left out."""
    return PROMPTS.render(
        "sections.md.j2", given={title: clip_for_prompt(text) for title, text in given.items()}
    )


def file_names(files: Iterable[str]) -> str:
    """The tools cannot list files. If there are too many, the shallowest are named."""
    paths = sorted(files, key=lambda path: (path.count("/"), path))
    more = [f"(and {len(paths) - _FILES_NAMED} more)"] if len(paths) > _FILES_NAMED else []
    return "\n".join([*map(one_line, sorted(paths[:_FILES_NAMED])), *more])


def listing(tree: Tree, path: str, start: int = 1, end: int | None = None) -> str:
    """Empty if it is not a text file."""
    if (document := tree.document(path)) is None:
        return ""
    lines = (number_line(number, text) for number, text in enumerate(document.masked[start - 1 : end], start))
    return "\n".join([f"## {one_line(path)} ({len(document.masked)} lines in all)", *lines])


def file_diff(target: ReviewTarget, file: FileChange) -> str:
    return "\n".join([heading(file), *(changed_lines(target, file) if file.reviewable else ())])


def join_within(characters: int, pieces: Iterable[str]) -> str:
    """In order, each distinct piece that still fits."""
    chosen: dict[str, None] = {}
    for piece in pieces:
        if piece and piece not in chosen and len(piece) <= characters:
            chosen[piece] = None
            characters -= len(piece)
    return "\n\n".join(chosen)
