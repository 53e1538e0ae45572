"""The rows of the knowledge files' tables, as cells of Markdown."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from autoresearch.repo.symbols.values import Outline
from autoresearch.review.context.knowledge.components import Cluster
from autoresearch.review.context.knowledge.graph import Graph
from autoresearch.text.markdown import code
from autoresearch.values import unique

Rows = Iterator[list[str]]
Outlines = Mapping[str, Outline]

_MOST_IN_CELL = 8
_THREATS = {
    "SQL": "SQL injection",
    "shell": "command injection",
    "eval": "code execution",
    "file": "path traversal",
    "network": "request forgery",
}


def functions(outlines: Outlines, graph: Graph) -> Rows:
    for path, outline in outlines.items():
        owners, calls = outline.by_line(), defaultdict(list)
        for reference in outline.references:
            calls[owners.get(reference.line)].append(reference.name)
        for one in outline.definitions:
            if one.kind in ("function", "method"):
                # Overloads share a list of callers, so no more of it is read than is shown.
                edges = graph.callers.get((path, one.qualified), [])
                callers = [
                    edge.caller if edge.path == path else f"{edge.path}:{edge.line}"
                    for edge in edges[:_MOST_IN_CELL]
                ]
                named = map(_cell, (path, one.qualified, one.signature))
                yield [
                    *named,
                    f"{one.start}-{one.end}",
                    _cells(unique(calls[one])),
                    _cells(callers, len(edges)),
                ]


def types(outlines: Outlines) -> Rows:
    methods = defaultdict(list)
    for path, outline in outlines.items():
        for one in outline.definitions:
            if one.kind == "method":
                methods[_home(path), one.qualified.rpartition(".")[0]].append(one.name)
    for path, outline in outlines.items():
        fields = defaultdict(list)
        for field in outline.fields:
            fields[field.owner].append(field.name)
        for one in outline.definitions:
            if one.kind in ("class", "interface", "type"):
                members = (fields[one.qualified], methods[_home(path), one.qualified])
                yield [_cell(path), _cell(one.qualified), one.kind, *map(_cells, members)]


def routes(outlines: Outlines) -> Rows:
    for path, outline in outlines.items():
        for one in outline.routes:
            auth = f"names {_cell(one.guard)}" if one.guard else "unknown"
            handler = _cell(one.handler) if one.handler else "inline"
            yield [
                one.method,
                _cell(one.path),
                _cell(f"{path}:{one.line}"),
                handler,
                auth,
                _cells(one.inputs),
            ]


def models(outlines: Outlines) -> Rows:
    for path, outline in outlines.items():
        for one in outline.models:
            lists = map(_cells, (one.fields, one.indexes, one.relations))
            yield [_cell(one.name), _cell(f"{path}:{one.line}"), *lists]


def imports(outlines: Outlines, graph: Graph) -> Rows:
    for path, targets in graph.imports.items():
        for target, names in targets.items():
            if path in outlines or target in outlines or target.endswith("/"):
                yield [_cell(path), _cell(target), _cells(names)]


def calls(outlines: Outlines, graph: Graph) -> Rows:
    for path, outline in outlines.items():
        for one in outline.routes:
            if one.handler:
                cells = (f"{one.method} {one.path}", one.handler, f"{path}:{one.line}")
                yield [*map(_cell, cells), "route handler"]
    for edge in graph.edges:
        kind = "type use" if edge.callee.kind in ("class", "interface", "type") else "call"
        cells = (edge.caller, edge.callee.qualified, f"{edge.path}:{edge.line}")
        yield [*map(_cell, cells), kind if edge.path in outlines else f"{kind} from outside the scope"]


def flows(outlines: Outlines) -> Rows:
    for path, outline in outlines.items():
        for one in outline.flows:
            way = f"through {_cells(one.through)}" if one.through else "within the argument"
            sink = f"{_cell(one.sink)} at {_cell(f'{path}:{one.line}')}"
            yield [_cell(one.source), way, sink, _THREATS[one.kind]]


def clusters(found: Iterable[Cluster]) -> Rows:
    for one in found:
        files = [path.removeprefix(f"{one.name}/") for path in one.files]
        lists = map(_cells, (files, one.entities, one.external))
        yield [_cell(one.name), *lists, ", ".join(one.areas) or "-"]


def _home(path: str) -> str:
    """Where a type's methods may be: in Go, anywhere in its folder."""
    return path.rpartition("/")[0] if path.endswith(".go") else path


def _cell(text: str) -> str:
    return code(text, cell=True) or "-"


def _cells(texts: Sequence[str], total: int = 0) -> str:
    more = (total or len(texts)) - _MOST_IN_CELL
    return (", ".join(map(_cell, texts[:_MOST_IN_CELL])) or "-") + (f" and {more} more" if more > 0 else "")
