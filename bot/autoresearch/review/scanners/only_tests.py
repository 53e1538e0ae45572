"""Tells the files that are only tests from those that are named like tests and are part of the program."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import splitext

from autoresearch.ecosystems.registry import is_test_file
from autoresearch.repo.search import lines_with
from autoresearch.repo.symbols.imports import Resolver, imported_as, language_family
from autoresearch.repo.symbols.outline import outline_of
from autoresearch.repo.tree import Tree
from autoresearch.review.scanners import zizmor
from autoresearch.review.scanners.matches import Match, Version
from autoresearch.settings.severity import Severity

_MOST_MENTIONS = 1_000_000
# An import, or one line of a list of them.
_MAY_IMPORT = re.compile(r"""\b(?:import|from|require)\b|^[\w\s.,/"()-]*+$""")
# Go's compiler leaves these out of every program.
_GO_TEST = "_test.go"
_WHY_LOW = "It is LOW because it is in test code, which nothing outside the tests imports."


def _test_name(path: str) -> str:
    """The part of the path that an import from outside the tests has to spell."""
    *folders, name = path.split("/")
    return next((folder for folder in folders if is_test_file(f"{folder}/")), splitext(name)[0])


def _possible_importers(tree: Tree, name: str, families: Collection[str]) -> Iterator[str]:
    for path, line in lines_with(tree, name, whole_word=True, limit=_MOST_MENTIONS):
        document = language_family(path) in families and not is_test_file(path) and tree.document(path)
        if document and any(map(_MAY_IMPORT.search, document.lines[line - 1 : line])):
            yield path


def _imported(tree: Tree, paths: Collection[str]) -> set[str]:
    """Those that code outside the tests imports, directly or through other files with such names."""
    names, families = set(map(_test_name, paths)), set(map(language_family, paths))
    waiting = {path for name in names for path in _possible_importers(tree, name, families)}
    if not waiting:
        return set()
    resolver, reached = Resolver(tree.blobs), set[str]()
    tests = {path for path in tree.blobs if is_test_file(path) and not path.endswith(_GO_TEST)}
    while waiting:
        targets = {
            target
            for path in waiting
            for one in outline_of(path, tree.text(path)).imports
            # `import yaml` does not mean a fixture that is called `yaml.py`.
            if path in tests or any(name in part for name in names for part in (one.module, *one.names))
            for target in resolver.targets(path, one)
        }
        waiting = {path for path in tests - reached if imported_as(path) in targets}
        reached |= waiting
    return reached.intersection(paths)


def find_test_only_files(tree: Tree, paths: Collection[str]) -> set[str]:
    """The files that are named like tests, and that nothing outside the tests imports."""
    versions = (Version(path, document) for path in paths if (document := tree.document(path)))
    named = {one.path for one in versions if is_test_file(one.typed_path) and not zizmor.applies(one.path)}
    return named - _imported(tree, [path for path in named if not path.endswith(_GO_TEST)])


def lower_severity(match: Match) -> Match:
    """A match in such a file keeps its severity only if it is in code that answers requests."""
    hit = match.hit
    if hit.severity is Severity.LOW or (match.serves_requests and not hit.path.endswith(_GO_TEST)):
        return match
    hit = replace(hit, severity=Severity.LOW, description=f"{hit.description} {_WHY_LOW}")
    return replace(match, hit=hit)
