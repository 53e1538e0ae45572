"""The call around a referenced name, in one shape for every language."""

import re
from dataclasses import dataclass
from itertools import islice

from tree_sitter import Node

from autoresearch.repo.symbols.nodes import Source, ancestors

_ARGUMENT_LISTS = {"attribute_argument_list"}  # not marked as a field by the C# grammar
_BARE_ANNOTATIONS = {"marker_annotation", "attribute"}
_RECEIVER = re.compile(r"([\w$]*)(\(\))?\W*$")


@dataclass(frozen=True)
class CallSite:
    node: Node
    receiver: str  # the last word before the name: "db" in `self.db.execute(…)`
    arguments: list[Node]


def call_at(name: Node, source: Source) -> CallSite | None:
    """None if the name is not what is being called."""
    for node in islice(ancestors(name), 3):
        listed = node.child_by_field_name("arguments") or next(
            (child for child in node.children[-1:] if child.type in _ARGUMENT_LISTS), None
        )
        if listed is not None:
            if not name.end_byte <= listed.start_byte <= name.end_byte + 1:
                return None
            before = source.between(max(node.start_byte, name.start_byte - 40), name.start_byte)
            receiver = _RECEIVER.search(before)
            arguments = [child for child in listed.named_children if not child.is_extra]
            return CallSite(node, (receiver[1] if receiver else "") or before[-1:], arguments)
        # Python's `a.b` is an "attribute" too, but there the name does not come first.
        if node.type in _BARE_ANNOTATIONS and node.named_child_count == 1:
            return CallSite(node, "", [])
    return None
