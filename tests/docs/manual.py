"""Finds the examples in the manual's own Markdown."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in (
        ROOT / "README.md",
        ROOT / "CONTRIBUTING.md",
        ROOT / "CHANGELOG.md",
        *sorted(ROOT.glob("docs/**/*.md")),
    )
}
_TOKENS = {page: MarkdownIt().enable("table").parse(text) for page, text in PAGES.items()}
BLOCKS = [
    (page, token.info, token.content)
    for page, tokens in _TOKENS.items()
    for token in tokens
    if token.type in ("fence", "code_block")
]
SPANS = [
    (page, child.content)
    for page, tokens in _TOKENS.items()
    for token in tokens
    for child in token.children or ()
    if child.type == "code_inline"
]


@dataclass(frozen=True)
class Command:
    page: str
    line: str
    shown: tuple[str, ...] = ()
    """The output that the page gives for it."""

    @property
    def words(self):
        return shlex.split(self.line, comments=True)

    def __str__(self):
        return f"{Path(self.page).stem}: {' '.join(self.words)[:70]}"


def _commands():
    for page, language, text in BLOCKS:
        if language == "sh":
            # A here-document stays with its command.
            for line in re.findall(r"(?m)^.*<<EOF\n[\s\S]*?^EOF|^[^#\n].*", text.replace("\\\n", "")):
                yield Command(page, line)
        elif language == "console":
            for part in re.split(r"(?m)^\$ ", text)[1:]:
                line, *shown = part.splitlines()
                yield Command(page, line, tuple(filter(None, shown)))


COMMANDS = list(_commands())


def table(page, heading):
    """The cells of each row under the header whose first cell is `heading`."""
    rows = re.search(rf"(?m)^\| {re.escape(heading)} \|.*\n.*\n((?:\|.*\n)+)", PAGES[page])[1]
    return [row.strip("| ").split(" | ") for row in rows.splitlines()]


def gist(text):
    """Without what differs between runs: spacing, wrapping and commits' hashes."""
    return re.sub(r"\b[0-9a-f]{7,40}\b|\s", "", text)


def unseen(command, output):
    """The lines that the page shows and the command did not print."""
    return [line for line in command.shown if gist(line) not in gist(output)]
