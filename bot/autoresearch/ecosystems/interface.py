"""What a language's module provides. registry.py lists the modules, and is how other code reaches them."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tree_sitter import Node

from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.results import CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed

TEST_FOLDER = re.compile(
    r"""(?:^|/)(?:(?i:tests?|specs?|testdata|fixtures|e2e)|cypress|__(?:tests|snapshots|mocks|fixtures)__
      |[^/]+[._-](?i:(?:unit|integration)?tests)|[^/]+\.(?:Test|Specs)|[^/]*[a-z](?:Tests|UnitTest)
      |(?:android|common|integration|jvm)Test)/""",
    re.VERBOSE,
)
_SAMPLES = re.compile(
    r"(?:^|/)(?:[_.][^/]+|examples?|samples?|templates?|docs?|benchmarks?|third[_-]?party|external|deps)/"
)
TRIPWIRE = "autoresearch tripwire"
# The variables that tell a command where its checkout keeps package managers, and where reporters/ is.
TOOLS, REPORTERS = "AUTORESEARCH_TOOLS", "AUTORESEARCH_REPORTERS"
REPORTERS_FOLDER = Path(__file__).with_name("reporters")


@dataclass(frozen=True)
class SuiteCommands:
    """How one suite is set up and run, as detected or as the settings have it."""

    runner: str
    """Empty if it was not detected."""
    setup: str
    """Installs dependencies into a fresh checkout. Empty if there is nothing to do."""
    test: str
    """May hold `{report}`."""
    setup_folder: str = ""
    """From the root, where that is not `folder`: a workspace is installed as a whole."""
    job: TestJob | None = field(default=None, compare=False)
    """Where the project's own workflows run it."""
    others: tuple["SuiteCommands", ...] = ()
    """Further suites of the same project, for a script that runs several. Detection lists them after it."""
    folder: str = "."
    """Where the commands run. The registry fills in this and the language."""
    language: str = ""


@dataclass(frozen=True)
class TestRunner:
    """Its functions take the arguments of a command, and return those to use instead."""

    name: str
    program: str
    """A pattern for the name of the program."""
    select: Callable[[list[str], Sequence[CaseResult], TestedTree], list[str] | None]
    """To run these tests, or a few more. None if that cannot be done."""
    select_file: Callable[[list[str], PurePosixPath, str], list[str]] | None = None
    """To run one file, given with its source, and report on each test in it."""
    subcommand: str = ""
    flag: str = ""
    """A flag without which the program runs no tests."""
    build_steps: str = "(?!)"
    """A pattern for the steps that may come before it, each with its `&&`. A rerun keeps them."""
    skip_types: str = ""
    """An assignment that keeps a run of one file from checking the whole project's types."""
    type_assertions: str = "(?!)"
    """A pattern for a test that needs that check."""
    discard_build: str = ""
    """A step for when a checkout is given another tree, for a build that goes by the times of files."""


@dataclass(frozen=True)
class OutputFormat:
    """Results on standard output. The patterns tell it by the command, or else by what was printed."""

    name: str
    command: str
    content: str
    read: Callable[[str, str, TestedTree, Tally], None]
    unless: str = "(?!)"
    """Commands whose output looks like it, and names no tests."""


@dataclass(frozen=True)
class Toolchain:
    """The action that `init` puts into the workflow, for a project whose own workflows do not say."""

    action: str
    """With its commit, and that commit's version as a comment."""
    inputs: Callable[[Project], Mapping[str, str] | None] = lambda _project: {}
    """None if the project has no use for it."""
    version_input: str = ""
    version_command: str = ""
    """Prints this machine's version, which is taken if the inputs name none."""
    usual_version: str = ""
    """For a machine that has none. The version found is cut to as many parts."""


def version_file(input_name: str, *names: str) -> Callable[[Project], dict[str, str]]:
    """Inputs that name the nearest of these files, in which a project pins its toolchain."""

    def inputs(project: Project) -> dict[str, str]:
        found = (each.from_root(name) for each in project.upwards() for name in names if name in each.paths)
        return {input_name: path} if (path := next(found, "")) else {}

    return inputs


@dataclass(frozen=True)
class ReportFormat:
    """Results that take more than one report to read. The pattern tells it by the command."""

    name: str
    command: str
    read: Callable[[Completed, Path, TestedTree, Tally], None]
    """The path is that of `{report}`."""


@dataclass(frozen=True)
class Linter:
    """Its commands run in the project's folder. With no `{file}` in them, they cover the whole project."""

    name: str
    check: str
    """Exits with 1 if it objects."""
    fix: str = ""
    """Makes those corrections that are safe to make unread, in place."""
    install: str = ""
    """A step that provides it, if the project's own set-up does not."""


@dataclass(frozen=True, eq=False)
class Ecosystem:
    name: str
    suffixes: tuple[str, ...]
    test_modules: str
    """A pattern for the paths of files that hold tests."""
    detect: Callable[[Project], SuiteCommands | None]
    """The suite of the project in that folder. It goes by the files, and never by what is installed."""
    manifests: tuple[str, ...] = ()
    """Names of the files that mark the root of a project."""
    reaches: Callable[[Project, str], bool] = lambda _project, _folder: True
    """Whether a project's command answers for the project in that folder below it."""
    is_end_to_end: Callable[[str], bool] = lambda _source: False
    """Whether a test file drives the running application through a browser."""
    programs: Mapping[str, Callable[[Project], str]] = field(default_factory=dict)
    """For package managers that a machine may lack: a step that puts one in TOOLS/bin, if it is needed."""
    toolchains: tuple[Toolchain, ...] = ()
    probe: str = "true"
    """A command that passes if its toolchain can start."""
    inline_tests: str = ""
    """A pattern for where the tests start in a source file that ends with its own."""
    with_old_tests: Callable[[str, str], str] = lambda _old, new: new
    """From a source file's old and new text: the new code, with the tests that it used to run."""
    with_new_tests: Callable[[str, str], str] = lambda old, _new: old
    """From the same: the old code, with the tests and examples that the new text has for it."""
    test_support: str = "(?!)"
    """One for other files that only tests use."""
    runners: tuple[TestRunner, ...] = ()
    outputs: tuple[OutputFormat, ...] = ()
    reports: tuple[ReportFormat, ...] = ()
    declares_plainly: bool = True
    """False if tests are written in too many ways to tell a helper from a file of tests."""
    beside_make: str = ""
    """If `make test` may run other tests than its suite does: a pattern for the programs of that suite."""
    run_alone: Callable[[PurePosixPath, str], str] = lambda _file, _source: ""
    """From a test file and its source: a command for it alone, where the project's own cannot be narrowed."""
    setup_build: str = "(?!)"
    """A pattern for a line of `setup` that builds the project's own code, and needs no network."""
    linters: Callable[[Project], Iterable[Linter]] = lambda _project: ()
    """The linters and formatters that the project in that folder uses, in the order to run them."""
    tripwire: Callable[[bytes, Node, str], bytes] | None = None
    """For proofs: the file with code before this node that makes the quoted path, and throws TRIPWIRE."""


def is_sample(folder: str) -> bool:
    """Whether a project there is an example, a fixture or someone else's, and so no part of the product."""
    return bool(TEST_FOLDER.search(f"{posixpath.dirname(folder)}/") or _SAMPLES.search(f"{folder}/"))


def insert(data: bytes, at: int, code: str) -> bytes:
    return data[:at] + code.encode() + data[at:]
