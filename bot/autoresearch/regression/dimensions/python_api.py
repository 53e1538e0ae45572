"""Compares a Python package's public API, without running any of it. Importing this needs griffe."""

import ast
import sys
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from tempfile import TemporaryDirectory

import griffe

from autoresearch.folders import SCRATCH_PREFIX
from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError
from autoresearch.regression.dimensions.checkout import SideRunner
from autoresearch.text.plaintext import count

MAX_FILE_MB = 8
MAX_PACKAGE_MB = 128
# Kinds left out break no caller: a new value for `__version__`, or a dropped annotation.
WORDING = {
    "OBJECT_REMOVED": "was removed",
    "OBJECT_CHANGED_KIND": "changed from {old.value} to {new.value}",
    "CLASS_REMOVED_BASE": "lost a base class",
    "PARAMETER_REMOVED": "lost the parameter {old.name}",
    "PARAMETER_MOVED": "takes {old.name} in another position",
    "PARAMETER_CHANGED_KIND": "now takes {old.name} as {new.kind.value}",
    "PARAMETER_CHANGED_DEFAULT": "changed the default of {old.name} from {old.default} to {new.default}",
    "PARAMETER_CHANGED_REQUIRED": "now requires {new.name}",
    "PARAMETER_ADDED_REQUIRED": "now requires {new.name}",
}


def compare(folder: str, base: SideRunner, candidate: SideRunner) -> tuple[str, list[str]]:
    try:
        old = _load(Path(folder), base, "base")
        public = _mark_public(old) if old else 0
        if not (old and public):
            raise UnmeasuredError(
                f"{folder} is not a package with a public API on the base. Check "
                "`regression.api_contract.python`."
            )
        new = _load(Path(folder), candidate, "change")
        breaks = list(_breaks(old, new)) if new else [f"The package {folder} was removed."]
    except (griffe.GriffeError, RecursionError) as error:
        problem = f"{folder} could not be analysed ({checkout.reason(error)})."
        raise UnmeasuredError(
            f"{problem} Compare it with `regression.api_contract.command` instead."
        ) from error
    return f"{count(public, 'public name')} in {folder}", breaks


def _load(folder: Path, side: SideRunner, label: str) -> griffe.Module | None:
    files = checkout.find(side.tree, ("*.py", "*.pyi"), folder)
    if not files or not folder.name.isidentifier():
        return None
    if sum(path.stat().st_size for path in files.values()) > MAX_PACKAGE_MB * 1_000_000:
        raise UnmeasuredError(f"{folder} is over {MAX_PACKAGE_MB} MB on the {label}. Name smaller packages.")
    # Griffe follows links and reads .pth files, so it is shown a copy of the sources and nothing else.
    with TemporaryDirectory(prefix=SCRATCH_PREFIX) as scratch:
        for name, path in files.items():
            copy = Path(scratch, folder.name, name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(_source(path, f"{folder / name} on the {label}"), encoding="utf-8")
        package = griffe.load(
            folder.name,
            search_paths=[scratch],
            try_relative_path=False,
            allow_inspection=False,
            resolve_aliases=True,
            resolve_external=False,
        )
    return package if isinstance(package, griffe.Module) else None


def _source(path: Path, where: str) -> str:
    """Parsed here, because griffe would pass over a module that it cannot parse without a word."""
    try:
        source = decode_source(checkout.read(path, MAX_FILE_MB))
        ast.parse(source)
    except (OSError, SyntaxError, ValueError, LookupError, MemoryError) as error:
        version = f"Python {sys.version_info.major}.{sys.version_info.minor}"
        problem = f"{where} cannot be read as {version} ({checkout.reason(error)})."
        raise UnmeasuredError(f"{problem} Fix its syntax, or run the gate on a newer Python.") from error
    return source


def _mark_public(module: griffe.Module) -> int:
    """Counts public names, adding what an `__init__` with no `__all__` imports from its own package."""
    public = 0
    for name, member in module.members.items():
        if isinstance(member, griffe.Module):
            public += _mark_public(member) if member.is_public else 0
            continue
        if isinstance(member, griffe.Alias) and module.is_init_module and module.exports is None:
            member.public = member.target_path.startswith(f"{module.path}.") and not name.startswith("_")
        public += member.is_public and not name.startswith("__")
    return public


def _breaks(old: griffe.Module, new: griffe.Module) -> Iterator[str]:
    for found in griffe.find_breaking_changes(old, new):
        if wording := WORDING.get(found.kind.name):
            yield f"{found.obj.path} {wording.format(old=found.old_value, new=found.new_value)}."
