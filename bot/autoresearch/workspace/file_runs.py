"""Runs one test file at a time, in a way that an existing test has been seen to work in."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from autoresearch.ecosystems.command_line import split_folder
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.registry import ecosystem_of, is_test_file, only_file, runner_of, setup_builds
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.repo.checkout import tree_with
from autoresearch.repo.paths import is_within, join_path
from autoresearch.repo.tree import Tree
from autoresearch.workspace.nearby import holds_tests
from autoresearch.workspace.plan import command_of
from autoresearch.workspace.suite import Suite

if TYPE_CHECKING:
    from autoresearch.workspace.workspace import Workspace

EXAMPLE_SECONDS = 40
_EXAMPLES_TRIED = 4
_NOT_CODE = b"autoresearch canary ) ] }\n"
_RELATIVE_IMPORT = re.compile(r"""(?:\bfrom|\bimport\(?|\brequire\()\s*["'](\.\.?/[^"'?\n]*)""")


@dataclass(frozen=True)
class FileRun:
    cases: tuple[CaseResult, ...]
    """The file's own tests."""
    trouble: str
    """What went wrong with loading it, or with the run as a whole."""
    alone: bool
    """False if the other files ran too."""
    timed_out: bool = False

    @property
    def passing(self) -> set[str]:
        return {case.id for case in self.cases if case.outcome is CaseOutcome.PASS}

    @property
    def failing(self) -> list[CaseResult]:
        return [case for case in self.cases if case.outcome is CaseOutcome.FAIL]


@dataclass(frozen=True)
class _Way:
    suite: SuiteCommands
    alone: bool = True
    builds: bool = True
    types: bool = False


def _imports_a_build(tree: Tree, path: str) -> bool:
    """Whether the file imports from a folder that git does not hold, as `../dist/index.js` does."""
    for name in _RELATIVE_IMPORT.findall(tree.text(path)):
        wanted = join_path(posixpath.dirname(path), name)
        starts = (f"{wanted}/", f"{posixpath.splitext(wanted)[0]}.", f"{wanted}.")
        is_elsewhere = wanted == "." or wanted in tree.blobs or "node_modules" in wanted
        if not (is_elsewhere or any(blob.startswith(starts) for blob in tree.blobs)):
            return True
    return False


def _of_other_files(tree: Tree, path: str, cases: Sequence[CaseResult]) -> set[str]:
    """A runner's settings can add files to the one that it is given, as pytest's `addopts` does."""
    # Some runners name the helper that defines a test, and not the file that calls it.
    is_named = any(case.file == path for case in cases)
    others = (case for case in cases if case.file != path and case.file in tree.blobs)
    return {
        case.id for case in others if holds_tests(case.file) or (is_named and not is_test_file(case.file))
    }


class FileRunner:
    """Each suite's checkout is set up once. It raises UnavailableError if that fails."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._examples: dict[tuple[str, str], _Way | None] = {}
        self._working: list[_Way] = []
        self._read_directly: set[str] = set()
        """The projects whose source files the tests were seen to load, with no build in between."""

    def can_run(self, path: str, source: str) -> bool:
        return bool(self._ways(path, source))

    def can_run_alone(self, path: str, source: str) -> bool:
        return any(way.alone for way in self._ways(path, source)[:1])

    def suite_of(self, path: str, source: str) -> SuiteCommands:
        """For a file that `can_run`."""
        return self._ways(path, source)[0].suite

    def room(self, path: str, source: str) -> Path:
        """A folder that the test may write to."""
        return self._workspace.checkout_for(self._ways(path, source)[0].suite).room

    def find_example(self, candidates: Sequence[str], source_path: str) -> str:
        """The first of these test files of the head's that works here. Later runs go the way that it did.

        `source_path` is the code under test. The result is empty if none works.
        """
        head = self._workspace.target.head
        runnable = (path for path in candidates if self.can_run(path, head.text(path)))
        for path in islice(runnable, _EXAMPLES_TRIED):
            if (path, source_path) not in self._examples:
                self._examples[path, source_path] = self._try_example(path, source_path)
            if way := self._examples[path, source_path]:
                self._working = [way, *(other for other in self._working if other != way)]
                return path
        return ""

    def run(self, tree: Tree, path: str, seconds: float | None = None, *, types: bool = True) -> FileRun:
        """For a file that `can_run`. `seconds` limits a run of the file alone.

        Without `types`, its assertions on types are not checked, which can take a minute.
        """
        way = replace(self._ways(path, tree.text(path))[0], types=types)
        edited = [p for p in self._edited_code(tree) if self._project_of(p) not in self._read_directly]
        if not (way.builds or edited or (self._edited_code(tree) and _imports_a_build(tree, path))):
            run = self._run(way, tree, path, seconds)
            if run.cases or run.timed_out:
                return run
        return self._run(replace(way, builds=True), tree, path, seconds)

    def _ways(self, path: str, source: str) -> list[_Way]:
        suites = sorted(
            self._workspace.head_plan.suites, key=lambda s: -len(split_folder(command_of(s))[0].strip("."))
        )
        ways = [_Way(suite) for suite in suites if only_file(command_of(suite), path, source)]
        ways += [
            _Way(suite, alone=False)
            for suite in suites
            if is_within(path, suite.folder)
            and not ((call := runner_of(command_of(suite))) and call.runner.select_file)
        ]
        known = [way for way in self._working if replace(way, builds=True) in ways]
        return [*known, *ways]

    def _command(self, way: _Way, path: str, source: str) -> str:
        whole = command_of(way.suite)
        return (way.alone and only_file(whole, path, source, builds=way.builds, types=way.types)) or whole

    def _setup_builds(self, way: _Way) -> list[str]:
        return setup_builds(self._workspace.checkout_for(way.suite).plan.setup)

    def _edited_code(self, tree: Tree) -> list[str]:
        changed = tree.changed_paths(self._workspace.target.head)
        return [path for path in changed if ecosystem_of(path) and not is_test_file(path)]

    def _project_of(self, path: str) -> str:
        language, blobs = ecosystem_of(path), self._workspace.target.head.blobs
        folders = map(str, PurePosixPath(path).parents)
        manifests = language.manifests if language else ()
        return next(
            (f for f in folders if any(posixpath.normpath(f"{f}/{m}") in blobs for m in manifests)), "."
        )

    def _try_example(self, path: str, source_path: str) -> _Way | None:
        head = self._workspace.target.head
        for way in dict.fromkeys(replace(each, builds=True) for each in self._ways(path, head.text(path))):
            if not way.alone:
                # Running everything would tell nothing that the first attempt does not.
                self._workspace.checkout_for(way.suite).reset(head)
                return way
            unbuilt = replace(way, builds=False)
            has_steps = self._command(way, path, head.text(path)) != self._command(
                unbuilt, path, head.text(path)
            )
            run = self._run(unbuilt, head, path, EXAMPLE_SECONDS)
            works = run.timed_out or (run.passing and not run.failing)
            if works and (has_steps or self._setup_builds(way)) and self._loads(unbuilt, path, source_path):
                return unbuilt
            if has_steps and not (run.passing or run.timed_out):
                run = self._run(way, head, path, 3 * EXAMPLE_SECONDS)
            if run.timed_out or len(run.passing) > len(run.failing):
                return way
        return None

    def _loads(self, way: _Way, path: str, source_path: str) -> bool:
        """Whether the test breaks when the source is spoilt and nothing is built. No build is then needed."""
        head = self._workspace.target.head
        if source_path not in head.blobs:
            return False
        if self._project_of(source_path) not in self._read_directly:
            spoilt = head.at(tree_with(head.git, head.oid, {source_path: head.git.store_blob(_NOT_CODE)}))
            run = self._run(way, spoilt, path, 3 * EXAMPLE_SECONDS)
            said = "\n".join([run.trouble, *(case.message for case in run.failing)])
            if run.timed_out or not ("canary" in said or posixpath.basename(source_path) in said):
                return False
            self._read_directly.add(self._project_of(source_path))
        return True

    def _run(self, way: _Way, tree: Tree, path: str, seconds: float | None) -> FileRun:
        checkout, command = self._workspace.checkout_for(way.suite), self._command(way, path, tree.text(path))
        builds = self._setup_builds(way) if way.builds and self._edited_code(tree) else []
        checkout.reset(tree)
        run = Suite(checkout, command, seconds=seconds if way.alone else None, first=builds).run()
        if not (run.itemised or way.alone or run.broken):
            raise UnavailableError(
                "The test command gives no result for each test.",
                "Have `regression.test` write JUnit XML to `{report}`.",
            )
        cases = tuple(case for case in run.cases.values() if case.names and (way.alone or case.file == path))
        others = _of_other_files(tree, path, cases)
        cases = tuple(case for case in cases if case.id not in others)
        errors = [error.message for error in run.errors if way.alone or error.file == path]
        trouble = "\n".join(filter(None, [*errors, run.broken, "" if cases or errors else run.output]))
        return FileRun(cases, trouble, way.alone and not others, run.timed_out)
