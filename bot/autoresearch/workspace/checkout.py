"""A checkout in which the project's commands run. It is set up once, and can then hold any tree."""

import os
import shlex
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from autoresearch.ecosystems.command_line import split_folder
from autoresearch.ecosystems.interface import REPORTERS, REPORTERS_FOLDER, TOOLS
from autoresearch.ecosystems.python.environment import create_environment, import_roots, own_code
from autoresearch.errors import UnavailableError
from autoresearch.folders import scratch_folder
from autoresearch.progress import say
from autoresearch.repo.alternates import with_alternates
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Command, Completed, Ending, Limits
from autoresearch.sandbox.user_data import link_data
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact
from autoresearch.workspace.clean_state import CleanState
from autoresearch.workspace.plan import TestPlan, project_of

if TYPE_CHECKING:
    from autoresearch.workspace.workspace import Workspace
_GIT = (
    "git -c core.fsmonitor= -c core.sparseCheckout=false -c core.autocrlf=false -c core.hooksPath=/dev/null"
    # In the sandbox the files have another owner, and git would write every one of them again.
    " -c core.checkStat=minimal"
)
_KEEP_SETUP = (
    f"mkdir -p .git/info && {_GIT} -c core.quotePath=false ls-files --others --directory --exclude-standard "
    r"| sed 's/[][*?\\]/\\&/g; s,^,/,' > .git/made && cat .git/made >> .git/info/exclude"
)


def _failure(what: str, done: Completed) -> UnavailableError:
    said = clip(one_line(redact(done.last_words)), 400)
    return UnavailableError(
        f"{what} {done.how}: {said}", "Check that `regression.setup` works in a fresh clone."
    )


def _discarding_bytecode(paths: Iterable[str]) -> str:
    """Python trusts its bytecode while a file keeps its size and the second of its last change."""
    sources = (PurePosixPath(path) for path in paths if path.endswith(".py"))
    return shlex.join(["rm", "-rf", *sorted({f"./{source.parent}/__pycache__" for source in sources})])


class StoppedError(UnavailableError):
    """No more commands may run."""


class OutOfTimeError(StoppedError):
    def __init__(self) -> None:
        super().__init__(
            "The time for running code is used up.",
            "Raise `prove_minutes` for a review, or `fix_compare_minutes` for `fix`.",
        )


@contextmanager
def _own_work() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoppedError(
            f"A checkout could not be kept clean: {error.strerror}.",
            "Check that the disk has free space, and run it again.",
        ) from error


