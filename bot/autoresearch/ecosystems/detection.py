"""Inferring how to run a project's tests from its files."""

import re
import shlex
import tomllib
from collections.abc import Callable, Collection

from autoresearch.ecosystems.conventions import PYTHON_TEST, Detected
from autoresearch.ecosystems.javascript import detect_javascript
from autoresearch.ecosystems.results import REPORT

PYTEST = f"python -m pytest -q --continue-on-collection-errors -p no:cacheprovider --junitxml={REPORT}"
PYTHON_ROOTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")
OTHER_ROOTS = ("package.json", "go.mod", "Cargo.toml")
TEST_EXTRAS = ("test", "tests", "testing", "dev")
REQUIREMENTS = re.compile(
    r"(?:(?:dev|tests?)[-_])?requirements(?:[-_/](?:base|dev|tests?|testing))?\.txt|tests?/requirements\.txt"
)
# With both streams in one, each binary's name comes just before its results.
CARGO = "cargo test --workspace --no-fail-fast 2>&1"


def detect(
    paths: Collection[str], read: Callable[[str], str], *, has_pytest: Callable[[], bool]
) -> list[Detected]:
    """One entry for each ecosystem at the root of a tree that has tests."""
    own = {path for path in paths if not re.search(r"(?:^|/)(?:node_modules|vendor|testdata)/", path)}
    found = [_python(own, read, has_pytest), detect_javascript(own, read)]
    if "go.mod" in own and any(path.endswith("_test.go") for path in own):
        found.append(Detected("go", "go mod download", "go test -json -count=1 ./..."))
    rust = (path for path in sorted(own) if path.endswith(".rs"))
    if "Cargo.toml" in own and any(re.search(r"#\[(?:\w+::)?\w*test\b|```", read(path)) for path in rust):
        found.append(Detected("cargo", "cargo fetch", CARGO))
    return [detected for detected in found if detected]


def _python(paths: set[str], read: Callable[[str], str], has_pytest: Callable[[], bool]) -> Detected | None:
    tests = [path for path in paths if PYTHON_TEST.search(path)]
    if paths.isdisjoint(PYTHON_ROOTS) and not paths.isdisjoint(OTHER_ROOTS):
        # Deeper in a project of another language, they belong to some tool or example.
        tests = [path for path in tests if "/" not in path or path.startswith(("test/", "tests/"))]
    # unittest finds these by itself, and pytest has to be told.
    plain = any(re.fullmatch(r"(?:[^/]+/)?tests\.py|test\.py", path) for path in paths)
    if not tests and not plain:
        return None
    test = PYTEST if tests else f"{PYTEST} -o 'python_files=test.py tests.py'"
    return Detected("pytest", "" if has_pytest() else _pip_install(paths, read), test)


def _pip_install(paths: set[str], read: Callable[[str], str]) -> str:
    try:
        manifest = tomllib.loads(read("pyproject.toml")) if "pyproject.toml" in paths else {}
    except (tomllib.TOMLDecodeError, RecursionError):
        manifest = {}
    words = ["python", "-m", "pip", "install", "-q"]
    if "setup.py" in paths or manifest.keys() & {"project", "build-system"}:
        extras = _table(_table(manifest, "project"), "optional-dependencies")
        legacy = "".join(read(path) for path in ("setup.py", "setup.cfg") if path in paths)
        named = re.findall(r"""(?m)(?:["']|^)(\w++)(?:["']:| =)""", legacy.partition("extras_require")[2])
        extra = next((name for name in TEST_EXTRAS if name in extras or name in named), "")
        words += ["-e", f".[{extra}]" if extra else "."]
    for path in sorted(filter(REQUIREMENTS.fullmatch, paths)):
        words += ["-r", path]
    return shlex.join([*words, *_group(_table(manifest, "dependency-groups")), "pytest"])


def _group(groups: dict[str, object]) -> list[str]:
    """The requirements of the test group, spelled out, since only recent versions of pip know groups."""
    requirements = []
    pending = [name for name in TEST_EXTRAS if name in groups][:1]
    while pending:
        items = groups.pop(pending.pop(), None)
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                pending.append(str(item.get("include-group")))
            elif isinstance(item, str) and item[:1].isalnum():
                requirements.append(item)
    return requirements


def _table(table: dict[str, object], key: str) -> dict[str, object]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}
