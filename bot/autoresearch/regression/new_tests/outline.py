"""A test file as statements, each with the names that it gives and those that it uses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from autoresearch.ecosystems.results import MAX_DEPTH
from autoresearch.regression.definitions import CLASS_NODES
from autoresearch.repo.symbols.nodes import start_with_attributes, text_of, walk

_IMPORTS = {"import_statement", "import_from_statement", "import_declaration", "use_declaration"}
_LOCALS = {"variable_declarator", "assignment", "short_var_declaration", "let_declaration"}
_WRAPPER = re.compile(r"decorated_definition|(?:expression|export)_statement|.*_declaration|.*_spec_list")
_GROUP_CALL = re.compile(r"(?:\w+\.)?[xf]?(?:describe|suite|context)\b")
_HOOK = re.compile(
    r"(?:\w+\.)?(?:before|after)(?:Each|All)?[( ]|@(?:Before|After)|@[^\n]*autouse=True"
    r"|func (?:TestMain|init)\(|(?:@\w+\s+)?(?:async )?def (?:async)?(?i:set_?up|tear_?down)"
    r"(?:_?(?i:class|module|method|function|testdata))?\("
)


@dataclass(frozen=True, eq=False)
class Statement:
    node: Node
    gives: frozenset[str]
    uses: frozenset[str]
    """A name that follows a dot starts with it. Those of `inner` are left out."""
    inner: tuple["Statement", ...] = ()
    """Of a class or a group of tests, or the items of an import."""
    is_import: bool = False

    @property
    def text(self) -> str:
        return text_of(self.node)

    @property
    def is_hook(self) -> bool:
        """Whether it runs for each of the tests beside it."""
        return bool(_HOOK.match(self.text))

    @property
    def start(self) -> int:
        return start_with_attributes(self.node)

    def has_line(self, line: int) -> bool:
        return self.node.start_point[0] < line <= self.node.end_point[0] + 1


def _names(nodes: Iterable[Node]) -> Iterator[str]:
    for node in (node for node in nodes if "identifier" in node.type or node.type == "constant"):
        if node.prev_sibling and node.prev_sibling.type in (".", "?.", "::") and not node.child_count:
            yield f".{text_of(node)}"
        elif not node.child_count and node.type not in ("property_identifier", "field_identifier"):
            yield text_of(node)


def _given(node: Node) -> set[str]:
    if target := next(filter(None, map(node.child_by_field_name, ("name", "left", "pattern"))), None):
        names = set(_names(walk(target))) or {f".{text_of(target)}"}
        return names if len({name[0] == "." for name in names}) == 1 else set()
    return (
        {name for child in node.named_children for name in _given(child)}
        if _WRAPPER.fullmatch(node.type)
        else set()
    )


def _import_item(node: Node) -> Statement:
    """It uses the names that it imports, and gives the last one written."""
    text = text_of(node)
    words = re.findall(r"[\w$]++", re.sub(r"""/v\d+"$""", "", text))
    given = words[-1:]
    if node.type == "import_spec" and (alias := node.child_by_field_name("name")):
        given = [text_of(alias)]
    elif node.type == "dotted_name" and len(words) > 1:
        given = [f".{words[-1]}"]
    return Statement(node, frozenset(given), frozenset(words), is_import=True)


def _import(node: Node) -> Statement:
    items = node.children_by_field_name("name") or [
        each
        for each in walk(node)
        if each.type in ("import_spec", "import_specifier")
        or (each.is_named and each.parent and each.parent.type == "use_list" and "comment" not in each.type)
    ]
    inner = tuple(
        _import_item(each) for each in items if not any(o != each and _holds(o, each) for o in items)
    )
    outside = [each for each in walk(node) if not any(_holds(item.node, each) for item in inner)]
    names = [name.lstrip(".") for name in _names(outside)]
    # What comes outside JavaScript's braces is given. Elsewhere it is a path, whose end is given.
    given = names if node.child_by_field_name("source") else [] if inner else names[-1:]
    return Statement(node, frozenset(given), frozenset([] if inner else names), inner, is_import=True)


def _holds(outer: Node, node: Node) -> bool:
    return outer.start_byte <= node.start_byte and node.end_byte <= outer.end_byte


def _body_of_group(node: Node) -> Node | None:
    while node.type in ("decorated_definition", "expression_statement") and node.named_children:
        node = node.named_children[-1]
    if node.type in CLASS_NODES:
        return node.child_by_field_name("body")
    if not (node.type in ("call", "call_expression") and _GROUP_CALL.match(text_of(node))):
        return None
    last = node.children[-1]
    bodies = (each.child_by_field_name("body") for each in (last, *last.named_children))
    return next((body for body in bodies if body and re.search("block|body", body.type)), None)


def statements_in(parent: Node, depth: int = 0) -> Iterator[Statement]:
    for node in parent.named_children:
        if node.type in _IMPORTS:
            yield _import(node)
        elif not re.search("comment|attribute_item|package_", node.type):
            body = _body_of_group(node) if depth < MAX_DEPTH else None
            own = [each for each in walk(node) if not (body and _holds(body, each))]
            local = {name for each in own if each.type in _LOCALS for name in _given(each) if name[0] != "."}
            inner = tuple(statements_in(body, depth + 1)) if body else ()
            yield Statement(node, frozenset(_given(node)), frozenset(_names(own)) - local, inner)
