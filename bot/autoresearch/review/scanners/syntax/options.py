"""Reads what a call is given, and what a statement sets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ast_grep_py import SgNode

from autoresearch.review.scanners.syntax.nodes import as_call, field, member, parts
from autoresearch.review.scanners.syntax.scopes import Scopes

_NAMED = ("keyword_argument", "pair")
_OBJECTS = ("object", "dictionary")
_SPREADS = ("spread_element", "dictionary_splat", "list_splat")
_NOISE = re.compile(r"""(?<!\S)//[^\n]*+|(?<![\w"'])[rfb](?=["'])|[\s"'`]""")
_SETS_HEADER = re.compile(r"set|add|append|header|setdefault|(?:set|add|send|append)_?[hH]eader")
_DEEPEST = 4
_LONGEST = 600


class Setting(NamedTuple):
    owner: str
    name: str
    value: SgNode


def plain(node: SgNode) -> str:
    """In lower case, without quotes or spaces."""
    return _NOISE.sub("", node.text()[:_LONGEST]).lower()


def _key(node: SgNode) -> str:
    return (field(node, "name", "key") or node).text().strip("\"'`")


def setting(node: SgNode) -> Setting | None:
    if node.field("arguments"):
        call = as_call(node)
        if len(call.arguments) < 2 or not _SETS_HEADER.fullmatch(call.name):
            return None
        return Setting(call.on, _key(call.arguments[0]), call.arguments[1])
    target = field(node, "left", "name", "key")
    value = node.field("body") if node.kind() == "method_definition" else field(node, "right", "value")
    if not (target and value):
        return None
    if index := field(target, "subscript", "index"):
        return Setting(parts(target)[0].text(), _key(index), value)
    owner, name = member(target)
    # Next lists a header as `{ key: name, value: value }`.
    if name == "key" and (pair := next((n for n in node.next_all() if _key(n) == "value"), None)):
        return Setting("", _key(value), pair.field("value") or pair)
    return Setting(owner.text() if owner else "", name.strip("\"'`"), value)


def named(arguments: list[SgNode], names: str, scopes: Scopes) -> SgNode | None:
    """The value of a keyword argument, or of a key in an object among the arguments."""
    for argument in map(scopes.resolve, arguments):
        for node in parts(argument) if argument.kind() == "object" else [argument]:
            is_named = node.kind() in (*_NAMED, "shorthand_property_identifier")
            if is_named and re.fullmatch(names, _key(node)):
                return node.field("value") or node
    return None


def _lines(nodes: list[SgNode], scopes: Scopes, depth: int, seen: set[SgNode]) -> Iterator[str]:
    for position, node in enumerate(nodes):
        is_spread = node.kind() in _SPREADS
        written = parts(node)[0] if is_spread else (node.kind() in _NAMED and node.field("value")) or node
        value = scopes.resolve(written)
        inside = parts(value) if value.kind() in _OBJECTS else None
        if value.kind() == "call" and as_call(value).name == "dict":
            inside = as_call(value).arguments
        if not is_spread:
            is_named = depth or node.kind() in _NAMED
            key = _key(node).lower().replace("_", "") if is_named else str(position)
            yield f"{key}={plain(value)}\n#{key}={plain(written)}"
        elif inside is None:
            yield "..."
        if inside and depth < _DEEPEST and value not in seen:
            seen.add(value)
            yield from _lines(inside, scopes, depth + 1, seen)


def options(nodes: list[SgNode], scopes: Scopes) -> str:
    """A line of `key=value` for each argument, and for each member of an object among them.

    A key is in lower case without underscores, or is the argument's position from 0. A variable is replaced
    by its value, and `#key=` has it as it was written. A line of `...` stands for options that we cannot see.
    """
    return "\n".join(_lines(nodes, scopes, 0, set()))
