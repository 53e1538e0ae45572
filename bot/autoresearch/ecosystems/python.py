"""Python, with pytest. python_environment.py keeps the two sides' code apart."""

import re
import shlex
import tomllib
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.command_line import files_of, flags, options, quote, unique, unless_reporting
from autoresearch.ecosystems.interface import (
    TEST_FOLDER,
    TRIPWIRE,
    Ecosystem,
    SuiteCommands,
    TestRunner,
    insert,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import REPORT, CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.shell_syntax import unquote

# `--maxfail=0` undoes a `-x` in the project's own options, which would leave tests unreached.
PYTEST = f"python -m pytest -q --continue-on-collection-errors --maxfail=0 --junitxml={REPORT}"

PYTHON_ROOTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")

OTHER_ROOTS = ("package.json", "go.mod", "Cargo.toml")

TEST_EXTRAS = ("test", "tests", "testing", "dev")

REQUIREMENTS = re.compile(
    r"(?:(?:dev|tests?)[-_])?requirements(?:[-_/](?:base|dev|tests?|testing))?\.txt|tests?/requirements\.txt"
)

# pytest compiles -k recursively.
MAX_KEYWORDS = 200

# An unknown long option is taken to have a value. At worst a path is kept, and more tests run.
PYTEST_VALUED = (
    r"-[qvxsl]*[kmpcoWnr]|--(?!(?:quiet|verbose|exitfirst|showlocals|strict|strict-\w+|no-[\w-]+|disable-[\w-]+"
    r"|doctest-modules|continue-on-collection-errors|cache-clear|full-trace|runxfail|cov-branch)$)[\w-]+"
)
_SKIPPED_EXAMPLE = re.compile(r"# *doctest: *\+SKIP\b.*")
# A script such as `load_test.py` has a test's name, and none of these.
_HAS_TESTS = re.compile(r"def test|pytest|unittest|TestCase|import \*|\bTest\w|>>> |\A\s*+\Z")


def _detect(project: Project) -> SuiteCommands | None:
    paths = project.paths
    tests = [path for path in paths if re.search(PYTHON.test_modules, path)]
    if paths.isdisjoint(PYTHON_ROOTS) and not paths.isdisjoint(OTHER_ROOTS):
        # Deeper in a project of another language, they belong to some tool or example.
        tests = [path for path in tests if "/" not in path or path.startswith(("test/", "tests/"))]
    # unittest finds these by itself, and pytest has to be told.
    plain = any(re.fullmatch(r"(?:[^/]+/)?tests\.py|test\.py", path) for path in paths)
    configured = any("--doctest-" in project.read(name) for name in PYTHON_ROOTS if name in paths)
    named = configured or any(
        TEST_FOLDER.search(p) or _HAS_TESTS.search(project.read(p)) for p in sorted(tests)
    )
    if not (named or plain):
        return None
    test = PYTEST if named else f"{PYTEST} -o 'python_files=test.py tests.py'"
    return SuiteCommands("pytest", _pip_install(paths, project.read), test)


def _with_old_tests(old: str, new: str) -> str:
    known = set(old.split("\n"))
    return "\n".join(line if line in known else _SKIPPED_EXAMPLE.sub("", line) for line in new.split("\n"))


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
    script = shlex.join([*words, *_group(_table(manifest, "dependency-groups")), "pytest"])
    return f"python -m pytest --version || {script}" if script.endswith("-q pytest") else script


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


def _select(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = files_of(cases, checkout)
    if not files or "--pyargs" in words:
        return None
    groups = [group for group in options(words, PYTEST_VALUED) if group != ["--"]]
    # Otherwise the new paths could move the rootdir, and with it every id.
    kept = ["--rootdir=.", *chain(*groups), "--continue-on-collection-errors"]
    present = [case for case in cases if case.file in files]
    if len(files) == 1:
        return [*kept, *(quote(f"./{node}") for node in unique(map(_node_id, present)))]
    # Given node ids, pytest runs nothing at all if one of their files cannot be imported.
    keywords = unique(case.names[-1] if case.names else "" for case in present)
    if len(keywords) <= MAX_KEYWORDS and all(re.fullmatch(r"[\w.]+", keyword) for keyword in keywords):
        given = [unquote(" ".join(group)[2:]).lstrip("=") for group in groups if group[0].startswith("-k")]
        clauses = filter(None, [*given[-1:], " or ".join(keywords)])
        if not any("$" in clause for clause in given):
            kept += ["-k", quote(" and ".join(f"({clause})" for clause in clauses))]
    return [*kept, *(quote(f"./{file}") for file in files)]


def _node_id(case: CaseResult) -> str:
    """Without its parameters, which may differ from run to run."""
    return "::".join([case.file, *case.names])


def _select_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    own = [word for word in flags(words, PYTEST_VALUED, "-k") if word not in ("--", "--pyargs")]
    return ["--rootdir=.", *own, *unless_reporting(words, f"--junitxml={REPORT}"), quote(f"./{file}")]


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    lead = data[node.start_byte - node.start_point.column : node.start_byte]
    wire = f'__import__("os").makedirs({marker}, exist_ok=True); raise RuntimeError("{TRIPWIRE}")'
    return insert(data, node.start_byte, wire + ("; " if lead.strip() else f"\n{lead.decode()}"))


PYTHON: Ecosystem = Ecosystem(
    "Python",
    suffixes=(".py",),
    test_modules=r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$",
    test_support=r"(?:^|/)(?:conftest|tests)\.py$",
    detect=_detect,
    with_old_tests=_with_old_tests,
    manifests=PYTHON_ROOTS,
    runners=(TestRunner("pytest", r"py\.?test", _select, _select_file),),
    tripwire=_tripwire,
)
