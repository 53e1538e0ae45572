"""pytest's node ids, rebuilt from JUnit XML, where both "/" and "::" have become dots."""

import posixpath
import re
from functools import cache
from pathlib import PurePosixPath

from autoresearch.ecosystems.results import MAX_DEPTH, CaseOutcome, CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree

DOCTEST_SUFFIXES = (".txt", ".rst", ".md")


class NodeIds:
    def __init__(self, template: str, checkout: TestedTree) -> None:
        self._checkout = checkout
        # Names are relative to pytest's rootdir, which can be any folder above a path in the command.
        paths = map(PurePosixPath, re.findall(r"[\w./-]+", template))
        folders = {checkout.from_root(str(folder)) for path in paths for folder in (path, *path.parents)}
        above = [str(folder) for folder in PurePosixPath(checkout.folder, "_").parents][:-1]
        self._roots = [*above, "", *sorted(filter(checkout.entries, folders))]
        self._locate = cache(self._search)

    def case(self, classname: str, name: str) -> CaseResult | None:
        """None if the names lead to no Python file. A whole module has a name and no class name."""
        located = self._locate(classname or name)
        if not located:
            return None
        file, classes = located
        if not classname:
            return CaseResult(
                id="::".join([file, *classes]), outcome=CaseOutcome.PASS, file=file, names=classes
            )
        function, bracket, _ = name.partition("[")
        return CaseResult(
            id="::".join([file, *classes, name]),
            outcome=CaseOutcome.PASS,
            file=file,
            names=(*classes, function),
            family="::".join([file, *classes, function]) if bracket else "",
        )

    def _search(self, dotted: str) -> tuple[str, tuple[str, ...]] | None:
        parts = tuple(dotted.split(".", MAX_DEPTH))
        return next(filter(None, (self._descend(root, parts) for root in self._roots)), None)

    def _descend(self, folder: str, parts: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
        entries = self._checkout.entries(folder)
        # The name of a file or folder may have dots of its own.
        for taken in range(len(parts), 0, -1):
            name, rest = ".".join(parts[:taken]), parts[taken:]
            path = posixpath.join(folder, name)
            if entries.get(name) and (found := self._descend(path, rest)):
                return found
            if entries.get(f"{name}.py") is False:
                return f"{path}.py", rest
            if entries.get(name) is False and name.endswith(DOCTEST_SUFFIXES):
                return path, rest
        return None
