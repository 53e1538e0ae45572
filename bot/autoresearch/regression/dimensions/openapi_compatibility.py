"""Finds the changes to a schema that break a client which sends it, or one which receives it."""

from collections import deque
from collections.abc import Iterator

from autoresearch.regression.dimensions.openapi_document import Node, OpenApiSpec, mapping
from autoresearch.regression.dimensions.openapi_schemas import ITEMS, Shape, Shapes, any_of

# Recursive unions can combine in exponentially many ways.
MAX_COMPARISONS = 200_000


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
