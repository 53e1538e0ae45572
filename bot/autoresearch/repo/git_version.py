"""Which git is installed, and whether it will do."""

import os
import re
import subprocess
from functools import cache

from autoresearch.errors import UsageError

# The first to take settings from the environment, which keeps a token off the command line.
OLDEST = (2, 31)


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


@cache
def _version_on(path: str) -> tuple[int, ...]:
    try:
        said = subprocess.run(["git", "--version"], capture_output=True, env={**os.environ, "PATH": path})
    except FileNotFoundError as error:
        raise UsageError("git was not found.", "Install git and put it on PATH.") from error
    if not (found := re.search(rb"(\d+)\.(\d+)", said.stdout)):
        raise UsageError("The `git` on PATH does not run.", "Check that `git --version` works.")
    return int(found[1]), int(found[2])


def git_version() -> tuple[int, ...]:
    """Raises UsageError if there is no git that will do."""
    version = _version_on(os.environ.get("PATH", os.defpath))
    if version < OLDEST:
        raise UsageError(
            f"This is git {_dotted(version)}, and Autoresearch needs {_dotted(OLDEST)} or newer.",
            "Install a newer git and put it first on PATH. In a container job, use a newer image.",
        )
    return version
