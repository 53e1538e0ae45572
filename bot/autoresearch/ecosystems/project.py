"""A folder of a repository, as detection sees it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from autoresearch.ecosystems.scripts import ScriptCall, calls_of
from autoresearch.ecosystems.workflows import WorkflowJob, WorkflowStep, read_jobs
from autoresearch.repo.paths import is_within, join_path


def own_paths(paths: Collection[str]) -> set[str]:
    return {path for path in paths if not re.search(r"(?:^|/)(?:node_modules|vendor|testdata)/", path)}


@dataclass(frozen=True)
class TestJob:
    """A job of the project's own workflows that runs its tests."""

    job: WorkflowJob
    before: list[ScriptCall]
    """What it runs first, in any folder."""
    test: ScriptCall

    @property
    def steps_before(self) -> dict[int, WorkflowStep]:
        """By their places, without those that only other legs of the matrix run."""
        is_known = not self.job.steps[self.test.step].is_for_other_legs
        steps = enumerate(self.job.steps[: self.test.step])
        return {place: step for place, step in steps if not (is_known and step.is_for_other_legs)}


class _Files:
    def __init__(self, paths: Collection[str], read: Callable[[str], str]) -> None:
        self.paths, self._read = own_paths(paths), read

    def read(self, path: str) -> str:
        return self._read(path) if path in self.paths else ""

    @cached_property
    def by_folder(self) -> dict[str, set[str]]:
        below = defaultdict(set)
        for path in self.paths:
            for slash in re.finditer("/", path):
                below[path[: slash.start()]].add(path[slash.end() :])
        return below

    @cached_property
    def names(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for folder, name in map(posixpath.split, self.paths):
            names[folder or "."].append(name)
        return names

    @cached_property
    def jobs(self) -> list[tuple[WorkflowJob, list[ScriptCall]]]:
        return [(job, calls_of(job, self.read)) for job in read_jobs(self.paths, self.read)]


@dataclass(frozen=True)
class Project:
    """Its paths are relative to its folder."""

    _files: _Files
    folder: str = "."

    @classmethod
    def root(cls, paths: Collection[str], read: Callable[[str], str]) -> "Project":
        return cls(_Files(paths, read))

    def at(self, folder: str) -> "Project":
        return Project(self._files, self.from_root(folder))

    @property
    def top(self) -> "Project":
        return Project(self._files)

    def from_root(self, path: str) -> str:
        return join_path(self.folder, path)

    @property
    def paths(self) -> set[str]:
        return self._files.paths if self.folder == "." else self._files.by_folder.get(self.folder, set())

    @property
    def names(self) -> list[str]:
        """Of the files in the folder itself."""
        return self._files.names.get(self.folder, [])

    def read(self, path: str) -> str:
        """Empty if there is no such file."""
        return self._files.read(self.from_root(path))

    def upwards(self) -> Iterator["Project"]:
        """This one, and each folder above it, where a workspace keeps its lock file."""
        folder = PurePosixPath(self.folder)
        return (Project(self._files, str(each)) for each in (folder, *folder.parents))

    def folders_with(self, names: Collection[str]) -> list[str]:
        """Those below this one that have a file of one of these names, the shallowest first."""
        folders = {folder for folder, name in map(posixpath.split, self.paths) if folder and name in names}
        return sorted(folders, key=lambda folder: (folder.count("/"), folder))

    def calls_below(self) -> Iterator[ScriptCall]:
        """All that the workflows run in this folder or below it."""
        calls = (call for _, calls in self._files.jobs for call in calls)
        return (call for call in calls if is_within(call.folder, self.folder))

    def test_job(self, runs_tests: Callable[[ScriptCall], object]) -> TestJob | None:
        """The first job with such a call in this folder."""
        for job, calls in self._files.jobs:
            for place, call in enumerate(calls):
                if call.folder == self.folder and runs_tests(call):
                    return TestJob(job, calls[:place], call)
        return None

    def jobs_below(self, runs_tests: Callable[[ScriptCall], object]) -> Iterator[TestJob]:
        """One for each such call, in this folder or below it."""
        for job, calls in self._files.jobs:
            for place, call in enumerate(calls):
                if is_within(call.folder, self.folder) and runs_tests(call):
                    yield TestJob(job, calls[:place], call)
