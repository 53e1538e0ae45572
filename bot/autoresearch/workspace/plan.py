"""Works out which commands the gate will run on a tree: those of the settings, or else detected ones."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from autoresearch.ecosystems.command_line import in_folder, in_subshell, split_folder
from autoresearch.ecosystems.detection import detect, files_of_suite
from autoresearch.ecosystems.interface import SuiteCommands, is_sample
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import install_programs, runner_of
from autoresearch.errors import UnavailableError
from autoresearch.repo.paths import is_within, join_path
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.screen import screen
from autoresearch.settings.regression import RegressionSettings
from autoresearch.settings.schema import Settings
from autoresearch.text import globs

OTHER_DIMENSIONS = ("api_contract", "data_migration", "performance", "resource", "visual_ui")


def project_of(tree: Tree) -> Project:
    return Project.root(tree.blobs, tree.text)


def command_of(suite: SuiteCommands) -> str:
    return in_folder(suite.folder, suite.test)


def _setup_of(suite: SuiteCommands) -> str:
    """The members of a workspace each climb to its root. Written from there, their set-up is the same."""
    folder, script = suite.setup_folder or suite.folder, suite.setup
    inner, rest = split_folder(script)
    if inner.startswith(".."):
        folder, script = join_path(folder, inner), rest
    return in_subshell(folder, script)


@dataclass(frozen=True)
class TestPlan:
    settings: RegressionSettings
    suites: tuple[SuiteCommands, ...]

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(map(command_of, self.suites))

    @property
    def setup(self) -> str:
        """`regression.setup` replaces what was detected, and goes before the suites of the settings."""
        own = (_setup_of(suite) for suite in self.suites if not (suite.runner and self.settings.setup))
        return "\n".join(filter(None, dict.fromkeys([self.settings.setup, *own])))

    @property
    def detected(self) -> str:
        """The runners that were inferred, if the settings name no tests."""
        return ", ".join(dict.fromkeys(suite.runner for suite in self.suites if suite.runner))

    @property
    def commands(self) -> dict[str, str]:
        listed = {"setup": self.setup, "test": "\n".join(self.tests), "e2e": self.settings.e2e}
        return {name: command for name, command in listed.items() if command}

    @property
    def discarding_builds(self) -> list[str]:
        """Steps that keep one tree's build from being tested as another's."""
        calls = ((split_folder(test)[0], runner_of(test)) for test in self.tests)
        return [
            f"( {in_folder(folder, call.runner.discard_build)} || true )"
            for folder, call in calls
            if call and call.runner.discard_build
        ]

    def of(self, suites: Iterable[SuiteCommands]) -> "TestPlan":
        return replace(self, suites=tuple(suites))

    def sharing_with(self, suite: SuiteCommands) -> "TestPlan":
        """The suites that one checkout serves: those that are set up by the same commands as this one."""
        setup = self.of([suite]).setup
        return self.of((setup and self._by_setup.get(setup)) or [suite])

    @cached_property
    def _by_setup(self) -> dict[str, list[SuiteCommands]]:
        found = defaultdict(list)
        for suite in self.suites:
            found[self.of([suite]).setup].append(suite)
        return found

    def program_steps(self, tree: Tree) -> list[str]:
        """Those that provide the package managers which its commands call."""
        root = project_of(tree)
        scripts = [(f"{self.of([suite]).setup}\n{suite.test}", suite.folder) for suite in self.suites]
        steps = (step for script, folder in scripts for step in install_programs(script, root.at(folder)))
        return list(dict.fromkeys(steps))


def names_tests(settings: RegressionSettings) -> bool:
    return bool(settings.test or settings.suites)


def is_configured(settings: RegressionSettings) -> bool:
    return names_tests(settings) or any(getattr(settings, name) for name in ("e2e", *OTHER_DIMENSIONS))


def _is_left_out(suite: SuiteCommands, root: Project, settings: Settings) -> bool:
    """Whether the settings ignore its whole project, or let all its tests go unrun."""
    below = root.at(suite.folder)
    if suite.folder != "." and all(
        globs.matches(settings.paths.ignore, below.from_root(p)) for p in below.paths
    ):
        return True
    allowed = settings.regression.allow_not_run
    tests = files_of_suite(suite, map(below.from_root, below.paths)) if allowed else []
    return bool(tests) and all(globs.matches(allowed, path) for path in tests)


def detected_suites(settings: Settings, tree: Tree, changed: Collection[str] = ()) -> list[SuiteCommands]:
    root = project_of(tree)
    return [suite for suite in detect(root, changed) if not _is_left_out(suite, root, settings)]


def make_plan(all_settings: Settings, tree: Tree, changed: Collection[str] = ()) -> TestPlan:
    settings = all_settings.regression
    if settings.test:
        return TestPlan(settings, (SuiteCommands("", "", settings.test),))
    given = [SuiteCommands("", each.setup, each.test, folder=each.folder) for each in settings.suites]
    is_sample_changed = any(is_sample(posixpath.dirname(path)) for path in changed)
    found = detected_suites(all_settings, tree, changed) if is_sample_changed or not given else []
    if given:
        # Nobody lists their examples, whose tests count only when they change.
        named = [suite.folder for suite in given if is_sample(suite.folder)]
        found = [s for s in found if is_sample(s.folder) and not any(is_within(s.folder, f) for f in named)]
    # Nobody wrote these commands down for us, and parts of them come from a package's own scripts.
    for suite in found:
        if refusal := screen(suite.setup, own=True) or screen(suite.test, own=True):
            raise UnavailableError(
                f"The command detected for {suite.runner} {refusal}.", "Set `regression.test`."
            )
    return TestPlan(settings, (*given, *found))
