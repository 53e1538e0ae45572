"""Puts an untrusted document into GitHub's Markdown, keeping its form and nothing that acts.

Lists, emphasis, quotations, tables, headings and code survive. Links, images, HTML, mentions and
references become text. The document is parsed and written afresh, so what our parser did not
understand reaches GitHub's escaped.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from autoresearch.text.markdown import LONGEST_MARKDOWN, fenced, spans
from autoresearch.text.plaintext import printable

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "autolink"])
# GitHub acts on some fences, such as `suggestion` and `mermaid`, so only these keep their language.
_HIGHLIGHTED = re.compile(
    r"bash|c|c\+\+|console|cpp|csharp|css|diff|dockerfile|go|graphql|hcl|html|http|ini|java|javascript|js|json"
    r"|jsx|kotlin|php|protobuf|py|python|ruby|rust|scala|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|ya?ml"
)
_MARKS = {"em_open": "*", "em_close": "*", "strong_open": "**", "strong_close": "**"}
_BREAKS = ("softbreak", "hardbreak")
_BLOCK_START = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[-+=:]))")
_ALIGNMENTS = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}
# The document's headings go below those of the page that holds it.
_TOP_HEADING, _LOWEST_HEADING = 3, 6


def _text(content: str, kind: str = "text") -> Token:
    return Token(kind, "", 0, content=content)


def _unlinked(tokens: Sequence[Token]) -> list[Token]:
    """A link or an image becomes its words, and then its address as code."""
    flat: list[Token] = []
    address, start = "", 0
    for token in tokens:
        if token.type == "link_open":
            address, start = str(token.attrs["href"]), len(flat)
        elif token.type == "link_close":
            if address and address != "".join(part.content for part in flat[start:]):
                flat += [_text(" ("), _text(address, "code_inline"), _text(")")]
        elif token.type == "image":
            flat += [_text(f"{token.content} ("), _text(str(token.attrs["src"]), "code_inline"), _text(")")]
        else:
            flat.append(token)
    return flat


def _line(tokens: Sequence[Token], cell: bool) -> str:
    written = ""
    for is_mark, run in groupby(tokens, lambda token: token.type in _MARKS):
        if is_mark:
            written += "".join(_MARKS[token.type] for token in run)
        else:
            # An entity can stand for a line break, or for a character that reorders the line.
            plain = [_text(re.sub(r"\s+", " ", printable(token.content)), token.type) for token in run]
            written += spans(plain, cell)
    return _BLOCK_START.sub(r"\g<0>\\", written.strip())


def _lines(node: SyntaxTreeNode, cell: bool = False) -> list[str]:
    token = node.children[0].token
    tokens = _unlinked(token.children or [] if token else [])
    runs = groupby(tokens, lambda token: token.type in _BREAKS)
    return [line for is_break, run in runs if not is_break and (line := _line(list(run), cell))]


def _table(node: SyntaxTreeNode) -> str:
    rows = [row for part in node.children for row in part.children]
    cells = [[" ".join(_lines(cell, cell=True)) for cell in row.children] for row in rows]
    rule = [_ALIGNMENTS.get(str(cell.attrs.get("style")), "---") for cell in rows[0].children]
    return "\n".join(f"| {' | '.join(row)} |" for row in [cells[0], rule, *cells[1:]])


def _prefixed(text: str, first: str, others: str) -> str:
    lines = text.split("\n")
    return "\n".join([first + lines[0], *(others + line if line else others.rstrip() for line in lines[1:])])


def _list(node: SyntaxTreeNode, shift: int) -> str:
    tight = all(part.hidden for item in node.children for part in item.children if part.type == "paragraph")
    items = []
    for item in node.children:
        marker = f"{item.info}. " if node.type == "ordered_list" else "- "
        items.append(_prefixed(_blocks(item, shift), marker, " " * len(marker)))
    return ("\n" if tight else "\n\n").join(items)


def _block(node: SyntaxTreeNode, shift: int) -> str:
    match node.type:
        case "paragraph":
            return "\n".join(_lines(node))
        case "heading":
            return f"{'#' * min(int(node.tag[1]) + shift, _LOWEST_HEADING)} {' '.join(_lines(node))}"
        case "fence" | "code_block":
            language = node.info.strip().lower()
            return fenced(
                node.content.removesuffix("\n"), language if _HIGHLIGHTED.fullmatch(language) else ""
            )
        case "blockquote":
            return _prefixed(_blocks(node, shift), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return _list(node, shift)
        case "table":
            return _table(node)
    return "***"


def _blocks(parent: SyntaxTreeNode, shift: int) -> str:
    written, after_tight = "", False
    for node in parent.children:
        if text := _block(node, shift):
            # Only such a list can start directly below a paragraph. A blank line would loosen the outer one.
            close = after_tight and re.match(r"(?:-|1\.) \S", text)
            written += ("\n" if close else "\n\n") + text if written else text
            after_tight = node.type == "paragraph" and node.hidden
    return written


def safe_markdown(text: str) -> str:
    """Put it at the start of a line, between blank ones."""
    if len(text) > LONGEST_MARKDOWN:
        return fenced(text)
    tokens = _PARSER.parse(printable(text))
    top = min((int(token.tag[1]) for token in tokens if token.type == "heading_open"), default=_TOP_HEADING)
    return _blocks(SyntaxTreeNode(tokens), max(_TOP_HEADING - top, 0))
