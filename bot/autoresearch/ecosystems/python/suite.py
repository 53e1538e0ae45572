"""Decides whether a folder is a Python suite, and with which commands it is set up and run."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

from autoresearch.ecosystems.command_line import in_folder, quote
from autoresearch.ecosystems.interface import SuiteCommands, is_sample
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.calls import RunnerCall, runner_call
from autoresearch.ecosystems.python.install import installation
from autoresearch.ecosystems.python.instructions import TestInstructions, read_instructions
from autoresearch.ecosystems.python.layout import TestLayout, is_under
from autoresearch.ecosystems.python.manifest import PYTHON_ROOTS, PythonManifest
from autoresearch.ecosystems.python.pytest_runner import PYTEST, pytest_options, pytest_paths, pytest_plugins
from autoresearch.ecosystems.python.unittest_runner import UNITTEST, unittest_arguments, unittest_paths
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.repo.paths import is_within, relative_path
from autoresearch.values import unique

# These are for the tools around the tests, or could narrow the run.
_NOT_FOR_TESTS = re.compile(
    r"(?:COVERAGE|PIP|UV|TOX|POETRY|PDM|HATCH|GITHUB|CODECOV|COVERALLS|PYTEST_ADDOPTS).*|OS|VIRTUAL_ENV"
    r"|PYTHON(?:_?VERSION|DONTWRITEBYTECODE|UNBUFFERED|HOME)?"
)
# One that is indented further is inside a helper that makes tests for other files.
_DEFINES_TEST = re.compile(r"^(?: {0,4}|\t)(?:async )?def test", re.MULTILINE)
_SQLITE = re.compile(r"(?:django\.db\.backends\.)?sqlite3?|(?:sqlite:///?)?:memory:")


@dataclass(frozen=True)
class PythonSuite:
    commands: SuiteCommands
    apart: list[str]
    """The folders of the projects inside it whose tests it does not run."""
    requires_python: str
    python: str
    """The version for which its dependencies were pinned, if that is known."""
    is_managed: bool


@dataclass(frozen=True)
class _TestCommand:
    runner: str
    script: str
    reached: list[str]
    """The projects inside it whose tests it runs too."""


def _script(call: ScriptCall, project: Project, start: str, arguments: Iterable[str]) -> str:
    """With the folder and the variables of the project's own call."""
    # Choosing SQLite names no machine's database.
    env = call.plain_env | {n: v for n, v in call.env.items() if n.isidentifier() and _SQLITE.fullmatch(v)}
    # The checkout's own sources are on PYTHONPATH already, and have to stay there.
    variables = [
        f"{name}={quote(value)}" + ':"$PYTHONPATH"' * (name == "PYTHONPATH")
        for name, value in env.items()
        if not _NOT_FOR_TESTS.fullmatch(name)
    ]
    script = " ".join([*variables, start, *map(quote, arguments)])
    return in_folder(relative_path(call.folder, project.folder), script)


def _existing(paths: Iterable[str], here: Project, project: Project) -> list[str]:
    """From the project's folder, with patterns expanded."""
    found = []
    for path in (relative_path(here.from_root(each.partition("::")[0]), project.folder) for each in paths):
        if "*" in path and path.count("*") < 4:
            folders = {posixpath.dirname(file) for file in project.paths}
            names = (name for name in project.paths | folders if name.count("/") == path.count("/"))
            found += sorted(name for name in names if fnmatchcase(name, path))
        elif not path.startswith("..") and (path in project.paths or project.at(path).paths):
            found.append(path)
    return found


def _left_over(project: Project, modules: Iterable[str], paths: Sequence[str]) -> list[str]:
    """The test files that these paths leave out, which may be left to another job."""
    outside = (path for path in modules if not (is_under(path, paths) or is_sample(path.partition("/")[0])))
    return [path for path in outside if _DEFINES_TEST.search(project.read(path))]


def _pytest(manifest: PythonManifest, layout: TestLayout, tests: Sequence[RunnerCall]) -> _TestCommand:
    project = manifest.project
    call = tests[0].call if tests else ScriptCall((), project.folder, {})
    here, below = project.top.at(call.folder), relative_path(call.folder, project.folder)
    configured = _existing(manifest.pytest_words("testpaths"), project, project) if below == "." else []
    given = _existing(pytest_paths(tests[0]), here, project) if tests else []
    usual = [path for path in layout.modules if is_under(path, configured or ["."])]
    if (given or below != ".") and (more := _left_over(project, usual, given or [below])):
        tops = (next((top for top in configured if is_within(p, top)), p.partition("/")[0]) for p in more)
        widened = unique([*(given or [below]), *tops])
        given = [path for path in widened if not is_under(path, set(widened) - {path})]
    words = list(pytest_options(tests, manifest)) if tests else []
    is_plain = layout.plain_modules and "python_files" not in (manifest.pytest_settings or {})
    if is_plain and not layout.modules:
        words += ["-o", "python_files=test.py tests.py"]
    scope = given or configured or [below]
    ignored = [
        word[9:] for word in (*words, *manifest.pytest_words("addopts")) if word.startswith("--ignore=")
    ]
    ignored = [*_existing(ignored, here, project), *manifest.pytest_words("norecursedirs")]
    within = [f for f in layout.nested if is_under(f, scope) or any(is_within(path, f) for path in scope)]
    is_meant = bool(given or configured or (tests and not pytest_paths(tests[0])))
    reached = [folder for folder in within if is_meant and not is_under(folder, ignored)]
    words += [f"--ignore={relative_path(folder, below)}" for folder in within if not is_meant]
    paths = (relative_path(path, below) for path in given if given != configured)
    words += [f"./{path}" if path.startswith("-") else path for path in paths]
    return _TestCommand("pytest", _script(call, project, PYTEST, words), reached)


