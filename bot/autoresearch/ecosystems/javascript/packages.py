"""A package's manifest and test files, and the workspace that it belongs to."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any

from pydantic import Field, ValidationError

from autoresearch.ecosystems.interface import TEST_FOLDER
from autoresearch.ecosystems.project import Project
from autoresearch.repo.paths import relative_path
from autoresearch.values import Value

SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
TEST_MODULES = (
    r"(?:^|/)(?:test|test-[^/]*|[^/]*[._-]test|[^/]*\.spec|(?:test|__tests__)/[^/]+)\.[cm]?[jt]sx?$"
)
_PNPM_PACKAGES = re.compile(r"^packages:(.*+(?:\n[ \t#-].*+|\r?\n(?=[\r\n]))*+)", re.MULTILINE)


class PackageJson(Value):
    name: str = ""
    written: dict[str, object] = Field({}, alias="scripts")
    dependencies: dict[str, object] = Field({})
    development: dict[str, object] = Field({}, alias="devDependencies")
    optional: dict[str, object] = Field({}, alias="optionalDependencies")
    peers: dict[str, object] = Field({}, alias="peerDependencies")
    workspaces: Any = None
    manager: str = Field("", alias="packageManager")
    main: object = None
    exports: object = None
    jest: object = None
    mocha: object = None
    nyc: object = None

    @property
    def scripts(self) -> dict[str, str]:
        """Without npm's placeholder."""
        texts = {name: text for name, text in self.written.items() if isinstance(text, str)}
        return {name: text for name, text in texts.items() if "no test specified" not in text}

    @property
    def needs(self) -> set[str]:
        return {*self.dependencies, *self.development, *self.optional, *self.peers}


@lru_cache(maxsize=1024)
def _parse(text: str) -> PackageJson:
    try:
        return PackageJson.model_validate_json(text)
    except ValidationError:
        return PackageJson()


def package_json(project: Project) -> PackageJson:
    """An empty one, if there is none that can be read."""
    return _parse(project.read("package.json"))


def test_files(project: Project) -> list[str]:
    """With their helpers."""
    sources = (path for path in project.paths if path.endswith(SUFFIXES))
    return sorted(path for path in sources if TEST_FOLDER.search(path) or re.search(TEST_MODULES, path))


def settings_of(project: Project, tool: str) -> str:
    """The text of a tool's settings, as a pattern for its name finds them."""
    name = re.compile(rf"\.?(?:{tool})(?:rc|[.-](?:\w+\.)?config)[^/]*|test/(?:{tool})\.opts")
    files = sorted(filter(name.fullmatch, project.paths))
    return "\n".join([str(getattr(package_json(project), tool, "") or ""), *map(project.read, files)])


def _patterns(project: Project) -> list[str]:
    if listed := _PNPM_PACKAGES.search(project.read("pnpm-workspace.yaml")):
        return re.findall(r"[!\w.*@][\w.*@/-]*+", re.sub(r"#.*+", "", listed[1]))
    found = package_json(project).workspaces
    found = found.get("packages") if isinstance(found, dict) else found
    return list(map(str, found)) if isinstance(found, list) else []


def _matches(folder: str, pattern: str) -> bool:
    pattern = posixpath.normpath(pattern)
    if "**" in pattern:
        return fnmatchcase(f"{folder}/", pattern.replace("**/", "*").replace("**", "*").rstrip("*") + "*")
    return folder.count("/") == pattern.count("/") and fnmatchcase(folder, pattern)


def is_member(folder: str, patterns: list[str]) -> bool:
    matching = [pattern for pattern in patterns if _matches(folder, pattern.removeprefix("!"))]
    return bool(matching) and not any(pattern.startswith("!") for pattern in matching)


def members(root: Project) -> list[str]:
    """Their folders, from the workspace's."""
    patterns = _patterns(root)
    folders = root.folders_with(["package.json"]) if patterns else []
    return [folder for folder in folders if is_member(folder, patterns)]


def workspace_of(project: Project) -> Project:
    """Where its packages are installed from, which is the project itself unless a workspace lists it."""
    for above in list(project.upwards())[1:]:
        if is_member(relative_path(project.folder, above.folder), _patterns(above)):
            return above
    return project
