"""Finds what a Markdown page refers to: links, paths and symbols."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from autoresearch.repo.symbols.languages import is_source

LONGEST_PARAGRAPH = 20_000
_IGNORE = re.compile(r"<!--\s*learn:\s*ignore\s*-->")
_IN_HTML = re.compile(r"""\s(href|src|id|name)\s*=\s*["']([^"']*)["']""", re.IGNORECASE)
_OWN_ID = re.compile(r"\{\s*#([\w-]+)\s*\}$")
_PATH = re.compile(r"(?P<path>[\w.][\w./-]*(?:\.[A-Za-z]\w*|/))(?:::?(?P<within>[\w.:-]+)(?:\(\))?)?")
_SYMBOL = re.compile(r"(?P<name>[A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(?P<call>\(.*\))?")
_LIKE_CODE = re.compile(r"[_.:#]|[a-z][A-Z]")
_ADDRESS = re.compile(r"https?://[^\s<>]*[^\s<>.,;:!?)\]'\"]")


def _set_aside_long_paragraphs(state: StateCore) -> None:
    """markdown-it is quadratic in a paragraph's length."""
    for token in state.tokens:
        if token.type == "inline" and len(token.content) > LONGEST_PARAGRAPH:
            token.type = "overlong"


_PARSER = MarkdownIt("commonmark").enable("table")
_PARSER.core.ruler.before("inline", "overlong", _set_aside_long_paragraphs)


class ReferenceKind(StrEnum):
    LINK = auto()
    PATH = auto()
    CALL = auto()
    NAME = auto()
    """Code that is not written as a call, and so may be anything: a setting, a host, another program."""
    HTML = auto()
    OVERLONG = auto()


@dataclass(frozen=True)
class PageReference:
    line: int
    kind: ReferenceKind
    target: str
    within: str = ""
    """The line or symbol after a path's colon."""

    @property
    def shown(self) -> str:
        return f"{self.target}:{self.within}" if self.within else self.target


def _in_code(line: int, text: str) -> Iterator[PageReference]:
    path = _PATH.fullmatch(text)
    if path and ("/" in path["path"] or is_source(path["path"])):
        yield PageReference(line, ReferenceKind.PATH, path["path"], path["within"] or "")
    elif (symbol := _SYMBOL.fullmatch(text)) and (symbol["call"] or _LIKE_CODE.search(text)):
        kind = ReferenceKind.CALL if symbol["call"] else ReferenceKind.NAME
        yield PageReference(line, kind, symbol["name"])


def _in_token(line: int, token: Token) -> Iterator[PageReference]:
    link = partial(PageReference, line, ReferenceKind.LINK)
    if token.type in ("link_open", "image"):
        yield link(unquote(str(token.attrs.get("href", token.attrs.get("src")))))
    elif token.type == "code_inline":
        yield from _in_code(line, token.content.strip())
    elif token.type == "text":
        yield from map(link, _ADDRESS.findall(token.content))
    elif token.type == "overlong":
        yield PageReference(line, ReferenceKind.OVERLONG, token.content[:60].partition("\n")[0])
    elif token.type.startswith("html_"):
        yield PageReference(line, ReferenceKind.HTML, token.content.strip()[:60])
        if not token.content.lstrip().startswith("<!--"):
            pairs = _IN_HTML.findall(token.content)
            yield from (link(unquote(value)) for key, value in pairs if key.lower() in ("href", "src"))


def references(text: str) -> list[PageReference]:
    """Fenced code is left out: examples are full of names that exist nowhere."""
    found: list[PageReference] = []
    ignored = {number for number, line in enumerate(text.split("\n"), 1) if _IGNORE.search(line)}
    for block in _PARSER.parse(text):
        line = block.map[0] + 1 if block.map else 1
        for token in block.children or [block]:
            found += [
                one for one in _in_token(line, token) if one.kind is ReferenceKind.HTML or line not in ignored
            ]
            line += token.type in ("softbreak", "hardbreak")
    return list(dict.fromkeys(found))


def _headings(text: str) -> Iterator[str]:
    tokens = _PARSER.parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            parts = tokens[index + 1].children or ()
            yield "".join(part.content for part in parts if part.type in ("text", "code_inline"))


def title_of(text: str) -> str:
    return next(_headings(text), "")


def anchors(text: str) -> set[str]:
    """As GitHub names them, in lower case."""
    found = {"", "top", "readme"}
    found |= {value.lower() for key, value in _IN_HTML.findall(text) if key.lower() in ("id", "name")}
    seen: Counter[str] = Counter()
    for heading in _headings(text):
        slug = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        found |= {f"{slug}-{seen[slug]}" if seen[slug] else slug, *_OWN_ID.findall(heading.lower())}
        seen[slug] += 1
    return found
