"""Finds the file of the repository that a SARIF address means."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from autoresearch.repo.paths import join_path
from autoresearch.review.scanners.sarif_format import Address, SarifRun

_FILE_SCHEME = re.compile(r"^file:(//[^/]*)?", re.IGNORECASE)
_DRIVE = re.compile(r"^/?[A-Za-z]:(?=/)")
# An installed package has its own setup.py or index.js, which is not the repository's.
_INSTALLED = re.compile(r"/(?:site-packages|dist-packages|node_modules|pkg/mod|\.cargo/registry)/")


class Placement(NamedTuple):
    paths: tuple[str, ...] = ()
    """The files that it could mean."""
    certain: bool = False


def _plain(uri: str) -> str:
    return _DRIVE.sub("", unquote(_FILE_SCHEME.sub("", uri)).replace("\\", "/"))


def _shared_parts(one: str, other: str) -> int:
    pairs = list(zip(reversed(one.split("/")), reversed(other.split("/")), strict=False))
    return next((count for count, (a, b) in enumerate(pairs) if a != b), len(pairs))


class RepositoryPaths:
    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = root
        self._tops = [_plain(top.as_posix()).rstrip("/") + "/" for top in (root.absolute(), root.resolve())]
        self._paths = set(paths)
        self._by_name = defaultdict(list)
        for path in sorted(self._paths):
            self._by_name[posixpath.basename(path)].append(path)
        self._find = lru_cache(maxsize=4096)(self._search)

    def place(self, run: SarifRun, address: Address) -> Placement:
        if not address.uri and 0 <= address.index < len(run.artifacts):
            address = run.artifacts[address.index].location
        parts, bases = [address.uri], dict(run.original_uri_base_ids)
        while base := bases.pop(address.uri_base_id, None):
            address = base
            parts.append(base.uri)
        return self._find(tuple(parts), run.invocations[0].working_directory.uri if run.invocations else "")

    def _exists(self, path: str) -> bool:
        """A file that is only in the checkout, such as a build's output, is no part of the change."""
        inside = not path.startswith(("/", "../"))
        with suppress(OSError):
            return path in self._paths or (inside and (self._root / path).is_file())
        return False

    def _search(self, parts: tuple[str, ...], working_folder: str) -> Placement:
        path = relative = ""
        for part in parts:
            path = join_path(_plain(part), path)
            relative = relative if posixpath.isabs(path) else path
        folder = _plain(working_folder).rstrip("/") + "/" if working_folder else ""
        path = join_path(folder, path)
        exact = [path.removeprefix(top) for top in self._tops]
        if not any(map(self._exists, exact)) and not relative and _INSTALLED.search(path):
            return Placement()
        # A base outside the root is the same checkout, as another machine or a container saw it.
        steps = path.split("/")[-100:]
        endings = ["/".join(steps[n:]) for n in range(1, len(steps))] if posixpath.isabs(path) else []
        if relative:
            endings = [ending for ending in endings if len(ending) > len(relative)]
        found = next(filter(self._exists, [*exact, path.removeprefix(folder), *endings, relative]), "")
        if found and (relative or found not in endings):
            return Placement((found,), certain=True)
        return self._by_ending(relative or path.removeprefix(folder), found)

    def _by_ending(self, path: str, found: str) -> Placement:
        """For a tool that ran in a subfolder. `found` is a file whose whole path ends the one given."""
        named = self._by_name.get(posixpath.basename(path), ())
        shared = {other: _shared_parts(path, other) for other in named}
        most = max(shared.values(), default=0)
        if found and found.count("/") + 1 >= most:
            return Placement((found,), certain=True)
        best = tuple(other for other in named if shared[other] == most)
        # The first folder of an absolute path may be where a container has the subfolder.
        whole = most >= path.count("/") + (-1 if posixpath.isabs(path) else 1)
        return Placement(best, certain=len(best) == 1 and (whole or most > 1))
