"""C and C++, with CMake and CTest."""

import re
from collections.abc import Iterator, Sequence

from autoresearch.ecosystems.cmake_lists import (
    BUILD_FOLDER,
    LISTS,
    SOURCE_SUFFIXES,
    CMakeProject,
    commands_in,
    read_project,
)
from autoresearch.ecosystems.command_line import escape_pattern, quote, without
from autoresearch.ecosystems.formats.ctest import read_ctest
from autoresearch.ecosystems.interface import Ecosystem, ReportFormat, SuiteCommands, TestRunner
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import unique

_TURNS_TESTS_ON = re.compile(
    r"(?:^|_|build|enable|unit|with)test(?:s|ing|suite)?(?:_enabled?|_build)?$", re.I
)
# These need more than a compiler, do something else than test, or turn tests off.
_UNWANTED = re.compile(
    r"valgrind|memcheck|sanit|(?:^|_)(?:a|t|m|ub)san|fuzz|cover|gcov|bench|perf|cuda|tidy|lint|werror|install"
    r"|disable|skip|without|(?:^|_)no_|system|external|docs?$|stack",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"(?<![\w-])-D ?(\w++)(?::\w++)?=([\w.+-]*+)")
_PLAIN_SETTING = re.compile(r"CMAKE_(?:BUILD_TYPE|C_STANDARD|CXX_STANDARD)")
_BUILDS_TESTS = re.compile(r"(?:(?:build|all|unit)[_-]?)?tests", re.IGNORECASE)
_EXTENSION = {"pybind11_add_module", "nanobind_add_module", "python_add_library", "python3_add_library"}
_ON = ("ON", "TRUE", "YES", "1")
# CMake cannot compile a much longer pattern.
_LONGEST_PATTERN = 20_000


def _configures(call: ScriptCall) -> bool:
    return call.words[0] == "cmake" and not {"-E", "--version", "--install"} & {*call.words}


def _job(project: Project) -> TestJob | None:
    """CMake is as often called from a build folder as from the project's."""
    folders = unique(call.folder for call in project.calls_below() if _configures(call))
    root = list(project.upwards())[-1]
    builds = (root.at(folder) for folder in folders if folder == project.folder or not root.at(folder).paths)
    return next(filter(None, (folder.test_job(_configures) for folder in builds)), None)


def _workflow_settings(job: TestJob, lists: CMakeProject) -> Iterator[tuple[str, str]]:
    """Those to which the job gives one value, whichever way its scripts go."""
    texts = [*(step.run for step in job.job.steps), " ".join(job.test.words), *job.test.env.values()]
    given = unique(" ".join(pair) for text in texts for pair in _DEFINITION.findall(text))
    settings = dict[str, str]()
    for name, _, value in (pair.partition(" ") for pair in given):
        settings[name] = "" if name in settings else value
    for name, value in settings.items():
        if value and (_PLAIN_SETTING.fullmatch(name) or (name in lists.options and value.upper() in _ON)):
            yield name, value


def _settings(lists: CMakeProject, job: TestJob | None) -> str:
    off = [name for name, default in lists.options.items() if default not in _ON]
    undeclared = sorted(lists.tests_need - lists.options.keys())
    names = [name for name in (*off, *undeclared) if _TURNS_TESTS_ON.search(name)]
    # A part that is not built is not tested. One that needs a package is left as the project has it.
    names += [name for name in off if name in lists.tests_need - lists.packages_need]
    settings = dict.fromkeys(names, "ON") | dict(_workflow_settings(job, lists) if job else ())
    return "".join(
        f" -D{name}={value}"
        for name, value in settings.items()
        if name.isidentifier() and not _UNWANTED.search(name)
    )


def _named_by(project: Project, command: str) -> set[str]:
    return {words[0].lower() for name, words in commands_in(project.read(LISTS)) if name == command and words}


def _detect(project: Project) -> SuiteCommands | None:
    if not (_named_by(project, "project") and (lists := read_project(project)).has_tests):
        return None
    is_extension = _EXTENSION & lists.commands or {"setup.py", "pyproject.toml"} & project.paths
    if is_extension and not any("test" in p.lower() and p.endswith(SOURCE_SUFFIXES) for p in project.paths):
        return None
    job, targets = _job(project), sorted(filter(_BUILDS_TESTS.fullmatch, lists.targets))
    build = f"cmake -S . -B {BUILD_FOLDER}{_settings(lists, job)} && cmake --build {BUILD_FOLDER} -j 4"
    build += f" --target all {' '.join(targets)}" if targets else ""
    test = f"ctest --test-dir {BUILD_FOLDER} --no-tests=error --output-junit {{report}}"
    # Set-up builds, so that each run has little left to do. If that fails, the run fails too, and says why.
    return SuiteCommands("ctest", f"{build} || true", f"{build} && {test}", job=job)


def _reaches(project: Project, folder: str) -> bool:
    """One that looks for the outer project as a package only tries out its installation."""
    below = project.at(folder)
    return LISTS in below.paths and bool(
        not _named_by(below, "project")
        or _named_by(below, "find_package") & _named_by(project, "project")
        or folder in read_project(project).folders
    )


def _select(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    names = "|".join(unique(escape_pattern(re.sub(r" #\d+$", "", case.id)) for case in cases))
    if len(names) > _LONGEST_PATTERN or "--build-and-test" in words:
        return None
    return [*without(words, ("-R", "--tests-regex")), "-R", quote(f"^({names})$")]


_CTEST = TestRunner(
    "ctest",
    "ctest",
    _select,
    build_steps=r"(?:cmake [^&|;\n#'\"`(]*+&& *+)++",
    # What the build downloaded stays, as only set-up is sure to have a network.
    discard_build=f"find {BUILD_FOLDER} -mindepth 1 -maxdepth 1 ! -name _deps -exec rm -rf {{}} +",
)
CMAKE = Ecosystem(
    "C and C++",
    suffixes=SOURCE_SUFFIXES,
    test_modules=r"(?:[a-z0-9](?:Tests?|TestCase|Spec|IT)\.(?:cc|cpp|cxx)"
    r"|(?:[._-](?:unit)?(?:tests?|spec)|(?:^|/)test_[^/]*)\.(?:c|cc|cpp|cxx))$",
    detect=_detect,
    manifests=(LISTS,),
    reaches=_reaches,
    runners=(_CTEST,),
    reports=(ReportFormat("ctest", r"--output-junit \{report\}(?!\S)", read_ctest),),
    declares_plainly=False,
    beside_make="cmake|ctest",
)
