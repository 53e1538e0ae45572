"""Chooses among the Pythons that are installed. None is ever downloaded."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

_CLAUSE = re.compile(r"(\^|~=?|[<>]=?|[!=]=)? *+(\d{1,3})(?:\.(\d{1,3}))?(\.\d{1,3})?")
_NAME = re.compile(r"python3\.(\d{1,2})")
# The oldest that our helpers run on.
_OLDEST_MINOR = 7


def _meets(minor: int, operator: str, major: str, wanted: str, patch: str) -> bool:
    version = (3, minor) if wanted else (3,)
    bound = (int(major), int(wanted)) if wanted else (int(major),)
    if operator in ("^", ">=", ">") or (operator == "~=" and not patch):
        return version >= bound
    if operator in ("<", "<="):
        return version < bound or (version == bound and (operator == "<=" or patch not in ("", ".0")))
    return (version != bound or bool(patch)) if operator == "!=" else version == bound


def allows(requirement: str, minor: int) -> bool:
    """Whether some release of Python 3.minor meets it, in the standard notation or Poetry's."""
    return any(
        all(_meets(minor, *clause) for clause in _CLAUSE.findall(choice))
        for choice in requirement.split("||")
    )


def _minor_of(python: str, folder: Path, env: Mapping[str, str]) -> int:
    """0 if it does not run, as pyenv's stand-in for a version that is not selected does not."""
    try:
        said = subprocess.run([python, "-V"], cwd=folder, env=env, capture_output=True).stdout
    except OSError:
        return 0
    return int(found[1]) if (found := re.match(rb"Python 3\.(\d+)", said)) else 0


def _installed(env: Mapping[str, str]) -> Iterator[tuple[int, Path]]:
    """Those on PATH, and pyenv's. The sandbox shows both."""
    for folder in filter(Path.is_absolute, map(Path, os.get_exec_path(env))):
        pattern = "../versions/3*/bin/python3.*" if folder.name == "shims" else "python3.*"
        for path in sorted(folder.glob(pattern), reverse=True):
            if (name := _NAME.fullmatch(path.name)) and int(name[1]) >= _OLDEST_MINOR:
                yield int(name[1]), Path(os.path.normpath(path))


def choose_python(env: Mapping[str, str], folder: Path, requirement: str = "", pin: str = "") -> str | None:
    """The nearest to the pin, or else to the user's own, among those that the project allows."""
    path = env.get("PATH", "")
    own = shutil.which("python", path=path) or shutil.which("python3", path=path)
    if not (own and (requirement or pin)):
        return own
    usual = _minor_of(own, folder, env)
    wanted = int(found[1]) if (found := re.match(r"3\.(\d{1,2})", pin)) else usual
    if wanted == usual and allows(requirement, usual):
        return own
    allowed = [each for each in [(usual, Path(own)), *_installed(env)] if allows(requirement, each[0])]
    allowed.sort(key=lambda each: (abs(each[0] - wanted), each[0]))
    return next((str(p) for minor, p in allowed if _minor_of(str(p), folder, env) == minor), own)
