"""Shows that a test reaches a line, by putting a statement before it that leaves a marker and then throws.

The marker shows that the line was reached. The throw shows when: on loading it stops the test from starting,
and a test that passes in spite of it would pass whatever that line did.
"""

import json
import re

from tree_sitter import Node

from autoresearch.ecosystems.registry import ECOSYSTEMS, ecosystem_of
from autoresearch.repo.symbols.languages import grammar_of, parse
from autoresearch.repo.symbols.nodes import ancestors

_NAMES = [language.name for language in ECOSYSTEMS if language.tripwire]
LANGUAGES = f"{', '.join(_NAMES[:-1])} and {_NAMES[-1]}"
_BLOCKS = ("block", "statement_block", "statement_list")
_CASE = re.compile(r"(?:switch|expression|type|default|communication)_(?:case|default)")
_FUNCTION = re.compile(
    r"(?:generator_)?function(?:_definition|_declaration|_expression|_item)?|method_(?:definition|declaration)"
    r"|arrow_function|func_literal|closure_expression"
)
_NOT_RUN = re.compile(r".*comment|case_clause|statement_list|(?:decorated|class)_definition|\w+_item")
# Starting one of these does not mean that all its lines run.
_CONDITIONAL = re.compile(
    r"lambda|closure|func|conditional|ternary|boolean|binary|comprehension|generator|assert|macro|class"
    r"|^(?:if|elif|else|for|while|do|match|switch|try|except|catch|case)_|_case$"
)


def can_be_judged(path: str) -> bool:
    language = ecosystem_of(path)
    return bool(language and language.tripwire)


def parse_file(path: str, data: bytes) -> Node:
    grammar = grammar_of(path)
    assert grammar
    return parse(grammar, data)


def _is_statement(node: Node) -> bool:
    parent = node.parent
    if not (parent and node.is_named) or _NOT_RUN.fullmatch(node.type) or _FUNCTION.fullmatch(node.type):
        return False
    in_case = _CASE.fullmatch(parent.type) and node.type.endswith(("_statement", "_declaration"))
    listed = parent.type in _BLOCKS or bool(in_case)
    return listed and any(_FUNCTION.fullmatch(outer.type) for outer in ancestors(node))


def _is_arrow_body(node: Node) -> bool:
    parent = node.parent
    is_body = parent and parent.type == "arrow_function" and parent.child_by_field_name("body") == node
    return bool(is_body) and node.type not in _BLOCKS


def _first_in(node: Node) -> Node | None:
    """The first statement of the body that this node heads, if it heads one."""
    for child in node.named_children:
        if _is_statement(child) or _is_arrow_body(child):
            return child
        if child.type in _BLOCKS:
            return _first_in(child)
    return None


def _target(root: Node, data: bytes, line: int) -> Node | None:
    """A node that starts only if the line runs."""
    lines = data.split(b"\n")
    text = lines[line - 1].rstrip() if 0 < line <= len(lines) else b""
    column = len(text) - len(text.lstrip(b" \t}"))
    leaf = root.descendant_for_point_range((line - 1, column), (line - 1, column + 1)) if text else None
    if leaf is None or column == len(text) or "comment" in leaf.type:
        return None
    for node in (leaf, *ancestors(leaf)):
        runnable = _is_statement(node) or _is_arrow_body(node)
        if runnable and node.start_point.row == line - 1:
            return node
        if (first := _first_in(node)) and first.start_byte >= leaf.start_byte:
            return first
        if _CONDITIONAL.search(node.type) or node.type in _BLOCKS:
            break
        if runnable:
            return node
    # As in `const half = (a) => a / 2`, where the function starts further along the line.
    arrow = text.find(b"=>")
    token = root.descendant_for_point_range((line - 1, arrow), (line - 1, arrow + 2)) if arrow > 0 else None
    heads = token.parent if token and token.type == "=>" else None
    return _first_in(heads) if heads and heads.type == "arrow_function" else None


def with_tripwire(path: str, data: bytes, line: int, marker: str) -> bytes | None:
    """The file with a tripwire at that line. None if it is not a line that runs within a function."""
    language = ecosystem_of(path)
    if not (language and language.tripwire and (node := _target(parse_file(path, data), data, line))):
        return None
    return language.tripwire(data, node, json.dumps(marker, ensure_ascii=False))
