"""A checkout in which the project's commands run. It is set up once, and can then hold any tree."""

import os
import shlex
import tempfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from autoresearch.ecosystems.python_environment import create_environment, import_roots, own_code
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.repo.checkout import check_out
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Command, Completed, Ending, Limits
from autoresearch.text.plaintext import clipped, one_line
from autoresearch.text.redaction import redact

if TYPE_CHECKING:
    from autoresearch.workspace.workspace import Workspace
_GIT = "git -c core.fsmonitor=false -c core.sparseCheckout=false"
_KEEP_SETUP = (
    f"mkdir -p .git/info && {_GIT} -c core.quotePath=false ls-files --others --directory --exclude-standard "
    r"| sed 's/[][*?\\]/\\&/g; s,^,/,' > .git/made && cat .git/made >> .git/info/exclude"
)


def _failure(what: str, done: Completed) -> UnavailableError:
    said = clipped(one_line(redact(done.last_words)), 400)
    return UnavailableError(
        f"{what} {done.how}: {said}", "See that `regression.setup` works in a fresh clone."
    )


class StoppedError(UnavailableError):
    """No more commands may run."""


class Checkout:
    def __init__(self, workspace: "Workspace", name: str, commit: str, files: Tree) -> None:
        self.workspace = workspace
        self.name = name
        self.files = files
        self._commit = commit
        self._is_set_up = False
        self._held: Tree | None = None
        self._env: dict[str, str] = {}

    @cached_property
    def room(self) -> Path:
        room = Path(tempfile.mkdtemp(dir=self.workspace.folder))
        check_out(self.files.git, self._commit, self.files.runnable, room / "tree")
        if self._roots:
            create_environment(room, self.workspace.env, pip="pip" in self.workspace.settings.setup)
        return room

    @property
    def tree(self) -> Path:
        return self.room / "tree"

    @cached_property
    def _roots(self) -> dict[str, set[str]]:
        return import_roots(self.files.blobs)

    @cached_property
    def _venv(self) -> Path | None:
        return self.room / "venv" if (self.room / "venv/pyvenv.cfg").exists() else None

    def _execute(
        self, script: str, env: Mapping[str, str], *, network: bool = False, seconds: float | None = None
    ) -> Completed:
        settings, venv = self.workspace.settings, self._venv
        longest = 60 * settings.timeout_minutes
        command = Command(
            script=script,
            cwd=self.tree,
            room=self.room,
            limits=Limits(seconds=min(seconds or longest, longest), memory_mb=settings.memory_mb),
            env={"VIRTUAL_ENV": str(venv), **env} if venv else env,
            path=(venv / "bin",) if venv else (),
            readable=self.files.git.object_folders,
            network=network,
        )
        done = self.workspace.executor.run(command)
        if done.ending is Ending.INTERRUPTED:
            raise StoppedError("The run was interrupted.", "Run it again.")
        return done

    def _own_code(self) -> dict[str, str]:
        if not self._roots:
            return {}
        test, inherited = self.workspace.settings.test, self.workspace.env.get("PYTHONPATH")
        ours = own_code(self._roots, test, self.tree, lambda script: self._execute(script, {}).stdout)
        return {"PYTHONPATH": os.pathsep.join(filter(None, [*map(str, ours), inherited]))}

    def set_up(self) -> Completed | None:
        """The failure, if `setup` fails. It is then tried again next time, as the network may be at fault."""
        if not self._is_set_up:
            if script := self.workspace.settings.setup:
                say(f"Setting up {self.name}")
                if not (done := self._execute(script, {}, network=True)).ok:
                    return done
            self._env, self._is_set_up = self._own_code(), True
        return None

    def run(self, script: str, /, **env: str) -> Completed:
        self.workspace.count_run()
        return self.set_up() or self._execute(script, self._env | env)

    def run_within(self, script: str, seconds: float | None) -> Completed:
        """For a checkout that is set up."""
        return self._execute(script, self._env, seconds=seconds)

    def hold(self, tree: Tree) -> None:
        """Leaves only that tree's files, and what git ignores, such as build output.

        git runs as the project's commands do, since they could have planted links or settings.
        """
        steps = []
        if self._held is None:
            if failure := self.set_up():
                raise _failure("`setup`", failure)
            steps.append(_KEEP_SETUP)
        changed = tree.changed_paths(self._held or self.files)
        # Python trusts its bytecode while a file keeps its size and the second of its last change.
        sources = (PurePosixPath(path) for path in changed if path.endswith(".py"))
        caches = sorted({f"./{source.parent}/__pycache__" for source in sources})
        steps += [
            f"{_GIT} read-tree -u --reset --no-recurse-submodules {tree.runnable}",
            f"{_GIT} clean -ffdq",
            shlex.join(["rm", "-rf", *caches]),
        ]
        if not (done := self.run_within(" && ".join(steps), None)).ok:
            raise _failure("Switching the checkout", done)
        self._held = tree
