"""Reading syntax trees at a bounded cost, whatever their shape."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tree_sitter import Node

LONGEST_TEXT = 200
_ARGUMENT_LISTS = {"attribute_argument_list"}  # not marked as a field by the C# grammar
_BARE_ANNOTATIONS = {"marker_annotation", "attribute"}
_PREFIXES = {"await_expression", "unary_expression"}  # TypeScript's grammar puts these inside `await a<T>()`
_RECEIVER = re.compile(r"([\w$]*)(\(\))?\W*$")


class Source:
    """A file's bytes. Slicing them is cheaper than `Node.text`, which copies the whole node."""

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace")

    def between(self, start: int, end: int, limit: int = LONGEST_TEXT) -> str:
        """The text on one line, in at most `limit` characters."""
        # Indentation folds away, so more is read than is kept.
        piece = self.data[start : min(end, start + 8 * limit)]
        return " ".join(piece.decode(errors="ignore").split())[:limit]

    def of(self, node: Node, limit: int = LONGEST_TEXT) -> str:
        return self.between(node.start_byte, node.end_byte, limit)


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    # A node that takes in its newline, such as a #define, ends at the start of the next line.
    return max(first_line(node), row + 1 if column else row)


def ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) is not None:
        yield parent
        node = parent


def walk(node: Node) -> Iterator[Node]:
    """The node and its descendants in source order, without recursion."""
    cursor = node.walk()
    while cursor.node is not None:
        yield cursor.node
        if not cursor.goto_first_child():
            while not cursor.goto_next_sibling():
                if not cursor.goto_parent():
                    return


@dataclass(frozen=True)
class CallSite:
    """The call around a referenced name, in one shape for every language."""

    node: Node
    receiver: str  # the last word before the name: "db" in `self.db.execute(…)`
    arguments: list[Node]


def call_at(name: Node, source: Source) -> CallSite | None:
    """None if the name is not what is being called."""
    for node in islice((node for node in ancestors(name) if node.type not in _PREFIXES), 3):
        listed = node.child_by_field_name("arguments") or next(
            (child for child in node.children[-1:] if child.type in _ARGUMENT_LISTS), None
        )
        if listed is not None:
            start = (node.child_by_field_name("type_arguments") or listed).start_byte
            if not any(0 <= at - name.end_byte <= 1 for at in (start, listed.start_byte)):
                return None
            before = source.between(max(node.start_byte, name.start_byte - 40), name.start_byte)
            receiver = _RECEIVER.search(before)
            arguments = [child for child in listed.named_children if not child.is_extra]
            return CallSite(node, (receiver[1] if receiver else "") or before[-1:], arguments)
        # Python's `a.b` is an "attribute" too, but there the name does not come first.
        if node.type in _BARE_ANNOTATIONS and node.named_child_count == 1:
            return CallSite(node, "", [])
    return None


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def start_with_attributes(node: Node) -> int:
    """Rust's attributes stand before an item, and are no part of it."""
    while node.prev_named_sibling and node.prev_named_sibling.type == "attribute_item":
        node = node.prev_named_sibling
    return node.start_byte
