"""Syntax trees of the languages in which an experiment can be judged."""

from collections.abc import Iterator

from tree_sitter import Node, Parser

from autoresearch.ecosystems.registry import ECOSYSTEMS, ecosystem_of
from autoresearch.repo.symbols.languages import grammar_of, language_of

_NAMES = [language.name for language in ECOSYSTEMS if language.tripwire]
LANGUAGES = f"{', '.join(_NAMES[:-1])} and {_NAMES[-1]}"


def can_be_judged(path: str) -> bool:
    language = ecosystem_of(path)
    return bool(language and language.tripwire)


def parse(path: str, data: bytes) -> Node:
    grammar = grammar_of(path)
    assert grammar
    return Parser(language_of(grammar)).parse(data).root_node


def ancestors(node: Node) -> Iterator[Node]:
    """From the node itself outwards."""
    current: Node | None = node
    while current:
        yield current
        current = current.parent


def bare_code(path: str, source: str) -> str:
    """The source without its comments, and with every string emptied."""
    data, pieces, position = source.encode(), [], 0
    pending = [parse(path, source.encode())]
    while pending:
        node = pending.pop()
        if "comment" in node.type or (node.type.endswith(("string", "string_literal")) and node.is_named):
            pieces += [data[position : node.start_byte], b"" if "comment" in node.type else b'""']
            position = node.end_byte
        else:
            pending += reversed(node.children)
    return b"".join([*pieces, data[position:]]).decode(errors="replace")
