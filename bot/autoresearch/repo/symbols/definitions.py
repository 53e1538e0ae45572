"""Turns tags into definitions: their whole extent, qualified name and signature."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from autoresearch.repo.symbols.nodes import LONGEST_TEXT, Source, ancestors, first_line, last_line
from autoresearch.repo.symbols.tags import Tag
from autoresearch.repo.symbols.values import Definition

_DECORATORS = {"decorator", "annotation", "marker_annotation", "attribute_list", "attribute_item"}
_WRAPPERS = {"decorated_definition", "export_statement", "template_declaration", "ambient_declaration"}
# These belong to a definition only when they declare nothing else.
_GROUPS = {"lexical_declaration", "variable_declaration", "type_declaration"}
_C_DECLARATIONS = {"function_definition", "declaration", "field_declaration", "type_definition"}
_TYPES = {"class", "interface", "type", "scope"}
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)(<.{0,1000}>|\[.{1,1000}\])")


@dataclass
class Placed:
    """A definition with its place in the file's bytes, for the rules that look closer."""

    definition: Definition
    start: int
    head: int  # where the decorators end
    end: int
    parent: "Placed | None"
    prefix: str  # of the qualified names inside it
    fields: dict[str, str] = field(default_factory=dict)  # name: declaration


def place(tags: list[Tag], source: Source) -> list[Placed]:
    """The definitions in source order, each with its fields."""
    extents = [(tag, _whole(tag.node)) for tag in tags]
    extents.sort(key=lambda pair: (pair[1].start_byte, -pair[1].end_byte, pair[0].name.start_byte))
    placed: list[Placed] = []
    around: list[Placed] = []
    for tag, whole in extents:
        # Names that share one declaration, as in `var a, b int`, do not hold one another.
        while around and (around[-1].end <= whole.start_byte or around[-1].start == whole.start_byte):
            around.pop()
        # In a C++ function, the variable `Tax local(count);` parses as a prototype.
        if whole.type == "declaration" and around and around[-1].definition.kind in ("function", "method"):
            continue
        if tag.kind != "field":
            around.append(_place_one(tag, whole, around[-1] if around else None, source))
            placed.append(around[-1])
        elif owner := next((p for p in reversed(around) if p.definition.kind in _TYPES), None):
            declaration = source.between(_first_decorator(whole).start_byte, whole.end_byte, 400)
            owner.fields.setdefault(source.of(tag.name).lstrip(":@"), declaration)
    return [one for one in placed if one.definition.kind != "scope"]


def _place_one(tag: Tag, whole: Node, parent: Placed | None, source: Source) -> Placed:
    *owners, name = _TYPE_ARGUMENTS.sub("", source.of(tag.name)).split("::")
    if tag.owner:
        owners = [_TYPE_ARGUMENTS.sub("", source.of(tag.owner)).strip("*() ")]
    kind = tag.kind
    if kind == "function" and (owners or (parent and parent.definition.kind in _TYPES)):
        kind = "method"
    outer = parent.prefix if parent else ""
    qualified = (outer + ".".join([*filter(None, owners), name]))[-LONGEST_TEXT:]
    first, head = _first_decorator(whole), _head(whole)
    definition = Definition(
        name=name,
        qualified=qualified,
        kind=kind,
        start=first_line(first),
        end=last_line(whole),
        signature=source.between(head, _signature_end(tag, whole, source)).rstrip(" {:;"),
    )
    prefix = outer if "namespace" in tag.node.type else f"{qualified}."
    return Placed(definition, first.start_byte, head, whole.end_byte, parent, prefix)


def _whole(node: Node) -> Node:
    if node.type == "function_declarator":
        node = next((above for above in ancestors(node) if above.type in _C_DECLARATIONS), node)
    for above in ancestors(node):
        if above.type not in _WRAPPERS and not (above.type in _GROUPS and above.named_child_count == 1):
            break
        node = above
    return node


def _first_decorator(node: Node) -> Node:
    """Rust and TypeScript put decorators beside the definition, not in it."""
    while (before := node.prev_named_sibling) is not None and before.type in _DECORATORS:
        node = before
    return node


def _head(whole: Node) -> int:
    for child in whole.children:
        for part in child.children if child.type == "modifiers" else [child]:
            if part.type not in _DECORATORS and not part.is_extra:
                return part.start_byte
    return whole.start_byte


def _signature_end(tag: Tag, whole: Node, source: Source) -> int:
    node = tag.node
    if node.type == "function_declarator":
        node = whole.named_children[-1] if whole.type == "template_declaration" else whole
    elif tag.kind == "function":
        node = node.child_by_field_name("value") or node.child_by_field_name("right") or node
    if body := node.child_by_field_name("body"):
        comments = (c for c in node.children if c.is_extra and c.start_byte > tag.name.start_byte)
        return min(body.start_byte, next(comments, body).start_byte)
    newline = source.data.find(b"\n", tag.name.end_byte, whole.end_byte)
    return whole.end_byte if newline < 0 or tag.kind in ("function", "method") else newline
