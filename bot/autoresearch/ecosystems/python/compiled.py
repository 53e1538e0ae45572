"""Notices an optional extension module that was not built. Its tests then skip on both sides, unseen."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from autoresearch.ecosystems.project import Project
from autoresearch.repo.paths import is_within

_SOURCES = (".c", ".cc", ".cpp", ".pyx")


def unbuilt_sources(project: Project, changed: Iterable[str], tree: Path) -> list[str]:
    """The changed files that its build script names, if the checkout has no compiled module."""
    script = project.read("setup.py") + project.read("build.py")
    words = set(re.findall(r"[\w.-]++", script))
    own = (path for path in changed if path.endswith(_SOURCES) and is_within(path, project.folder))
    named = [path for path in own if posixpath.basename(path) in words]
    return named if named and not any((tree / project.folder).rglob("*.so")) else []
