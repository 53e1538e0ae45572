"""Reads from a failure which module or program could not be found."""

import posixpath
import re
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from autoresearch.ecosystems.python.environment import import_roots

_PYTHON_MODULE = re.compile(r"No module named '?([\w.]*\w)")
_PYTHON_MEMBER = re.compile(r"cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'")
_SPECIFIER = re.compile(
    r"(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|cannot load such file --"
    r"""|no required module provides package) ['"]?([^\s'";,]+)"""
)
_PROGRAM = re.compile(r": (?:line )?\d+: ([\w./+-]++): (?:command )?not found$", re.MULTILINE)
_FILE = re.compile(r"[\w./@+-]++")
_SUFFIXES = ("", ".js", ".ts", ".json", ".rb")
_ALIASES = ("@/", "~/", "#")
_MOST_IMPORTERS = 5


@dataclass(frozen=True)
class MissingImport:
    name: str
    paths: tuple[str, ...] = ()
    """Where the project would keep it, if it is the project's own."""
    is_external: bool = False
    """Whether it has to be installed. Otherwise the import may be a mistake in the code."""


def files_mentioned(text: str, paths: Collection[str]) -> list[str]:
    names = (posixpath.normpath(word.rstrip(".")) for word in _FILE.findall(text))
    return [name for name in dict.fromkeys(names) if name in paths]


def _is_own_name(name: str, paths: Collection[str]) -> bool:
    """Whether a file or folder of the project is called that, so that only the way to it may be wrong."""
    return any(name in posixpath.splitext(path)[0].split("/") for path in paths)


def _python(text: str, paths: Collection[str]) -> Iterator[MissingImport]:
    modules = _PYTHON_MODULE.findall(text)
    members = [f"{module}.{name}" for name, module in _PYTHON_MEMBER.findall(text)]
    roots = import_roots(paths) if modules or members else {}
    known = {*sys.stdlib_module_names, *(name for names in roots.values() for name in names)}
    for name in dict.fromkeys([*modules, *members]):
        top = name.partition(".")[0]
        homes = [root for root, names in roots.items() if top in names]
        places = (posixpath.join(home, f"{name.replace('.', '/')}.py") for home in homes or ["."])
        is_typo = bool(get_close_matches(top, known - {top}, 1, 0.85)) or any(
            sorted(top) == sorted(other) for other in known - {top}
        )
        is_external = name in modules and not (homes or is_typo or _is_own_name(top, paths))
        yield MissingImport(name, tuple(map(posixpath.normpath, places)), is_external)


def _by_specifier(text: str, paths: Collection[str]) -> Iterator[MissingImport]:
    for name in dict.fromkeys(_SPECIFIER.findall(text)):
        importers = files_mentioned(text, paths)[:_MOST_IMPORTERS] if name.startswith(".") else ["."]
        stems = [posixpath.normpath(posixpath.join(posixpath.dirname(each), name)) for each in importers]
        is_own = name.startswith(".") or name.endswith(_SUFFIXES[1:])
        places = tuple(stem + suffix for stem in stems for suffix in _SUFFIXES) if is_own else ()
        is_misplaced = name.startswith(_ALIASES) or _is_own_name(name.partition("/")[0], paths)
        yield MissingImport(name, places, not (is_own or is_misplaced))


def missing_imports(text: str, paths: Collection[str]) -> list[MissingImport]:
    """`paths` are the project's files, and those in `text` start from its root."""
    programs = (MissingImport(name, is_external=True) for name in _PROGRAM.findall(text))
    return [*_python(text, paths), *_by_specifier(text, paths), *programs]
