"""Who imports and calls whom. Calls are matched by name, and one that could mean two things is left out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autoresearch.repo.symbols.imports import Resolver, folder_of, imported_as, language_family, package_of
from autoresearch.repo.symbols.values import Definition, Outline

# In these, files of one folder see one another without an import.
_SHARE_A_FOLDER = {".go", ".java", ".cs", ".php", ".rb", ".c"}
# These often use code from anywhere with no import that leads to it.
_SEE_EVERYTHING = {".cs", ".rb", ".c"}
_EVERYWHERE = ""
_TOP_LEVEL = "(top level)"

Symbol = tuple[str, str]  # a path and a qualified name
_Found = tuple[str, Definition]


@dataclass(frozen=True)
class Edge:
    path: str
    line: int
    caller: str
    callee: Definition


class Graph:
    def __init__(self, outlines: Mapping[str, Outline], neighbours: Mapping[str, Outline]) -> None:
        self.imports: dict[str, dict[str, list[str]]] = {}  # path: what it imports: names
        self.external: dict[str, list[str]] = {}
        self.edges: list[Edge] = []
        self.callers: dict[Symbol, list[Edge]] = defaultdict(list)
        self._importers: dict[str, list[str]] = defaultdict(list)
        self._defined: dict[tuple[str, str, str], dict[Symbol, _Found]] = defaultdict(dict)
        everything = dict(sorted({**neighbours, **outlines}.items()))
        resolver = Resolver(everything)
        for path, outline in everything.items():
            self._add_imports(path, outline, resolver)
            family, places = language_family(path), (path, folder_of(path), _EVERYWHERE)
            for one in outline.definitions:
                # A constructor that is named after its class would make each use of the class ambiguous.
                if one.kind != "module" and not f".{one.qualified}".endswith(f".{one.name}" * 2):
                    for place in places:
                        self._defined[family, place, one.name].setdefault((path, one.qualified), (path, one))
        for path, outline in everything.items():
            self._add_calls(path, outline, outlines)

    def importers(self, path: str) -> list[str]:
        """The files that import this one, or its package."""
        return self._importers.get(imported_as(path), [])

    def _add_imports(self, path: str, outline: Outline, resolver: Resolver) -> None:
        found: dict[str, list[str]] = {}
        external = []
        for imported in outline.imports:
            targets = resolver.targets(path, imported)
            for target, names in targets.items():
                found.setdefault(target, []).extend(names)
            if not targets and (package := package_of(path, imported.module)):
                external.append(package)
        found.pop(path, None)
        self.imports[path], self.external[path] = found, list(dict.fromkeys(external))
        for target in found:
            self._importers[target].append(path)

    def _add_calls(self, path: str, outline: Outline, scope: Mapping[str, Outline]) -> None:
        owners = outline.by_line()
        meanings = {name: self._meaning(path, name) for name in {one.name for one in outline.references}}
        seen = set()
        for reference in outline.references:
            found = meanings[reference.name]
            caller = owners[reference.line].qualified if reference.line in owners else _TOP_LEVEL
            if found is None or found[0] not in scope or (caller, reference.name) in seen:
                continue
            seen.add((caller, reference.name))
            callee = (found[0], found[1].qualified)
            # A method that uses its own name is mostly delegating, and naming its own type says nothing.
            if not (found[0] == path and f"{caller}.".startswith(f"{callee[1]}.")):
                self.edges.append(Edge(path, reference.line, caller, found[1]))
                self.callers[callee].append(self.edges[-1])

    def _meaning(self, path: str, name: str) -> _Found | None:
        family = language_family(path)
        if (family, _EVERYWHERE, name) not in self._defined:
            return None
        nearest_first: list[Iterable[str]] = [
            [path],
            [folder_of(path)] if family in _SHARE_A_FOLDER else [],
            self.imports[path],
            [_EVERYWHERE] if family in _SEE_EVERYTHING else [],
        ]
        for places in nearest_first:
            tables = [table for place in places if (table := self._defined.get((family, place, name)))]
            if tables:
                return next(iter(tables[0].values())) if sum(map(len, tables)) == 1 else None
        return None
