"""Which files declare a project's dependencies, and which pin them."""

import re
from fnmatch import translate

_PYTHON = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pixi.lock")
_NODE = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")
_LOCK_FILES: dict[str, tuple[str, ...]] = {
    "package.json": _NODE,
    "pnpm-workspace.yaml": ("pnpm-lock.yaml",),
    "pyproject.toml": _PYTHON,
    "Pipfile": ("Pipfile.lock",),
    "Cargo.toml": ("Cargo.lock",),
    "go.mod": ("go.sum",),
    "go.work": ("go.work.sum",),
    "Gemfile": ("Gemfile.lock",),
    "*.gemspec": ("Gemfile.lock",),
    "composer.json": ("composer.lock",),
    "pubspec.yaml": ("pubspec.lock",),
    "mix.exs": ("mix.lock",),
    "Podfile": ("Podfile.lock",),
    "Package.swift": ("Package.resolved",),
    **dict.fromkeys(("deno.json", "deno.jsonc"), ("deno.lock",)),
    **dict.fromkeys(("build.gradle", "build.gradle.kts", "*.versions.toml"), ("gradle.lockfile",)),
    **dict.fromkeys(
        ("*.csproj", "*.fsproj", "*.vbproj", "Directory.Packages.props"), ("packages.lock.json",)
    ),
    **dict.fromkeys(("pom.xml", "packages.config", "*.nuspec", "*.vcxproj", "setup.py", "setup.cfg"), ()),
}
_MANIFESTS = [(re.compile(translate(pattern)), locks) for pattern, locks in _LOCK_FILES.items()]
_ALL_LOCK_FILES = {name for names in _LOCK_FILES.values() for name in names}
_REQUIREMENTS = re.compile(
    r"(?:^|/)(?:(?=[^/]*(?:requirements|constraints))[^/]*|requirements/[^/]+)\.(?:txt|in)$"
)
WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_ACTION_FILES = ("action.yml", "action.yaml")


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def is_manifest(path: str) -> bool:
    """Some manifests are programs too, such as setup.py and build.gradle."""
    return bool(_REQUIREMENTS.search(path)) or any(pattern.match(_name(path)) for pattern, _ in _MANIFESTS)


def is_lock_file(path: str) -> bool:
    return _name(path) in _ALL_LOCK_FILES


def is_workflow(path: str) -> bool:
    """A workflow or an action's definition, which depend on the actions that they use."""
    return bool(WORKFLOW_FILE.fullmatch(path)) or _name(path) in _ACTION_FILES


def lock_files_of(manifest_path: str) -> tuple[str, ...]:
    """Names without a folder: in a workspace the lock file is in a folder above the manifest."""
    return next((locks for pattern, locks in _MANIFESTS if pattern.match(_name(manifest_path))), ())


def line_naming(package: str, version: str, text: str) -> int:
    """Of a manifest or a lock file. The first, if none names the package."""
    # Maven's `group:artifact` is spread over two lines, and Python takes `-`, `_` and `.` for the same.
    words = re.split(r"[-_.]", package.rpartition(":")[2])
    name = re.compile(rf"(?<![\w.@-]){'[-_.]'.join(map(re.escape, words))}(?![\w./-])", re.IGNORECASE)
    lines = text.split("\n")
    naming = [index for index, line in enumerate(lines) if name.search(line)]
    # A lock file also names a package wherever it is needed. Its own entry is the one with the version.
    exact = (i for span in (1, 2) for i in naming if version in "".join(lines[i : i + span]))
    return next(exact, naming[0] if naming else 0) + 1


def python_package_name(name: str) -> str:
    """In the normal form of PEP 503."""
    return re.sub(r"[-_.]+", "-", name).lower()
