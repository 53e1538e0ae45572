"""Reduces a schema, however it is composed, to what a client depends on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autoresearch.regression.dimensions.openapi_document import Node, OpenApiSpec, mapping, scalars, sequence

ITEMS = "[]"


@dataclass(frozen=True)
class Shape:
    """None stands for no constraint."""

    types: frozenset[str] | None = None
    values: frozenset[str] | None = None
    required: frozenset[str] = frozenset()
    children: dict[str, dict[int, Node]] = field(default_factory=dict)
    """Every schema given for each property, and for an array's ITEMS, by its identity."""


class Shapes:
    def __init__(self, document: OpenApiSpec) -> None:
        self._document = document
        self._shapes: dict[int, Shape] = {}

    def of(self, node: Node) -> Shape:
        if id(node) not in self._shapes:
            # A schema that is composed of itself adds nothing the second time.
            self._shapes[id(node)] = Shape()
            parts = [_own_shape(node), *map(self.of, _schemas(node.get("allOf")))]
            if isinstance(reference := node.get("$ref"), str):
                parts.append(self.of(self._document.target(reference)))
            for keyword in ("oneOf", "anyOf"):
                if options := _schemas(node.get(keyword)):
                    parts.append(any_of([self.of(option) for option in options]))
            self._shapes[id(node)] = _all_of(parts)
        return self._shapes[id(node)]


def any_of(options: Sequence[Shape]) -> Shape:
    def union(sets: list[frozenset[str] | None]) -> frozenset[str] | None:
        return None if None in sets else frozenset().union(*filter(None, sets))

    # The null in "this object, or null" requires nothing, but lifts no requirement from the object.
    objects = [option for option in options if option.types is None or "object" in option.types]
    return Shape(
        union([option.types for option in options]),
        union([option.values for option in options]),
        _intersection([option.required for option in objects]) or frozenset(),
        _children(options),
    )


def _all_of(parts: Sequence[Shape]) -> Shape:
    return Shape(
        _intersection([part.types for part in parts]) or None,
        _intersection([part.values for part in parts]),
        frozenset().union(*(part.required for part in parts)),
        _children(parts),
    )


def _intersection(sets: Sequence[frozenset[str] | None]) -> frozenset[str] | None:
    given = [members for members in sets if members is not None]
    return frozenset.intersection(*given) if given else None


def _children(shapes: Sequence[Shape]) -> dict[str, dict[int, Node]]:
    children: dict[str, dict[int, Node]] = {}
    for shape in shapes:
        for name, schemas in shape.children.items():
            children.setdefault(name, {}).update(schemas)
    return children


def _schemas(value: object) -> list[Node]:
    return [mapping(member) for member in sequence(value)]


def _own_shape(node: Node) -> Shape:
    types = values = None
    if declared := node.get("type"):
        types = scalars([*(sequence(declared) or [declared]), *(["null"] if node.get("nullable") else [])])
    if "enum" in node or "const" in node:
        values = scalars(sequence(node.get("enum")) or [node.get("const")])
    elif types == frozenset({"null"}):
        values = types
    children = {str(name): mapping(schema) for name, schema in mapping(node.get("properties")).items()}
    if "items" in node:
        children[ITEMS] = mapping(node["items"])
    required = scalars(sequence(node.get("required")))
    return Shape(types, values, required, {name: {id(child): child} for name, child in children.items()})
