"""Finds what the programs on a PATH need in order to run, and nothing that merely lies beside them."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from autoresearch.sandbox.installations import is_personal, parts_beside, parts_of, real_path
from autoresearch.sandbox.libraries import libraries_of
from autoresearch.sandbox.wrappers import mentions_in

# The system's package manager keeps what these programs need in the system's own folders.
_PACKAGED = ("/usr/bin", "/usr/sbin", "/bin", "/sbin")


def _is_program(entry: os.DirEntry[str]) -> bool:
    return os.access(entry, os.X_OK) and entry.is_file()


class Toolchains:
    def __init__(self, home: Path, shown: Iterable[Path], libraries: Sequence[Path] = ()) -> None:
        """`shown` is what the sandbox holds anyway. `libraries` are the folders of LD_LIBRARY_PATH."""
        self._home, self._libraries = real_path(home), libraries
        self._shown = tuple(f"{real_path(path)}/" for path in shown)
        self._parts: dict[Path, list[Path]] = {}
        self._needs: dict[Path, list[Path]] = {}
        self._lock = threading.RLock()
        self.through_home: set[Path] = set()
        """Those of the needs so far that a script reaches through HOME."""

    def needs(self, folder: Path) -> list[Path]:
        """For a folder on PATH, or one that a variable such as JAVA_HOME names."""
        # A folder that we cannot read holds nothing that a command could have run.
        with self._lock, suppress(OSError):
            if folder not in self._needs:
                # Entered first, since virtual environments may name one another as their base.
                found = self._needs[folder] = []
                try:
                    found.extend(self._search(folder))
                finally:
                    found[:] = self._fewest(found)
        return self._needs[folder]

    def _fewest(self, paths: list[Path]) -> list[Path]:
        """Each costs time whenever a sandbox starts. One that another holds is needed only for its links."""
        folders = tuple(f"{path}/" for path in set(paths))
        return [
            path
            for path in dict.fromkeys(paths)
            if not (str(path).startswith(folders) and os.path.realpath(path).startswith(folders))
        ]

    def _search(self, folder: Path) -> Iterator[Path]:
        if is_personal(real_path(folder), self._home):
            return
        own = self._installation(folder) or self._installation(folder.parent)
        yield from own
        # /usr/bin has a thousand entries, for which `Path` is slow.
        with os.scandir(folder) as entries:
            programs = list(filter(_is_program, entries))
        shown = programs and not (folder / ".git").exists()
        if shown:
            yield folder
        seen: set[object] = set()
        is_packaged = os.path.realpath(folder) in _PACKAGED
        for program in programs:
            if program.is_symlink():
                if not os.path.realpath(program).startswith(self._shown):
                    yield from self._program(Path(program), seen)
            elif shown and not is_packaged:
                yield from self._program(Path(program), seen, installed=bool(own))
        for module in folder.parent.glob("lib/python3*/lib-dynload/*.so") if own else ():
            yield from self._linked(module, seen)

    def _program(self, path: Path, seen: set[object], *, installed: bool = False) -> Iterator[Path]:
        """The program, its installation, and whatever it hands over to."""
        target = real_path(path)
        if is_personal(target, self._home):
            return
        yield path
        if target in seen:
            return
        seen.add(target)
        if not (installed or str(target).startswith(self._shown)):
            yield from self._around(target, seen) or parts_beside(target, self._home)
        yield from self._linked(target, seen)
        for mention in mentions_in(target, self._home):
            if mention in seen or os.path.realpath(mention.path).startswith(self._shown):
                continue
            seen.add(mention)
            with suppress(OSError):
                if mention.is_run and mention.path.is_file():
                    needed = list(self._program(mention.path, seen))
                    # A virtual environment's Python is a link that leads out of it.
                    needed += self._around(mention.path, seen)
                else:
                    needed = self._around(mention.path / "*", seen) if mention.path.exists() else []
                if mention.through_home and needed and self._is_below_home(mention.path):
                    self.through_home.add(mention.path)
                yield from needed

    def _is_below_home(self, path: Path) -> bool:
        return path.is_relative_to(self._home) and not is_personal(path, self._home)

    def _linked(self, file: Path, seen: set[object]) -> Iterator[Path]:
        for library in libraries_of(file, self._libraries):
            if library not in seen:
                seen.add(library)
                target = real_path(library)
                # Even a library of the system's may be reached through a link that is not.
                yield Path(os.path.normpath(library))
                if not str(target).startswith(self._shown):
                    yield from self._linked(target, seen)

    def _around(self, path: Path, seen: set[object]) -> list[Path]:
        """The nearest installation that holds the path. Of nested packages of npm's, it is the outermost."""
        modules = [folder for folder in path.parents if folder.name == "node_modules"]
        for prefix in (modules[-1] / "*" if modules else path).parents:
            if parts := self._installation(prefix):
                is_new = (prefix,) not in seen
                seen.add((prefix,))
                extensions = prefix.glob("lib/python3*/lib-dynload/*.so") if is_new else ()
                return [*parts, *(needed for module in extensions for needed in self._linked(module, seen))]
        return []

    def _installation(self, prefix: Path) -> list[Path]:
        if prefix not in self._parts:
            self._parts[prefix] = []
            with suppress(OSError):
                self._parts[prefix] = parts = parts_of(prefix, self._home)
                if prefix / "pyvenv.cfg" in parts:
                    settings = (prefix / "pyvenv.cfg").read_text(errors="replace")
                    for base in re.findall(r"^home *= *(/.*)", settings, re.MULTILINE):
                        parts += self.needs(Path(base.strip()))
        return self._parts[prefix]
