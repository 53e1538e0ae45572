"""Finds the changes to a schema that break a client which sends it, or one which receives it."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autoresearch.regression.dimensions.openapi_document import Node, OpenApiSpec, mapping, scalars, sequence

ITEMS = "[]"
# Recursive unions can combine in exponentially many ways.
MAX_COMPARISONS = 200_000


@dataclass(frozen=True)
class Shape:
    """None stands for no constraint."""

    types: frozenset[str] | None = None
    values: frozenset[str] | None = None
    required: frozenset[str] = frozenset()
    children: dict[str, dict[int, Node]] = field(default_factory=dict)
    """Every schema given for each property, and for an array's ITEMS, by its identity."""


class Shapes:
    """Reduces a schema, however it is composed, to what a client depends on."""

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


class Compatibility:
    """Compares each pair of schemas once, which ends cycles and spares the reader most repeats."""

    def __init__(self, old: OpenApiSpec, new: OpenApiSpec, *, sent: bool) -> None:
        self._old, self._new, self._sent = Shapes(old), Shapes(new), sent
        self._seen: set[tuple[frozenset[int], frozenset[int]]] = set()

    def breaks(self, where: str, old_schema: object, new_schema: object) -> Iterator[str]:
        before, after = mapping(old_schema), mapping(new_schema)
        pending = deque([("", {id(before): before}, {id(after): after})])
        while pending:
            path, olds, news = pending.popleft()
            if (pair := (frozenset(olds), frozenset(news))) in self._seen:
                continue
            self._seen.add(pair)
            if len(self._seen) > MAX_COMPARISONS:
                raise RecursionError
            old = any_of([self._old.of(schema) for schema in olds.values()])
            new = any_of([self._new.of(schema) for schema in news.values()])
            target = f"{path} in {where}" if path else where
            if self._type_changed(old, new):
                yield f"{target} changed type from {_listed(old.types)} to {_listed(new.types)}"
                continue
            changes = _narrowed(old, new, path) if self._sent else _withdrawn(old, new, path)
            yield from (f"{where} {change}" for change in changes)
            pending += (
                (_joined(path, name), schemas, new.children[name])
                for name, schemas in old.children.items()
                if name in new.children and not _marked(schemas, "readOnly" if self._sent else "writeOnly")
            )

    def _type_changed(self, old: Shape, new: Shape) -> bool:
        written, read = (old.types, new.types) if self._sent else (new.types, old.types)
        if not (written and read):
            return False
        return not written <= (read | {"integer"} if "number" in read else read)


def _narrowed(old: Shape, new: Shape, path: str) -> Iterator[str]:
    for name in sorted(new.required - old.required):
        if not _marked(new.children.get(name, {}), "readOnly"):
            yield f"now requires {_joined(path, name)}"
    if new.values is not None:
        place = f" for {path}" if path else ""
        if old.values is None:
            yield f"now accepts only {_listed(new.values)}{place}"
        elif lost := old.values - new.values:
            yield f"no longer accepts {_listed(lost)}{place}"


def _withdrawn(old: Shape, new: Shape, path: str) -> Iterator[str]:
    for name, schemas in old.children.items():
        if name not in new.children and not _marked(schemas, "writeOnly"):
            yield f"no longer has {_joined(path, name)}"


def _marked(schemas: dict[int, Node], keyword: str) -> bool:
    return any(schema.get(keyword) for schema in schemas.values())


def _joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path and name != ITEMS else path + name


def _listed(names: frozenset[str] | None) -> str:
    ordered = sorted(names or ())
    return " or ".join(ordered[:5] + ([f"{len(ordered) - 5} more"] if ordered[5:] else []))
