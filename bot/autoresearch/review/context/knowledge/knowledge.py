"""The three knowledge files, a digest of them for prompts, and how risky each file is."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from autoresearch.repo.symbols.imports import imported_as
from autoresearch.repo.symbols.values import Outline
from autoresearch.review.context.knowledge import tables
from autoresearch.review.context.knowledge.components import (
    clusters_of,
    component_of,
    is_auxiliary,
    risk_areas,
)
from autoresearch.review.context.knowledge.graph import Graph
from autoresearch.text.plaintext import list_names, one_line
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_FILES = ("codebase-analysis.md", "dependency-map.md", "component-clusters.md")
_IMPORTERS_NAMED = 4


class Knowledge:
    def __init__(self, outlines: Mapping[str, Outline], neighbours: Mapping[str, Outline]) -> None:
        """`neighbours` are files outside the scope that call into it."""
        self._outlines = dict(sorted(outlines.items()))
        self._graph = Graph(self._outlines, neighbours)
        self._areas = {path: risk_areas(path, outline) for path, outline in self._outlines.items()}
        self._clusters = {one.name: one for one in clusters_of(self._outlines, self._graph, self._areas)}
        self.entities = sum(len(outline.definitions) for outline in self._outlines.values())
        self.clusters = len(self._clusters)

    def files(self, *, commit: str, scope: Sequence[str], at: datetime) -> dict[str, str]:
        outlines, graph = self._outlines, self._graph
        values = {
            "commit": json.dumps(commit),
            "at": json.dumps(at.isoformat(timespec="seconds")),
            "scope": json.dumps(list(scope)),
            "analyzed": len(outlines),
            "functions": tables.functions(outlines, graph),
            "types": tables.types(outlines),
            "routes": tables.routes(outlines),
            "models": tables.models(outlines),
            "imports": tables.imports(outlines, graph),
            "calls": tables.calls(outlines, graph),
            "flows": tables.flows(outlines),
            "clusters": tables.clusters(self._clusters.values()),
        }
        return {name: _TEMPLATES.render(f"{name}.j2", **values) for name in _FILES}

    def digest(self, paths: Collection[str], limit: int) -> str:
        """One fact a line, the most useful first, in at most `limit` characters."""
        known = sorted({path for path in paths if path in self._outlines}, key=lambda p: (-self.risk(p), p))
        lines: list[str] = []
        for fact in map(one_line, self._facts(known)):
            limit -= len(fact) + bool(lines)
            if limit < 0:
                break
            lines.append(fact)
        return "\n".join(lines)

    def risk(self, path: str) -> int:
        """Only the order means anything. Each term is capped, so that none drowns the others."""
        if is_auxiliary(path):
            return 0
        outline = self._outlines.get(path, Outline())
        return (
            1
            + bool(outline.definitions)
            + 10 * min(len(outline.flows), 3)
            + 4 * len(self._areas.get(path, ()))
            + min(sum(1 if route.guard else 2 for route in outline.routes), 10)
            + min(len(self._graph.importers(path)), 10)
        )

    def _facts(self, paths: list[str]) -> Iterator[str]:
        shipped = {path: self._outlines[path] for path in paths if not is_auxiliary(path)}
        for path, outline in shipped.items():
            for flow in outline.flows:
                way = " -> ".join([flow.source, *flow.through, flow.sink])
                yield f"Possible flow at {path}:{flow.line}: {way} ({flow.kind}; validation not examined)"
        for path, outline in shipped.items():
            for route in outline.routes:
                # A guard can have any name, or stand on a router or a middleware, so none is ruled out.
                guard = f" (its declaration names {route.guard})" if route.guard else ""
                yield f"Route at {path}:{route.line}: {route.method} {route.path}{guard}"
        for name in dict.fromkeys(map(component_of, shipped)):
            if areas := self._clusters[name].areas:
                yield f"Cluster {name} involves: {', '.join(areas)}"
        yield from self._importers(paths)

    def _importers(self, paths: list[str]) -> Iterator[str]:
        # The files of a Go package have the same importers, which are worth naming once.
        for target, path in {imported_as(path): path for path in paths}.items():
            if importers := sorted(self._graph.importers(path), key=is_auxiliary):
                yield f"{target} is imported by {list_names(importers, _IMPORTERS_NAMED)}"
