"""Works out which known file, or package folder, an import means. No build file is read."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from posixpath import basename, dirname, splitext

from autoresearch.repo.paths import join_path
from autoresearch.repo.symbols.values import Import

_FAMILIES = {
    **dict.fromkeys((".jsx", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx"), ".js"),
    **dict.fromkeys((".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), ".c"),
    ".pyi": ".py",
    ".rake": ".rb",
}
_STANDS_FOR_FOLDER = {"__init__", "index", "mod"}
# These import a whole folder, which is then written with a final slash.
_BY_FOLDER = {".go", ".cs"}
_EXTENSION = re.compile(r"\.([cm]?[jt]sx?|php|rb)$")


def language_family(path: str) -> str:
    """One suffix for all the files that can import one another."""
    suffix = splitext(path)[1].lower()
    return _FAMILIES.get(suffix, suffix)


def folder_of(path: str) -> str:
    return f"{dirname(path) or '.'}/"


def imported_as(path: str) -> str:
    """What an import of this file leads to: the file, or its folder."""
    return folder_of(path) if language_family(path) in _BY_FOLDER else path


def package_of(path: str, module: str) -> str | None:
    """The dependency that an unresolved import names. None for the project's own or a standard module."""
    family = language_family(path)
    if module.startswith((".", "/", "@/", "~/", "node:")):
        return None
    if family == ".go":
        return "/".join(module.split("/")[:3]) if "." in module.partition("/")[0] else None
    if family in (".java", ".cs"):
        return None if re.match(r"(java|System)\b", module) else ".".join(module.split(".")[:2])
    if family == ".c":
        return module.strip("<>") if module.startswith("<") else None
    found = re.match(r"@[^/]+/[^/]+|[\w-]+", module)
    own = {".py": sys.stdlib_module_names, ".rs": {"crate", "self", "super", "std", "core"}}.get(family, ())
    return found[0] if found and found[0] not in own else None


class Resolver:
    def __init__(self, paths: Collection[str]) -> None:
        self._exact: dict[tuple[str, str], str] = {}
        self._by_ending: dict[tuple[str, str], set[str]] = defaultdict(set)
        packages = {dirname(path) for path in paths if basename(path) == "__init__.py"}
        for path in paths:
            family, name, target = language_family(path), _importable(path), imported_as(path)
            self._exact.setdefault((family, name), target)
            parts = name.split("/")
            for cut in range(len(parts)):
                # `import types` never means a module inside a Python package.
                if family != ".py" or "/".join(parts[:cut]) not in packages:
                    self._by_ending[family, "/".join(parts[cut:])].add(target)

    def targets(self, path: str, imported: Import) -> dict[str, list[str]]:
        """Each file or folder that the import reaches, with the names taken from it."""
        whole = self._find(path, imported.module)
        found: dict[str, list[str]] = {whole: []} if whole and not imported.names else {}
        for name in imported.names:
            # In Python, Rust and PHP the name may itself be a file.
            separator = "" if imported.module.endswith(".") else "/"
            inner = (
                None
                if language_family(path) == ".js"
                else self._find(path, imported.module + separator + name)
            )
            if target := inner or whole:
                found.setdefault(target, []).append(name)
        return found

    def _find(self, path: str, module: str) -> str | None:
        family = language_family(path)
        for name, is_exact in _readings(path, family, module):
            if is_exact and (family, name) in self._exact:
                return self._exact[family, name]
            if not is_exact and len(found := self._by_ending.get((family, name), ())) == 1:
                return next(iter(found))
        return None


def _importable(path: str) -> str:
    stem = splitext(path)[0]
    if language_family(path) in _BY_FOLDER or basename(stem) in _STANDS_FOR_FOLDER:
        return dirname(path) or "."
    return path if language_family(path) == ".c" else stem


def _readings(path: str, family: str, module: str) -> Iterator[tuple[str, bool]]:
    """What the module may be called, best first, and whether that is a whole path or only how one ends."""
    here = dirname(path)
    if family == ".py":
        name = module.lstrip(".").replace(".", "/")
        if dots := len(module) - len(module.lstrip(".")):
            yield join_path(here, "../" * (dots - 1), name), True
        elif name.partition("/")[0] not in sys.stdlib_module_names:
            yield name, False
    elif family == ".js":
        name = _EXTENSION.sub("", module).removesuffix("/index")
        if name.startswith("."):
            yield join_path(here, name), True
        elif name.startswith(("@/", "~/")):
            yield name[2:], False
    elif family in (".c", ".rb") or _EXTENSION.search(module):
        name = _EXTENSION.sub("", module.strip("<>"))
        yield from ((join_path(here, name), True), (name, False))
    elif family != ".go" or "." in module.partition("/")[0] or module.count("/") > 1:
        # The first parts name the project, and need not be folders.
        parts = re.split(r"/" if family == ".go" else r"::|[./\\]", module)
        for cut in range(len(parts)):
            is_own = family == ".rs" and parts[0] in ("crate", "super", "self")
            yield "/".join(parts[cut:]), cut == len(parts) - 1 and not is_own
