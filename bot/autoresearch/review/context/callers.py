"""Finds the code that calls what a change touches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.search import files_using
from autoresearch.repo.symbols.imports import language_family
from autoresearch.repo.symbols.languages import is_source
from autoresearch.repo.symbols.values import Definition, Outline
from autoresearch.repo.target import ReviewTarget
from autoresearch.text.plaintext import one_line

_CANDIDATES_PER_NAME = 60
_CALLERS_PER_NAME = 4
_SHORTEST_NAME = 3


def _may_call(user: str, text: str, home: str) -> bool:
    """A common name such as `Connect` has many owners. Our caller is next door, or names the module."""
    source = PurePosixPath(home)
    knows_of = PurePosixPath(user).parent == source.parent or any(
        name and name in text for name in (source.stem, source.parent.name)
    )
    return user != home and knows_of and language_family(user) == language_family(home)


class Caller(NamedTuple):
    name: str
    path: str
    line: int
    inside: Definition | None

    def __str__(self) -> str:
        inside = f" in {self.inside.signature}" if self.inside else ""
        return one_line(f"{self.name} <- {self.path}:{self.line}{inside}")


class Callers:
    """Matches by name alone, so a prompt must call these likely callers."""

    def __init__(self, target: ReviewTarget, names: Mapping[str, Collection[str]]) -> None:
        """`names` holds, by path, the definitions that the change touches there."""
        self._names = names
        self._sites: dict[tuple[str, str], list[Caller]] = defaultdict(list)
        self.outlines: dict[str, Outline] = {}
        homes = defaultdict(list)
        for path, touched in names.items():
            for name in touched:
                homes[name].append(path)
        mentions = defaultdict(set)
        wanted = [name for name in homes if len(name) >= _SHORTEST_NAME]
        for name, paths in files_using(target.head, wanted, _CANDIDATES_PER_NAME).items():
            for path in filter(is_source, paths):
                mentions[path].add(name)
        for user, mentioned in sorted(mentions.items()):
            document = target.document(user)
            calls = [
                (home, name)
                for name in mentioned
                for home in homes[name][:_CANDIDATES_PER_NAME]
                if self._has_room(home, name, user) and document and _may_call(user, document.text, home)
            ]
            if calls:
                self._read(target, user, calls)

    def _has_room(self, home: str, name: str, user: str) -> bool:
        """Tests have their own, so that neither kind crowds out the other."""
        alike = (is_test_file(site.path) == is_test_file(user) for site in self._sites[home, name])
        return sum(alike) < _CALLERS_PER_NAME

    def _read(self, target: ReviewTarget, user: str, calls: Collection[tuple[str, str]]) -> None:
        outline, names = target.outline(user), {name for _, name in calls}
        first_uses = {r.name: r for r in reversed(outline.references) if r.name in names}
        if first_uses:
            self.outlines[user] = outline.but(references=tuple(first_uses.values()))
        for home, name in calls:
            if reference := first_uses.get(name):
                caller = outline.enclosing(reference.line)
                self._sites[home, name].append(Caller(name, user, reference.line, caller))

    def of(self, path: str) -> list[list[Caller]]:
        """For each definition that the change touches there, its callers in other files."""
        return [self._sites.get((path, name), []) for name in sorted(self._names.get(path, ()))]

    def describe(self, paths: Iterable[str], limit: int) -> str:
        """At most `limit` characters. Files that are shown anyway are left out."""
        shown = dict.fromkeys(paths)
        sites = (site for path in shown for some in self.of(path) for site in some)
        texts = dict.fromkeys(str(site) for site in sites if site.path not in shown)
        return "".join(f"{text}\n" for text in texts)[:limit].rpartition("\n")[0]
