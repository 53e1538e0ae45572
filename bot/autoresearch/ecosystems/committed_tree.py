"""The tree that tests ran in on another machine, for relating their reports to its files."""

import copy
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from pathlib import Path

from autoresearch.ecosystems.formats.junit import JVM_SUFFIXES
from autoresearch.ecosystems.results import MAX_DEPTH
from autoresearch.ecosystems.tested_tree import COLOUR, TestedTree

_PATH = re.compile(r"(?<![\w.@+~/\\-])(?:file://)?(?:/?[A-Za-z]:(?=[/\\]))?[\w.@+~/\\-]++")
_ABSOLUTE = re.compile(r"file://|/|[A-Za-z]:/")
_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini")
_LIBRARIES = {"site-packages", "node_modules"}


class CommittedTree(TestedTree):
    """Nothing is checked out. Where that machine kept the tree is told from the ends of its paths."""

    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        super().__init__(Path())
        self._paths, self._text = paths, read
        self._by_name = defaultdict[str, list[str]](list)
        self._folders = defaultdict[str, dict[str, bool]](dict)
        for path in paths:
            parts = path.split("/")
            self._by_name[parts[-1]].append(path)
            for depth, name in enumerate(parts, 1):
                self._folders["/".join(parts[: depth - 1])][name] = depth < len(parts)

    @property
    def python_projects(self) -> list[str]:
        """The folders that pytest's names may start from."""
        return [posixpath.dirname(p) for p in self._paths if posixpath.basename(p) in _PYTHON_PROJECT]

    def run_in(self, folder: str) -> "CommittedTree":
        other = copy.copy(self)
        other.folder = folder
        return other

    def ending_in(self, path: str) -> list[str]:
        """The files that a runner may mean by that path, from whichever folder it ran in."""
        return [
            each
            for each in self._by_name.get(posixpath.basename(path), ())
            if f"/{each}".endswith(f"/{path}")
        ]

    def locate(self, path: str) -> str:
        """Also the source of a class, by its full name."""
        stem = path.partition("$")[0].replace(".", "/")
        sources = [each for suffix in JVM_SUFFIXES for each in self.ending_in(stem + suffix) if "." in path]
        return super().locate(path) or (sources[0] if len(sources) == 1 else "")

    def _list(self, folder: str) -> dict[str, bool]:
        return self._folders.get(folder, {})

    def _read(self, path: str) -> str:
        return self._text(path)

    def strip(self, text: str) -> str:
        text = COLOUR.sub("", text)
        return _PATH.sub(self._relative, text) if "/" in text or "\\" in text else text

    def _relative(self, written: re.Match[str]) -> str:
        path = written[0].replace("\\", "/")
        parts = path.rsplit("/", MAX_DEPTH)
        is_ours = _ABSOLUTE.match(path) and _LIBRARIES.isdisjoint(parts)
        ends = ("/".join(parts[start:]) for start in range(1, len(parts))) if is_ours else [path]
        return next((end for end in ends if end in self._paths), written[0])
