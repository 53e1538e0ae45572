"""Parses a file and assembles its outline."""

import re
import sys

from tree_sitter import Node

from autoresearch.repo.symbols.definitions import place
from autoresearch.repo.symbols.flows import flows_of
from autoresearch.repo.symbols.languages import grammar_of, parse, query_of
from autoresearch.repo.symbols.models import models_of
from autoresearch.repo.symbols.nodes import Source, first_line
from autoresearch.repo.symbols.routes import routes_of
from autoresearch.repo.symbols.tags import Tags, tags_of
from autoresearch.repo.symbols.values import Field, Import, Outline, Reference

_IDENTIFIER = re.compile(r"[\w$#]+[?!]?")
# A query takes quadratic time over a run of tokens that the parser could not place.
_MOST_STRAY_TOKENS = 10_000


def outline_of(path: str, text: str) -> Outline:
    """Empty for a language we do not read. Broken code gives whatever could be made out."""
    grammar = grammar_of(path)
    if grammar is None:
        return Outline()
    source = Source(text)
    root = parse(grammar, source.data)
    if sum(node.child_count - node.named_child_count for node in _errors(root)) > _MOST_STRAY_TOKENS:
        return Outline()
    tags = tags_of(query_of(grammar), root)
    import_lines = {first_line(module) for module, _ in tags.imports}
    placed = [
        one
        for one in place(tags.definitions, source)
        # `const fs = require("fs")` defines nothing of its own.
        if one.definition.kind != "constant" or one.definition.start not in import_lines
    ]
    outline = Outline(definitions=tuple(one.definition for one in placed))
    uses = _uses(tags, outline, source)
    lines = dict.fromkeys((name, first_line(node)) for name, node in uses)
    flows, sinks = flows_of(uses, source)
    return outline.but(
        references=tuple(Reference(name=name, line=line) for name, line in lines),
        imports=_imports(tags, source),
        fields=tuple(
            Field(owner=one.definition.qualified, name=name) for one in placed for name in one.fields
        ),
        routes=routes_of(grammar.name, uses, placed, source),
        models=models_of(placed, source),
        flows=flows,
        sinks=sinks,
    )


def syntax_errors(path: str, text: str) -> int | None:
    """How many places the parser could not read, or None for a language we do not read."""
    grammar = grammar_of(path)
    return len(_errors(parse(grammar, Source(text).data))) if grammar else None


def _errors(root: Node) -> list[Node]:
    errors, pending = [], [root] if root.has_error else []
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        # A missing token that the grammar hides, such as Go's line end, shows only in its parent.
        if node.is_error or not broken:
            errors.append(node)
        pending += broken
    return errors


def _uses(tags: Tags, outline: Outline, source: Source) -> list[tuple[str, Node]]:
    """Each reference's name and node. In Ruby a bare word is a call unless its method binds that name."""
    owners = outline.by_line() if tags.locals else {}
    bound = {(source.of(node), owners.get(first_line(node))) for node in tags.locals}
    uses = []
    for node in tags.references:
        name = source.of(node)
        if not _IDENTIFIER.fullmatch(name):
            continue
        if bound and (name, owners.get(first_line(node))) in bound and not _is_sent(node):
            continue
        uses.append((sys.intern(name), node))
    return uses


def _is_sent(node: Node) -> bool:
    return node.parent is not None and node.parent.child_by_field_name("method") == node


def _imports(tags: Tags, source: Source) -> tuple[Import, ...]:
    modules: dict[str, dict[str, None]] = {}
    for module, name in tags.imports:
        names = modules.setdefault(source.of(module).strip("\"'`"), {})
        if name:
            names[source.of(name)] = None
    return tuple(Import(module=module, names=tuple(names)) for module, names in modules.items())