def _unittest(project: Project, layout: TestLayout, tests: Sequence[RunnerCall]) -> _TestCommand | None:
    """None if it would run only some of the tests, where pytest runs them all."""
    first = tests[0]
    here, labels = project.top.at(first.call.folder), unittest_paths(first, project)
    own_script = first.entry[0] != "-m" and len(first.entry) == 1
    if own_script and "def test" in here.read(first.entry[0]):
        labels = [first.entry[0]]
    modules = [*layout.modules, *layout.plain_modules]
    is_partial = bool(labels and _left_over(project, modules, _existing(labels, here, project)))
    if is_partial and first.runner == "unittest":
        return None
    arguments = unittest_arguments(tests, labels=not is_partial)
    return _TestCommand(first.runner, _script(first.call, project, UNITTEST, arguments), [])


def _implied_call(manifest: PythonManifest, layout: TestLayout) -> list[RunnerCall]:
    """Django's tests cannot run under pytest, unless the project has prepared for that."""
    project = manifest.project
    if manifest.pytest_settings is not None or any(path.endswith("conftest.py") for path in project.paths):
        return []
    folder, script = posixpath.split(layout.manage_py)
    calls = [ScriptCall((name,), project.folder, {}) for name in ("runtests.py", "tests/runtests.py")]
    calls += [ScriptCall((script, "test"), project.from_root(folder), {})] if script else []
    found = (runner_call(call, project.top) for call in calls)
    return [test for test in found if test and test.runner == "django"][:1]


def _with_django_settings(
    command: _TestCommand, manifest: PythonManifest, layout: TestLayout
) -> _TestCommand:
    """pytest-django has to be told of the settings that manage.py names."""
    project = manifest.project
    script = project.read(layout.manage_py)
    module = re.search(r"""DJANGO_SETTINGS_MODULE["'],\s*+["']([\w.]++)""", script)
    conftests = (project.read(path) for path in project.paths if path.endswith("conftest.py"))
    told = " ".join([command.script, *map(project.read, PYTHON_ROOTS), *conftests])
    if not module or re.search(r"(?i)django_settings_module|--ds\b|settings\.configure|django\.setup", told):
        return command
    return replace(command, script=command.script.replace(PYTEST, f"{PYTEST} --ds={module[1]}"))


def _test_command(manifest: PythonManifest, layout: TestLayout, said: TestInstructions) -> _TestCommand:
    tests = said.tests or _implied_call(manifest, layout)
    by_pytest = [test for test in tests if test.runner == "pytest"]
    # pytest runs unittest's tests too, but Django's need their own runner.
    if tests and (tests[0].runner == "django" or not by_pytest):
        alike = [test for test in tests if test.runner == tests[0].runner]
        if command := _unittest(manifest.project, layout, alike):
            return command
    return _with_django_settings(_pytest(manifest, layout, by_pytest), manifest, layout)


def _pinned_python(manifest: PythonManifest, said: TestInstructions, setup: str, is_managed: bool) -> str:
    """A library that says which versions it supports runs on the user's own, if that is one of them."""
    pins = (above.read(".python-version") for above in manifest.project.upwards())
    pin = next(filter(None, (re.search(r"(?m)^3\.\d++", text) for text in pins)), [""])[0]
    if is_managed:
        return pin
    has_versions = re.search(r"[=<~]=?\d" + ("" if manifest.requires_python else "| -r "), setup)
    return pin or said.python if has_versions else ""


@lru_cache(maxsize=8)
def python_suite(project: Project) -> PythonSuite | None:
    """Remembered, since detection asks about a project once for each folder inside it."""
    if not any(path.endswith(".py") for path in project.paths):
        return None
    manifest = PythonManifest(project)
    said = read_instructions(layout := TestLayout(manifest))
    command = _test_command(manifest, layout, said)
    has_doctests = "--doctest-" in " ".join([command.script, *map(project.read, PYTHON_ROOTS)])
    is_named = command.runner != "pytest" and bool(said.tests) and not layout.nested
    has_own = layout.modules or layout.plain_modules or (has_doctests and not layout.nested) or is_named
    is_custom = manifest.pytest_words("python_files") and not layout.nested and said.tests
    if not (has_own or command.reached or is_custom):
        return None
    tools = ["pytest", *pytest_plugins(command.script, manifest)] if command.runner == "pytest" else []
    inner = [ScriptCall(("pip", "install", f"./{folder}"), project.folder, {}) for folder in command.reached]
    installed = installation(manifest, [*said.before, *([] if said.tests else inner)], tools)
    return PythonSuite(
        SuiteCommands(command.runner, installed.script, command.script, installed.folder, said.job),
        [folder for folder in layout.nested if folder not in command.reached],
        manifest.requires_python,
        _pinned_python(manifest, said, installed.script, installed.is_managed),
        installed.is_managed,
    )


def detect(project: Project) -> SuiteCommands | None:
    return suite.commands if (suite := python_suite(project)) else None


def reaches(project: Project, folder: str) -> bool:
    return bool((suite := python_suite(project)) and not is_under(folder, suite.apart))
