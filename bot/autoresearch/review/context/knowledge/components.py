"""Groups files into clusters, and names what is risky about each."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from posixpath import dirname

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.symbols.values import Outline
from autoresearch.review.context.knowledge.graph import Graph

# Folders that say how a project is built, not what a part of it does.
_LAYOUT = {"src", "lib", "pkg", "internal", "cmd", "app", "apps", "packages"}
_AUXILIARY = re.compile(r"(^|/)(mocks?|docs?|examples?)/|(^|/)mock_|\.(md|rst|adoc)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_AREA_WORDS = {
    "access control": "auth oauth authenticate authentication authorize authorization login jwt permission",
    "secrets": "password credential secret encrypt decrypt crypto hmac",
    "payments": "payment billing invoice refund",
    "migrations": "migration migrate",
    "concurrency": "mutex lock rlock semaphore thread",
}
_AREAS = {word: area for area, words in _AREA_WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Cluster:
    name: str
    files: list[str]
    entities: list[str]  # the most used first
    external: list[str]
    areas: list[str]


def component_of(path: str) -> str:
    """The path's folder, cut off after the second name that says something; "." at the root."""
    # Java's folders start with a company's domain, so only the whole package says anything.
    if "/java/" in path:
        return dirname(path)
    kept: list[str] = []
    for folder in dirname(path).split("/"):
        if sum(name not in _LAYOUT for name in kept) == 2:
            break
        kept.append(folder)
    return "/".join(kept) or "."


def is_auxiliary(path: str) -> bool:
    """A test, an example or documentation."""
    return is_test_file(path) or bool(_AUXILIARY.search(path))


def areas_named(names: Iterable[str]) -> set[str]:
    """What the words in these names suggest that the code handles."""
    words = (word.lower().removesuffix("s") for word in _WORD.findall(" ".join(names)))
    return {_AREAS[word] for word in words if word in _AREAS}


def risk_areas(path: str, outline: Outline) -> list[str]:
    """What the file's names suggest that it handles, and the sensitive calls it makes."""
    if is_auxiliary(path):
        return []
    areas = areas_named([path, *(one.name for one in outline.definitions)])
    if any(_AREAS.get(one.name.lower()) == "concurrency" for one in outline.references):
        areas.add("concurrency")
    areas.update(f"{kind} calls" for kind in outline.sinks)
    if outline.routes:
        areas.add("HTTP input")
    return sorted(areas)


def clusters_of(
    outlines: Mapping[str, Outline], graph: Graph, areas: Mapping[str, list[str]]
) -> list[Cluster]:
    members = defaultdict(list)
    for path in outlines:
        members[component_of(path)].append(path)
    clusters = []
    for name, paths in sorted(members.items()):
        uses: Counter[str] = Counter()
        for path in [path for path in paths if not is_auxiliary(path)] or paths:
            for one in outlines[path].definitions:
                if one.kind in ("class", "interface", "function") and one.name == one.qualified:
                    uses[one.name] += len(graph.callers.get((path, one.qualified), ()))
        external = Counter(module for path in paths for module in graph.external.get(path, ()))
        clusters.append(
            Cluster(
                name=name,
                files=paths,
                entities=[entity for entity, _ in uses.most_common()],
                external=[module for module, _ in external.most_common()],
                areas=sorted({area for path in paths for area in areas[path]}),
            )
        )
    return clusters
