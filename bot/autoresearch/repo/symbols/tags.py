"""Runs a language's query and sorts out what it captured.

A pattern captures a `@name` and says what it is with `@definition.KIND`, `@reference.KIND` or `@local`.
Two kinds never become definitions: `field`, and `scope`, which only lends its name to what it holds.
`@owner` names the type of a method that is declared outside it. An `@imported` name comes from
the `@import` in the same pattern, or else from the next one in the file.
"""

from dataclasses import dataclass

from tree_sitter import Node, Query, QueryCursor

# Matching slows with the square of the depth, and only generated code nests deeper than this.
_DEEPEST = 250


@dataclass(frozen=True)
class Tag:
    kind: str
    node: Node
    name: Node
    owner: Node | None


@dataclass(frozen=True)
class Tags:
    definitions: list[Tag]
    references: list[Node]
    locals: list[Node]
    imports: list[tuple[Node, Node | None]]


def tags_of(query: Query, root: Node) -> Tags:
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_DEEPEST)
    local_names: list[Node] = []
    definitions: dict[int, Tag] = {}
    references: dict[int, Node] = {}
    imports: dict[Node, Node | None] = {}
    # In order of pattern, so that a later one overrules an earlier one about the same name.
    for _, captures in sorted(cursor.matches(root), key=lambda match: match[0]):
        name = captures["name"][0] if "name" in captures else None
        for label, (node, *_) in captures.items():
            if label in ("import", "imported"):
                imports[node] = captures["import"][0] if "import" in captures else None
            elif label == "local":
                local_names.append(node)
            elif name is None or name.is_missing:
                continue
            elif label.startswith("reference."):
                references[name.end_byte] = name
            elif label.startswith("definition."):
                owner = captures["owner"][0] if "owner" in captures else None
                definitions[name.end_byte] = Tag(label.removeprefix("definition."), node, name, owner)
    uses = [references[end] for end in sorted(references) if end not in definitions]
    return Tags(list(definitions.values()), uses, local_names, _pair_imports(imports))


def _pair_imports(imports: dict[Node, Node | None]) -> list[tuple[Node, Node | None]]:
    """Each module by itself, and with each name that is taken from it."""
    pairs: list[tuple[Node, Node | None]] = []
    module = None
    for node in sorted(imports, key=lambda node: -node.start_byte):
        if module := imports[node] or module:
            pairs.append((module, None if node == module else node))
    return pairs[::-1]
