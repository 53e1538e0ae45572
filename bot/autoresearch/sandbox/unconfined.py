"""Runs commands with the user's own rights. It limits them, and hides nothing from one that looks."""

import os
import threading
from collections.abc import Mapping

from autoresearch.sandbox import environment
from autoresearch.sandbox.commands import Command, Completed
from autoresearch.sandbox.supervision import shell, supervise


class Unconfined:
    def __init__(self, env: Mapping[str, str], interrupt: threading.Event | None = None) -> None:
        self._env = environment.inherited(env)
        self._shells = os.pathsep.join([*map(str, environment.search_path(env)), os.defpath])
        self._interrupt = interrupt

    def run(self, command: Command) -> Completed:
        env = environment.for_command(self._env, command)
        arguments = shell(command.script, self._shells)
        return supervise(arguments, env, command.cwd, command.limits, self._interrupt)
