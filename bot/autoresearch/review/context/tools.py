"""What a model may do: read git objects, with their secrets masked. No shell, no network, no work tree."""

import textwrap
from collections.abc import Callable, Iterable
from itertools import repeat
from typing import Any

from pydantic import BaseModel, Field

from autoresearch.domain.places import Side
from autoresearch.model.prompts import Tool, ToolError
from autoresearch.repo.git import GitError
from autoresearch.repo.history import line_messages
from autoresearch.repo.search import lines_with
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.excerpts import number_line
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip, one_line

_MOST_LINES = 250
_MOST_HITS = 40
_MOST_DEFINITIONS = 3
_MESSAGE_CHARACTERS = 1_200
_MOST_FILES_PARSED = 60


class ReadLines(BaseModel):
    path: str
    start: int
    end: int
    before_change: bool = Field(False, description="Read the file as it was before the change.")


class LineHistory(BaseModel):
    path: str
    line: int
    before_change: bool = Field(
        False, description="The number counts in the file as it was before the change."
    )


class Search(BaseModel):
    text: str


class FindSymbol(BaseModel):
    name: str


def _searchable(text: str) -> str:
    if not 2 <= len(text) <= 200 or "\n" in text or "\0" in text:
        raise ToolError("Give one line of 2 to 200 characters.")
    return text


def repository_tools(target: ReviewTarget) -> tuple[Tool, ...]:
    def read_lines(ask: ReadLines) -> str:
        document = target.document(ask.path.removeprefix("./"), Side.OLD if ask.before_change else Side.NEW)
        if document is None:
            raise ToolError("There is no text file at that path.")
        start = max(ask.start, 1)
        lines = document.masked[start - 1 : max(min(ask.end, start + _MOST_LINES - 1), start)]
        shown = [number_line(number, text) for number, text in enumerate(lines, start)]
        return "\n".join([*shown, f"(the file has {len(document.masked)} lines)"])

    def search(ask: Search) -> str:
        hits = lines_with(target.head, _searchable(ask.text), whole_word=False, limit=5 * _MOST_HITS)
        shown = [
            f"{one_line(path)}:{number_line(number, line)}"
            for path, number in hits
            if (document := target.document(path))
            # Matching again after masking stops a secret from being guessed letter by letter.
            for line in document.masked[number - 1 : number]
            if ask.text in line
        ]
        more = ["(there are more; search for something narrower)"] if len(shown) > _MOST_HITS else []
        return "\n".join(shown[:_MOST_HITS] + more) or "No line holds that text."

    def find_symbol(ask: FindSymbol) -> str:
        name = _searchable(ask.name.replace("::", ".").rpartition(".")[2])
        hits = lines_with(target.head, name, whole_word=True, limit=20_000)
        paths = list(dict.fromkeys(path for path, _ in hits if is_source(path)))[:_MOST_FILES_PARSED]
        found = [(path, d) for path in paths for d in target.outline(path).definitions if d.name == name]
        found.sort(key=lambda pair: not pair[1].qualified.endswith(ask.name))
        shown = [
            f"## {one_line(path)}\n{read_lines(ReadLines(path=path, start=d.start, end=d.end))}"
            for path, d in found[:_MOST_DEFINITIONS]
        ]
        shown += [f"Also at {one_line(path)}:{d.start}" for path, d in found[_MOST_DEFINITIONS:_MOST_HITS]]
        return "\n".join(shown) or "No definition was found. It may be in a dependency; or try search."

    def line_history(ask: LineHistory) -> str:
        path = ask.path.removeprefix("./")
        file, document = target.change.by_path.get(path), target.document(path, Side.OLD)
        line = file.old_line(ask.line) if file and not ask.before_change else ask.line
        if document is None and target.document(path) is None:
            raise ToolError("There is no text file at that path.")
        if line is None or document is None:
            return "The change adds that line, so it has no history. Ask about a line that it removes."
        if not 0 < line <= len(document.lines):
            raise ToolError("The file has no such line.")
        try:
            messages = line_messages(target.base.git, target.change.base, target.origin(path), line)
        except GitError:
            raise ToolError("The history cannot be read in this clone.") from None
        return "\n\n".join(
            textwrap.indent(clip(mask_secrets(text), _MESSAGE_CHARACTERS), "> ") for text in messages
        )

    return _tools((read_lines, search, find_symbol, line_history))


def trial_tools() -> tuple[Tool, ...]:
    """The same to a model, but they read nothing."""
    return _tools(repeat(lambda _: "This is a test, so there is nothing to read."))


def _tools(runs: Iterable[Callable[[Any], str]]) -> tuple[Tool, ...]:
    offered: tuple[tuple[str, str, type[BaseModel]], ...] = (
        ("read_lines", f"Read up to {_MOST_LINES} lines of a file, as it is now or was before.", ReadLines),
        ("search", "List the repository's lines that hold this exact text.", Search),
        ("find_symbol", "Show the definition of a function, type or constant.", FindSymbol),
        ("line_history", "Show the messages of the last commits that changed a line.", LineHistory),
    )
    return tuple(Tool(*tool, run) for tool, run in zip(offered, runs, strict=False))
