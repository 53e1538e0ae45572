"""What a Python project declares in pyproject.toml, setup.cfg and setup.py."""

import configparser
import posixpath
import re
import tomllib
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from autoresearch.ecosystems.nested import strings, table
from autoresearch.ecosystems.project import Project
from autoresearch.repo.manifests import python_package_name

PYTHON_ROOTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
_MOST_BYTES = 300_000
_NAME = re.compile(r"^[ \t]*+([A-Za-z0-9][\w.-]*+)", re.MULTILINE)
# setuptools passes over these folders when it looks for a project's package by itself.
_NO_PACKAGE = re.compile(
    r"ci|bin|debian|docs?|documentation|news|changelog|(?:unit_)?tests?|examples?|scripts|tools|utils?"
    r"|python|build|dist|venv|env|requirements|tasks|benchmarks?|_.*"
)


def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text) if len(text) < _MOST_BYTES else {}
    except (ValueError, RecursionError):
        return {}


def read_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False)
    # configparser takes quadratic time over a long line of spaces, and over many lines that are wrong.
    lines = [line for line in text.split("\n", 3000)[:3000] if len(line) < 1000]
    try:
        parser.read_file(lines)
    except (configparser.Error, AttributeError):
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def names_in(requirements: Iterable[str]) -> set[str]:
    return set(map(python_package_name, _NAME.findall("\n".join(requirements))))


class PythonManifest:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.toml = read_toml(project.read("pyproject.toml"))
        self.metadata = table(self.toml, "project")
        self.setup_cfg = read_ini(project.read("setup.cfg"))
        self.hatch_toml = read_toml(project.read("hatch.toml"))
        self._setup_py = project.read("setup.py")

    def tool(self, *keys: str) -> dict[str, Any]:
        return table(self.toml, "tool", *keys)

    def _in_setup_py(self, keyword: str) -> list[str]:
        return re.findall(rf"""\b{keyword} *+= *+["']([^"'\n]++)""", self._setup_py)

    @cached_property
    def name(self) -> str:
        tables = (self.metadata, self.tool("poetry"), table(self.setup_cfg, "metadata"))
        names = [name for each in tables for name in strings(each.get("name"))] or self._in_setup_py("name")
        return python_package_name(names[0]) if names else ""

    @property
    def requires_python(self) -> str:
        found = [
            *strings(self.metadata.get("requires-python")),
            *strings(self.tool("poetry", "dependencies").get("python")),
            *strings(table(self.setup_cfg, "options").get("python_requires")),
            *self._in_setup_py("python_requires"),
        ]
        return found[0] if found else ""

    @property
    def is_project(self) -> bool:
        """Not so where the files only configure a linter."""
        return bool(self.name or self.tool("poetry") or re.search(r"\bsetup *+\(", self._setup_py))

    @property
    def is_installable(self) -> bool:
        refusals = (("uv", "package"), ("poetry", "package-mode"), ("pdm", "distribution"))
        if any(self.tool(tool).get(key) is False for tool, key in refusals):
            return False
        if re.search(r"\bsetup *+\(", self._setup_py) or self.tool("flit", "metadata"):
            return True
        if "build-system" in self.toml or self.tool("setuptools") or not self.metadata:
            return bool(self.name)
        # With no word on how to build it, setuptools refuses all but the plainest layouts.
        folders = {path.partition("/")[0] for path in self.project.paths if "/" in path}
        packages = [name for name in folders if name.isidentifier() and not _NO_PACKAGE.fullmatch(name)]
        has_version = bool(self.metadata.keys() & {"version", "dynamic"})
        return has_version and ("src" in packages or len(packages) == 1)

    @cached_property
    def dependencies(self) -> list[str]:
        """Those of setup.py are not among them, and Poetry's are only named."""
        poetry = [name for name in self.tool("poetry", "dependencies") if name != "python"]
        legacy = table(self.setup_cfg, "options").get("install_requires", "").split("\n")
        return [*strings(self.metadata.get("dependencies")), *poetry, *filter(None, legacy)]

    @property
    def needed_names(self) -> set[str]:
        """The packages that it may depend on."""
        listed = self._setup_py.partition("install_requires")[2].partition("]")[0]
        return names_in([*self.dependencies, *re.findall(r"""["']([\w.-]++)""", listed)])

    @cached_property
    def extras(self) -> dict[str, list[str]]:
        written = re.findall(r"""["']([\w-]++)["'] *+:""", self._setup_py.partition("extras_require")[2])
        found = {
            **{name: [] for name in written},
            **table(self.setup_cfg, "options.extras_require"),
            **self.tool("poetry", "extras"),
            **table(self.metadata, "optional-dependencies"),
        }
        return {name: strings(value) for name, value in found.items()}

    @cached_property
    def groups(self) -> dict[str, list[Any]]:
        """Dependency groups, with each tool's older form of them."""
        poetry = self.tool("poetry", "group")
        found: dict[str, list[Any]] = {}
        for name, items in (
            *table(self.toml, "dependency-groups").items(),
            *self.tool("pdm", "dev-dependencies").items(),
            *((name, list(table(poetry, name, "dependencies"))) for name in poetry),
            ("dev", self.tool("uv").get("dev-dependencies")),
            ("dev", list(self.tool("poetry", "dev-dependencies")) or None),
        ):
            if isinstance(items, list):
                found.setdefault(name, []).extend(items)
        return found

    def in_groups(self, names: Iterable[str]) -> list[str]:
        """Their requirements, with those of the groups that they include."""
        groups = {python_package_name(name): items for name, items in self.groups.items()}
        requirements, pending = [], list(names)[::-1]
        while pending:
            for item in groups.pop(python_package_name(pending.pop()), ()):
                pending += strings(table(item).get("include-group"))
                requirements += [each for each in strings(item) if each[:1].isalnum()]
        return requirements

    @cached_property
    def pytest_settings(self) -> dict[str, Any] | None:
        toml = self.tool("pytest")
        places = (
            table(read_toml(self.project.read("pytest.toml")), "pytest"),
            table(read_ini(self.project.read("pytest.ini")), "pytest"),
            table(toml, "ini_options") or toml,
            table(read_ini(self.project.read("tox.ini")), "pytest"),
            table(self.setup_cfg, "tool:pytest"),
        )
        return next(filter(None, places), {} if "pytest.ini" in self.project.paths else None)

    def pytest_words(self, key: str) -> list[str]:
        return " ".join(strings((self.pytest_settings or {}).get(key))).split()

    def requirements_in(self, files: Iterable[str]) -> str:
        """The text of these requirements files, and of those that they include."""
        texts, pending = dict[str, str](), list(files)
        while pending:
            if (path := posixpath.normpath(pending.pop())) not in texts:
                texts[path] = self.project.read(path)
                included = re.findall(r"(?m)^(?:-r|--requirement)[ =]*+(\S++)", texts[path])
                pending += [posixpath.join(posixpath.dirname(path), each) for each in included]
        return "\n".join(texts.values())
