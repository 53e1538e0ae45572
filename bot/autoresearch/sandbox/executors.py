"""Chooses where code runs."""

import os
import subprocess
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autoresearch.errors import UnavailableError
from autoresearch.sandbox import environment
from autoresearch.sandbox.bubblewrap import Sandbox, SandboxUnavailableError
from autoresearch.sandbox.commands import Command, Completed, Executor
from autoresearch.sandbox.supervision import shell, supervise
from autoresearch.sandbox.user_data import DataMount

_PREPARE = (
    "command -v bwrap && command -v slirp4netns ||\n"
    "  { sudo -n apt-get update -qq && sudo -n apt-get install -qq -y bubblewrap slirp4netns; }\n"
    "sudo -n sysctl -q -e -w kernel.apparmor_restrict_unprivileged_userns=0"
)


class Unconfined:
    """Runs commands with the user's own rights. It limits them, and hides nothing from one that looks."""

    def __init__(self, env: Mapping[str, str], interrupt: threading.Event | None = None) -> None:
        self._env = environment.inherited_variables(env)
        self._shells = os.pathsep.join([*map(str, environment.search_path(env)), os.defpath])
        self._interrupt = interrupt

    def run(self, command: Command) -> Completed:
        env = environment.for_command(self._env, command)
        arguments = shell(command.script, self._shells)
        return supervise(arguments, env, command.cwd, command.limits, self._interrupt)


@dataclass(frozen=True)
class Executors:
    env: Mapping[str, str] = field(repr=False)
    interrupt: threading.Event = field(default_factory=threading.Event)
    unconfined: bool = False
    """Whether the user has chosen to run a model's code, or another branch's, outside the sandbox."""
    no_code: tuple[str, str] | None = None
    """Why no code of the repository's or a model's may run here, and the remedy."""
    installs: bool = False
    """Whether this is one of GitHub's own runners, where the sandbox is installed when first needed."""
    whole_env: Mapping[str, str] | None = field(default=None, repr=False)
    """Where `env` is only a part of the environment: all of it, for the sandbox to pick the mirrors from."""
    mounts: tuple[DataMount, ...] = ()
    """Only the sandbox can keep them read-only, so with any, all code runs there."""

    @cached_property
    def _sandbox(self) -> Sandbox:
        if self.installs:
            # If this fails, the sandbox says what it lacks.
            subprocess.run(
                ["sh", "-c", _PREPARE], env={"PATH": self.env.get("PATH", "")}, capture_output=True
            )
        return Sandbox(self.whole_env or self.env, self.interrupt)

    def choose(self, *, sandbox: bool, foreign: bool = False) -> Executor:
        """`foreign` code comes from another branch than the user's, or from a fork's pull request."""
        if self.no_code:
            raise UnavailableError(*self.no_code)
        if sandbox or self.mounts:
            return self._sandbox
        if self.unconfined or not foreign:
            return Unconfined(self.env, self.interrupt)
        try:
            return self._sandbox
        except SandboxUnavailableError as error:
            raise UnavailableError(
                "That commit is not on your branch, or is from a fork's pull request, "
                "so its commands run only in the sandbox. "
                f"{error.problem}",
                f"{error.remedy} If you trust the commit, add `--no-sandbox`.",
            ) from error
