"""Where a Python project's tests are, and which of them belong to projects inside it."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from autoresearch.ecosystems.interface import TEST_FOLDER
from autoresearch.ecosystems.python.manifest import PYTHON_ROOTS, PythonManifest
from autoresearch.repo.paths import is_within

TEST_MODULES = r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$"
_OTHER_ROOTS = ("package.json", "go.mod", "Cargo.toml")
# unittest finds these by itself, and pytest has to be told.
_PLAIN_MODULE = re.compile(r"(?:^|/)tests\.py$|^test\.py$")
# A script such as `load_test.py` has a test's name, and none of these.
_HAS_TESTS = re.compile(r"def test|pytest|unittest|TestCase|import \*|\bTest\w|>>> |\A\s*+\Z")


def is_under(path: str, folders: Iterable[str]) -> bool:
    return any(is_within(path, folder) for folder in folders)


class TestLayout:
    def __init__(self, manifest: PythonManifest) -> None:
        self.manifest, self._project = manifest, manifest.project

    @cached_property
    def manage_py(self) -> str:
        """Django's script, beside the project's manifest or one folder down."""
        paths = self._project.paths
        found = (path for path in paths if posixpath.basename(path) == "manage.py" and path.count("/") < 2)
        own = (p for p in found if not is_under(p, self.nested) and "django" in self._project.read(p))
        return min(own, key=lambda path: (path.count("/"), path), default="")

    @cached_property
    def _candidates(self) -> list[str]:
        paths = self._project.paths
        return sorted(path for path in paths if re.search(TEST_MODULES, path) or _PLAIN_MODULE.search(path))

    def _stands_alone(self, folder: str) -> bool:
        inner, outer = self._project.at(folder), self._project
        if TEST_FOLDER.search(f"{posixpath.dirname(folder)}/"):
            return False
        if PythonManifest(inner).is_project:
            return True
        if TEST_FOLDER.search(f"{folder}/") or self.manifest.is_project:
            return False
        if outer.paths.isdisjoint(PYTHON_ROOTS):
            return True
        return "requirements.txt" in inner.paths and "__init__.py" not in inner.paths

    @cached_property
    def nested(self) -> list[str]:
        """The folders of the outermost projects inside it that have tests."""
        with_tests = {str(folder) for path in self._candidates for folder in PurePosixPath(path).parents}
        found: list[str] = []
        for folder in self._project.folders_with(PYTHON_ROOTS):
            if folder in with_tests and not is_under(folder, found) and self._stands_alone(folder):
                found.append(folder)
        return found

    @cached_property
    def _own(self) -> list[str]:
        paths, tests = self._project.paths, [p for p in self._candidates if not is_under(p, self.nested)]
        if paths.isdisjoint(PYTHON_ROOTS) and not paths.isdisjoint(_OTHER_ROOTS) and not self.manage_py:
            # Deeper in a project of another language, they belong to some tool or example.
            return [
                path
                for path in tests
                if path.startswith(("test/", "tests/")) or path.count("/") <= bool(_PLAIN_MODULE.search(path))
            ]
        return tests

    @cached_property
    def modules(self) -> list[str]:
        """Its own files that pytest would collect."""
        named = (path for path in self._own if not _PLAIN_MODULE.search(path))
        return [p for p in named if TEST_FOLDER.search(p) or _HAS_TESTS.search(self._project.read(p))]

    @cached_property
    def plain_modules(self) -> list[str]:
        plain = filter(_PLAIN_MODULE.search, self._own)
        return [path for path in plain if path.count("/") < 2 or "def test" in self._project.read(path)]
