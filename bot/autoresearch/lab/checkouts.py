"""Checkouts in which the project's commands run. Each is made, and set up, when it is first needed."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from autoresearch.core.errors import UnavailableError
from autoresearch.core.regression_settings import RegressionSettings
from autoresearch.execution.commands import Command, Completed, Ending, Executor, Limits
from autoresearch.lab.own_code import import_roots, interpreter_of, python_path
from autoresearch.repo.checkout import check_out
from autoresearch.repo.tree import Tree

_HELPER = Path(__file__).with_name("inside_python.py")


class StoppedError(UnavailableError):
    """No more commands may run."""


def users_python(env: Mapping[str, str]) -> str | None:
    return next(
        filter(None, (shutil.which(name, path=env.get("PATH")) for name in ("python", "python3"))), None
    )


@dataclass
class Workshop:
    """What all checkouts of one run share."""

    folder: Path
    executor: Executor
    settings: RegressionSettings
    env: Mapping[str, str]
    progress: Callable[[str], None]
    runs: int = field(default=0, init=False)

    def count_run(self) -> None:
        if self.runs >= self.settings.max_runs:
            raise StoppedError(f"The limit of {self.runs} runs was reached.", "Raise `regression.max_runs`.")
        self.runs += 1


class Checkout:
    def __init__(self, workshop: Workshop, name: str, commit: str, files: Tree) -> None:
        self.workshop = workshop
        self.name = name
        self.files = files
        self._commit = commit
        self._is_set_up = False
        self._env: dict[str, str] = {}

    @cached_property
    def room(self) -> Path:
        room = Path(tempfile.mkdtemp(dir=self.workshop.folder))
        check_out(self.files.git, self._commit, self.files.runnable, room / "tree")
        python = users_python(self.workshop.env)
        if python and self._roots:
            shutil.copy(_HELPER, room)
            pip = ["pip"] if "pip" in self.workshop.settings.setup else []
            # Where this fails there is no environment, and PYTHONPATH alone keeps the sides apart.
            subprocess.run(
                [python, "-I", _HELPER, "create", room / "venv", *pip],
                cwd=room,
                env=self.workshop.env,
                capture_output=True,
            )
        return room

    @property
    def tree(self) -> Path:
        return self.room / "tree"

    @cached_property
    def _roots(self) -> dict[str, set[str]]:
        return import_roots(self.files.blobs)

    @cached_property
    def _blank(self) -> Command:
        settings, venv = self.workshop.settings, self.room / "venv"
        has_venv = (venv / "pyvenv.cfg").exists()
        return Command(
            script="",
            cwd=self.tree,
            room=self.room,
            limits=Limits(seconds=60 * settings.timeout_minutes, memory_mb=settings.memory_mb),
            env={"VIRTUAL_ENV": str(venv)} if has_venv else {},
            path=(venv / "bin",) if has_venv else (),
            readable=self.files.git.object_folders,
        )

    def _execute(
        self, script: str, env: Mapping[str, str], *, network: bool = False, seconds: float | None = None
    ) -> Completed:
        blank = self._blank
        limits = replace(blank.limits, seconds=min(seconds or blank.limits.seconds, blank.limits.seconds))
        done = self.workshop.executor.run(
            replace(blank, script=script, env={**blank.env, **env}, limits=limits, network=network)
        )
        if done.ending is Ending.INTERRUPTED:
            raise StoppedError("The run was interrupted.", "Run it again.")
        return done

    def _own_code(self) -> dict[str, str]:
        if not self._roots:
            return {}
        shallowest_first = sorted(self._roots, key=lambda root: (root.count("/"), root))
        names = list(dict.fromkeys(name for root in shallowest_first for name in sorted(self._roots[root])))[
            :3000
        ]
        probe = [interpreter_of(self.workshop.settings.test), str(self.room / _HELPER.name), "locate", *names]
        try:
            found = json.loads(self._execute(shlex.join(probe), {}).stdout.strip().rpartition("\n")[2])
        except ValueError:
            found = {}
        ours = python_path(self._roots, found, self.room, self.tree)
        return {
            "PYTHONPATH": os.pathsep.join(
                filter(None, [*map(str, ours), self.workshop.env.get("PYTHONPATH")])
            )
        }

    def set_up(self) -> Completed | None:
        """The failure, if `setup` fails. It is then tried again next time, as the network may be at fault."""
        if not self._is_set_up:
            if script := self.workshop.settings.setup:
                self.workshop.progress(f"Setting up {self.name}")
                if not (done := self._execute(script, {}, network=True)).ok:
                    return done
            self._env, self._is_set_up = self._own_code(), True
        return None

    def run(self, script: str, /, **env: str) -> Completed:
        self.workshop.count_run()
        return self.set_up() or self._execute(script, self._env | env)

    def run_within(self, script: str, seconds: float | None) -> Completed:
        """For a checkout that is set up."""
        return self._execute(script, self._env, seconds=seconds)