class Checkout:
    def __init__(
        self, workspace: "Workspace", name: str, commit: str, files: Tree, plan: TestPlan | None = None
    ) -> None:
        """`plan` gives its `setup`, if that is not the workspace's."""
        self.workspace = workspace
        self.name = name
        self.files = files
        self.commit, self._plan = commit, plan
        self._clean: list[CleanState] = []
        """Of the tree, and of its virtual environment. There are none until it is set up."""
        self._used = False
        self._held: Tree | None = None
        self._switched: set[str] = set()
        """Every path in which a tree that it has held differs from its own."""
        self._checked_out_at = 0
        self._env: dict[str, str] = {}

    @property
    def plan(self) -> TestPlan:
        return self._plan or self.workspace.plan

    @cached_property
    def _setup(self) -> str:
        return "\n".join(filter(None, [*self.plan.program_steps(self.files), self.plan.setup]))

    def _write(self, folder: Path) -> None:
        self.workspace.tree_writer.write(self.commit, self.files, folder)

    @cached_property
    def room(self) -> Path:
        room = Path(tempfile.mkdtemp(dir=self.workspace.folder))
        self._write(room / "tree")
        link_data(self.workspace.executors.mounts, self.files.git.folder, room / "tree")
        if self._roots:
            projects = map(project_of(self.files).at, self._folders)
            create_environment(room, self.workspace.env, self.plan.setup, projects)
        room.touch()
        self._checked_out_at = room.stat().st_ctime_ns
        return room

    @property
    def tree(self) -> Path:
        return self.room / "tree"

    @cached_property
    def _roots(self) -> dict[str, set[str]]:
        return import_roots(self.files.blobs)

    @property
    def _folders(self) -> list[str]:
        """Where its tests run, and the projects that they belong to."""
        run_in = (split_folder(each)[0] for each in self.plan.tests)
        return [*run_in, *(suite.folder for suite in self.plan.suites if suite.runner)] or ["."]

    @property
    def _venv(self) -> Path | None:
        return self.room / "venv" if (self.room / "venv/pyvenv.cfg").exists() else None

    def _execute(
        self, script: str, env: Mapping[str, str], *, network: bool = False, seconds: float | None = None
    ) -> Completed:
        settings, venv, tools = self.workspace.settings, self._venv, self.room / "tools"
        longest = 60 * settings.timeout_minutes
        if (left := self.workspace.deadline - time.monotonic()) <= 0:
            raise OutOfTimeError
        command = Command(
            script=script,
            cwd=self.tree,
            room=self.room,
            limits=Limits(seconds=min(seconds or longest, longest, left), memory_mb=settings.memory_mb),
            env={TOOLS: str(tools), REPORTERS: str(REPORTERS_FOLDER), **env}
            | ({"VIRTUAL_ENV": str(venv)} if venv else {}),
            path=(venv / "bin", tools / "bin") if venv else (tools / "bin",),
            readable=(
                REPORTERS_FOLDER,
                *with_alternates(self.files.git.object_folders),
                *self.workspace.tree_writer.object_folders,
                *(mount.given for mount in self.workspace.executors.mounts),
            ),
            network=network,
        )
        done = self.workspace.executor.run(command)
        if done.ending is Ending.INTERRUPTED:
            raise StoppedError("The run was interrupted.", "Run it again.")
        if done.ending is Ending.TIMED_OUT and time.monotonic() >= self.workspace.deadline:
            raise OutOfTimeError
        return done

    def _own_code(self) -> dict[str, str]:
        if not self._roots:
            return {}
        test, inherited = "\n".join(self.plan.tests), self.workspace.env.get("PYTHONPATH")
        ours = own_code(
            self._roots, test, self.tree, self._folders, lambda script: self._execute(script, {}).stdout
        )
        return {"PYTHONPATH": os.pathsep.join(filter(None, [*map(str, ours), inherited]))}

    def set_up(self) -> Completed | None:
        """The failure, if `setup` fails. It is then tried again next time, as the network may be at fault."""
        if not self._clean:
            if self._setup:
                say(f"Setting up {self.name}")
                if not (done := self._execute(self._setup, {}, network=True)).ok:
                    return done
            self._env = self._own_code()
            with _own_work():
                self._clean = [
                    CleanState(folder, Path(tempfile.mkdtemp(dir=self.workspace.folder)), since, self._write)
                    for folder, since in ((self.tree, self._checked_out_at), (self._venv, 0))
                    if folder
                ]
        return None

    def run(self, script: str, /, **env: str) -> Completed:
        """It sees what earlier commands have left, as a migration or a build needs to."""
        self.workspace.count_run()
        self._used = True
        return self.set_up() or self._execute(script, self._env | env)

    def run_within(self, script: str, seconds: float | None) -> Completed:
        """For a checkout that is set up."""
        self._used = True
        return self._execute(script, self._env, seconds=seconds)

    def reset(self, tree: Tree | None = None) -> None:
        """Goes back to the state after `setup`, with this tree's files or else those that it holds."""
        tree = tree or self._held
        if self._used and self._clean:
            self._held = None
            with _own_work():
                restored = all(state.restore() for state in self._clean)
            if not restored:
                with scratch_folder(self.workspace.folder) as trash:
                    self.room.rename(trash / "room")
                del self.room
                self._clean = []
        self._used = False
        if tree and tree is not self._held:
            self.hold(tree)

    def steps_to_lay_over(self, tree: Tree) -> list[str]:
        """They write only the files in which that tree differs, so all that `setup` made or changed stays."""
        listing = f"{_GIT} diff-tree -r -z --no-renames --name-only"
        trees = f"{self.files.runnable} {tree.runnable}"
        return [
            f"{listing} --diff-filter=D {trees} | xargs -0 rm -rf --",
            f"{_GIT} read-tree {tree.runnable}",
            f"{listing} --diff-filter=d {trees} | {_GIT} checkout-index -f -z --stdin",
            _discarding_bytecode(tree.changed_paths(self.files)),
        ]

    def hold(self, tree: Tree) -> None:
        """Leaves only that tree's files, and what git ignores, such as build output.

        git runs as the project's commands do, since they could have planted links or settings.
        """
        steps = []
        if self._held is None:
            if failure := self.set_up():
                raise _failure("`setup`", failure)
            steps.append(_KEEP_SETUP)
        self._switched.update(tree.changed_paths(self.files))
        steps += self.plan.discarding_builds if self._switched else ()
        steps += [
            f"{_GIT} read-tree -u --reset --no-recurse-submodules {tree.runnable}",
            f"{_GIT} clean -ffdq",
            _discarding_bytecode(self._switched),
        ]
        while not (done := self._execute(" && ".join(steps), self._env)).ok:
            if not tree.git.repair(done.last_words):
                raise _failure("Switching the checkout", done)
        self._held = tree
