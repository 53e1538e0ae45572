"""Reads the parts of a syntax tree that our languages have in common."""

from typing import Any, NamedTuple, cast

from ast_grep_py import Config, SgNode

_AROUND_CALLEE = ("await_expression", "unary_expression", "non_null_expression", "binary_expression")


class CallNode(NamedTuple):
    receiver: SgNode | None
    name: str
    arguments: list[SgNode]

    @property
    def on(self) -> str:
        return "".join(self.receiver.text().split()) if self.receiver else ""


def find(node: SgNode, rule: dict[str, Any]) -> list[SgNode]:
    return node.find_all(cast(Config, {"rule": rule}))


def of_kinds(*kinds: str) -> dict[str, Any]:
    return {"any": [{"kind": kind} for kind in kinds]}


def field(node: SgNode, *names: str) -> SgNode | None:
    """The first of these that the node has. Grammars name the same part differently."""
    return next(filter(None, map(node.field, names)), None)


def parts(node: SgNode) -> list[SgNode]:
    return [
        child for child in node.named_children() if not child.kind().endswith(("comment", "type_annotation"))
    ]


def span(node: SgNode) -> range:
    where = node.range()
    return range(where.start.index, where.end.index)


def lines(node: SgNode) -> range:
    where = node.range()
    return range(where.start.line + 1, where.end.line + 2)


def member(node: SgNode) -> tuple[SgNode | None, str]:
    """`a.b` as its object and its name. Anything else has no object."""
    name = field(node, "attribute", "property", "field")
    return (field(node, "object", "operand"), name.text()) if name else (None, node.text())


def callee_of(node: SgNode) -> SgNode | None:
    callee = field(node, "function", "constructor", "name", "type")
    # TypeScript's grammar takes `await a.b<T>()` for a call of `await a.b`, and `!a.b<T>()` likewise.
    while callee and callee.kind() in _AROUND_CALLEE:
        callee = parts(callee)[-1]
    return callee


def as_call(node: SgNode) -> CallNode:
    callee = callee_of(node)
    receiver, name = member(callee) if callee else (None, "")
    listed = node.field("arguments")
    # A tagged template has no list, and its tag does its own escaping.
    if not listed or listed.kind() == "template_string":
        arguments = []
    else:
        arguments = [listed] if listed.kind() == "generator_expression" else parts(listed)
    return CallNode(receiver or node.field("object"), name, arguments)
