"""Runs a language's query and sorts out what it captured.

A pattern captures a `@name` and says what it is with `@definition.KIND`, `@reference.KIND` or `@local`.
Two kinds never become definitions: `field`, and `scope`, which only lends its name to what it holds.
`@owner` names the type of a method that is declared outside it. Imports are `@import` and `@imported`.
"""

from dataclasses import dataclass, field

from tree_sitter import Node, Query, QueryCursor

# Matching slows with the square of the depth, and only generated code nests deeper than this.
_DEEPEST = 250


@dataclass(frozen=True)
class Tag:
    kind: str
    node: Node
    name: Node
    owner: Node | None


@dataclass
class Tags:
    definitions: list[Tag] = field(default_factory=list)
    references: list[Node] = field(default_factory=list)
    locals: list[Node] = field(default_factory=list)
    imports: list[tuple[Node, Node | None]] = field(default_factory=list)


def tags_of(query: Query, root: Node) -> Tags:
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_DEEPEST)
    tags = Tags()
    definitions: dict[int, Tag] = {}
    references: dict[int, Node] = {}
    # In order of pattern, so that a later one overrules an earlier one about the same name.
    for _, captures in sorted(cursor.matches(root), key=lambda match: match[0]):
        name = captures["name"][0] if "name" in captures else None
        for label, (node, *_) in captures.items():
            if label == "import":
                tags.imports.append((node, captures["imported"][0] if "imported" in captures else None))
            elif label == "local":
                tags.locals.append(node)
            elif name is None or name.is_missing:
                continue
            elif label.startswith("reference."):
                references[name.end_byte] = name
            elif label.startswith("definition."):
                owner = captures["owner"][0] if "owner" in captures else None
                definitions[name.end_byte] = Tag(label.removeprefix("definition."), node, name, owner)
    tags.definitions = list(definitions.values())
    tags.references = [references[end] for end in sorted(references) if end not in definitions]
    tags.imports.sort(key=lambda pair: (pair[1] or pair[0]).start_byte)
    return tags
