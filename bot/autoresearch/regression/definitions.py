"""Reads the definitions of the tests in one file."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from autoresearch.repo.symbols.languages import grammar_of, parse
from autoresearch.repo.symbols.nodes import ancestors, start_with_attributes, text_of, walk

_FUNCTIONS = {"function_definition", "function_declaration", "function_item", "method_declaration", "method"}
CLASS_NODES = {"class_definition", "class_declaration", "class", "mod_item"}
_TEST_CALL = re.compile(rb"(?:\w+\.)?[xf]?(?:(test|it|specify)|describe|suite|context)\b")
_GOOGLE_TEST = re.compile(r"(?:TYPED_)?TEST(?:_[FP])?\( *+(?:DISABLED_)?(\w++),\s*+(?:DISABLED_)?(\w++) *+\)")
_SEPARATOR = re.compile(r"\s*::\s*|\s+[>\u203a]\s+|\s+")
_LAYOUT = re.compile(r"""[\s"',;]""")
ESCAPE = re.compile(r"\\(\W)")
# Names are cut to their last words, so that a very long one costs no more than an ordinary one.
_MOST_WORDS = 60


class TestDefinition(NamedTuple):
    name: str
    text: str
    """With its decorators, on one line."""
    body: tuple[str, ...]
    """Its statements, in a form that stays the same when it is renamed, moved or reformatted."""


@dataclass
class TestFile:
    by_name: dict[str, list[TestDefinition]] = field(default_factory=lambda: defaultdict(list))
    """Each is listed under its own name, and under that name with those of the groups around it."""
    definitions: list[TestDefinition] = field(default_factory=list)
    rest: str = ""
    """The text that is in none of them."""
    malformed: bool = False


def words_of(*names: str) -> list[str]:
    return _SEPARATOR.split(" ".join(names).strip())[-_MOST_WORDS:]


def _titled_in_ruby(node: Node) -> tuple[str, bool] | None:
    """An example with no title goes by its first line, as it does in our report."""
    kind = _TEST_CALL.fullmatch(text_of(node.child_by_field_name("method")).encode())
    if not (kind and node.child_by_field_name("block")):
        return None
    if not (arguments := node.child_by_field_name("arguments")) or not arguments.named_children:
        return text_of(node).partition("\n")[0].strip(), bool(kind[1])
    title = arguments.named_children[0]
    return ESCAPE.sub(r"\1", text_of(title)[1:-1]) if title.type == "string" else text_of(title), bool(
        kind[1]
    )


def _titled(node: Node) -> tuple[str, bool] | None:
    """For a call such as `it("adds", ...)`: its title, if that is spelt out, and whether it is no group."""
    if node.type == "call":
        return _titled_in_ruby(node)
    if node.type != "call_expression" or not (arguments := node.child_by_field_name("arguments")):
        return None
    called, given = node.child_by_field_name("function"), arguments.named_children
    kind = _TEST_CALL.match(called.text or b"") if called else None
    if not (kind and given and given[0].type in ("string", "template_string")):
        return None
    return ESCAPE.sub(r"\1", text_of(given[0])[1:-1]), bool(kind[1])


def _groups(node: Node) -> list[str]:
    names = []
    for outer in ancestors(node):
        if outer.type in CLASS_NODES:
            names.append(text_of(outer.child_by_field_name("name")))
        elif titled := _titled(outer):
            names.append(titled[0])
    return names[::-1]


def _names(node: Node, own: str) -> set[str]:
    """Those by which a runner may call it."""
    names = {own, " ".join([*_groups(node), own])}
    if node.type == "call" and text_of(node.child_by_field_name("method")) == "test":
        # Rails makes a method of `test "adds up"`.
        names.add("_".join(["test", *own.split()]))
    return {" ".join(words_of(name)) for name in names}


def _function_name(node: Node) -> str:
    macro = _GOOGLE_TEST.fullmatch(text_of(node.child_by_field_name("declarator")))
    return " ".join(macro.groups()) if macro else text_of(node.child_by_field_name("name"))


def _start(node: Node) -> int:
    """Where it starts, with its decorators or attributes."""
    if node.parent and node.parent.type == "decorated_definition":
        return node.parent.start_byte
    return start_with_attributes(node)


def _statements(body: Node | None) -> tuple[str, ...]:
    is_block = body is not None and re.search("block|body|compound", body.type)
    nodes = body.named_children if body and is_block else [body]
    # Go's grammar has a list within the block.
    nodes = [
        part
        for node in nodes
        if node
        for part in (node.named_children if node.type == "statement_list" else [node])
    ]
    return tuple(_LAYOUT.sub("", text_of(node)) for node in nodes if "comment" not in node.type)


def read_test_file(path: str, text: str) -> TestFile:
    """A language that we cannot parse has no definitions."""
    if not (grammar := grammar_of(path)):
        return TestFile(rest=text)
    data = text.encode(errors="replace")
    root, found, rest, reached = parse(grammar, data), TestFile(), [], 0
    for node in walk(root):
        if node.type in _FUNCTIONS:
            name, body = _function_name(node), node.child_by_field_name("body")
        elif (titled := _titled(node)) and titled[1]:
            given = [node.children[-1]] if node.type == "call" else node.children[-1].named_children
            name, body = (
                titled[0],
                next(filter(None, (a.child_by_field_name("body") for a in given)), given[-1]),
            )
        else:
            continue
        start = _start(node)
        definition = TestDefinition(
            name, " ".join(data[start : node.end_byte].decode().split()), _statements(body)
        )
        found.definitions.append(definition)
        for key in _names(node, name):
            found.by_name[key].append(definition)
        rest.append(data[reached:start])
        reached = max(reached, node.end_byte)
    found.rest, found.malformed = b"".join([*rest, data[reached:]]).decode(), root.has_error
    return found
