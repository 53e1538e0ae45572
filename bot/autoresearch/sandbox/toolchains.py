"""Finds what the programs on a PATH need in order to run, and nothing that merely lies beside them.

An installation is known by a landmark, and only its listed parts are taken: never the whole folder, which
may also be a project or hold a registry's token.
"""

import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

USUAL_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share")
_FURTHER_PARTS = {
    "pyvenv.cfg": ("pyvenv.cfg",),
    "lib/python3*/os.py": (),
    "lib/pypy3*/os.py": (),
    "conda-meta": ("conda-meta", "condabin", "compiler_compat", "*-conda-*", "go", "ssl/cacert.pem"),
    "libexec/*env-exec": ("shims", "versions", "version", "plugins", "*env.d"),  # pyenv and its kin
    "shims": ("shims", "versions", "version"),
    "include/node": (),
    "lib/node_modules": (),
    "pkg/tool": ("src", "pkg", "api", "misc", "VERSION", "go.env"),  # Go
    "toolchains/*/lib/rustlib": ("toolchains", "settings.toml", "update-hashes", "downloads", "tmp"),
    "lib/rustlib": (),
    "lib/ruby": (),
    "lib/jvm.cfg": ("conf", "jmods", "release"),
    "boot/plexus-classworlds*": ("boot", "conf/logging"),  # Maven
    "lib/gradle-launcher*": (),
    "host/fxr": ("dotnet", "host", "sdk", "sdk-manifests", "shared", "packs"),
    "Cellar": ("Cellar", "opt"),
}


def real(path: Path) -> Path:
    """Unlike `resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def _is_program(entry: os.DirEntry[str]) -> bool:
    return os.access(entry, os.X_OK) and entry.is_file()


class Toolchains:
    def __init__(self, home: Path, shown: Iterable[Path]) -> None:
        """`shown` is what the sandbox holds anyway."""
        self._home = real(home)
        self._shown = tuple(f"{real(path)}/" for path in shown)
        self._parts: dict[Path, list[Path]] = {}
        self._needs: dict[Path, list[Path]] = {}
        self._lock = threading.RLock()

    def needs(self, folder: Path) -> list[Path]:
        """For a folder on PATH, or one that a variable such as JAVA_HOME names."""
        # A folder that we cannot read holds nothing that a command could have run.
        with self._lock, suppress(OSError):
            if folder not in self._needs:
                # Entered first, since virtual environments may name one another as their base.
                self._needs[folder] = []
                self._needs[folder].extend(self._search(folder))
        return self._needs[folder]

    def _search(self, folder: Path) -> Iterator[Path]:
        if self._is_personal(real(folder)):
            return
        yield from self._installation(folder) or self._installation(folder.parent)
        # /usr/bin has a thousand entries, for which `Path` is slow.
        with os.scandir(folder) as entries:
            programs = list(filter(_is_program, entries))
        if programs and not (folder / ".git").exists():
            yield folder
        for link in (program.path for program in programs if program.is_symlink()):
            target = os.path.realpath(link)
            if not (target.startswith(self._shown) or self._is_personal(Path(target))):
                yield Path(link)
                yield from next(filter(None, map(self._installation, Path(target).parents)), [])

    def _is_personal(self, path: Path) -> bool:
        holds_home = (self._home / ".local").is_relative_to(path) or path == self._home / ".local/share"
        return holds_home or ".git" in path.parts or path == Path("/tmp")

    def _installation(self, prefix: Path) -> list[Path]:
        if prefix not in self._parts:
            self._parts[prefix] = self._parts_of(prefix)
        return self._parts[prefix]

    def _parts_of(self, prefix: Path) -> list[Path]:
        root = real(prefix)
        if self._home.is_relative_to(root):
            return []
        kinds = [further for landmark, further in _FURTHER_PARTS.items() if any(prefix.glob(landmark))]
        patterns = set(USUAL_PARTS).union(*kinds) if kinds else ()
        parts = [
            part
            for pattern in patterns
            for part in prefix.glob(pattern)
            if real(part).parent.is_relative_to(root) and not self._is_personal(real(part))
        ]
        if prefix / "pyvenv.cfg" in parts:
            settings = (prefix / "pyvenv.cfg").read_text(errors="replace")
            for base in re.findall(r"^home *= *(/.*)", settings, re.MULTILINE):
                parts += self.needs(Path(base.strip()))
        return parts
