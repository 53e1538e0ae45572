"""Remembers the base's results by commit, command and environment."""

import platform
import time
from contextlib import suppress
from pathlib import Path

from autoresearch.domain.stability import RULES_VERSION
from autoresearch.folders import write_cache_file
from autoresearch.text.masking import mask_secrets
from autoresearch.values import digest
from autoresearch.workspace.suite import SuiteRun
from autoresearch.workspace.workspace import Workspace

# Installed packages change without our knowing, so an entry is not believed for ever.
_BELIEVED_FOR_SECONDS = 7 * 24 * 3600
_OF_THE_SHELL = (
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "TERM",
    "TMUX",
    "SSH_",
    "WINDOW",
    "COLUMNS",
    "LINES",
    "XDG_SESSION",
    "PYTEST_CURRENT",
)


class BaseCache:
    def __init__(self, folder: Path | None, commit: str, template: str, workspace: Workspace) -> None:
        """With no folder, nothing is remembered."""
        env = {name: value for name, value in workspace.env.items() if not name.startswith(_OF_THE_SHELL)}
        machine = [platform.system(), platform.machine(), type(workspace.executor).__name__, env]
        self._file = (
            folder
            and folder / f"{digest(RULES_VERSION, commit, template, workspace.settings.setup, machine)}.json"
        )

    def recall(self) -> SuiteRun | None:
        with suppress(OSError, ValueError):
            if self._file and time.time() - self._file.stat().st_mtime < _BELIEVED_FOR_SECONDS:
                return SuiteRun.model_validate_json(self._file.read_bytes())
        return None

    def keep(self, run: SuiteRun) -> None:
        """Output and messages are left out: they could hold a secret, and failures are rerun anyway."""
        if self._file is None or run.broken:
            return
        cases = {name: case.but(message="") for name, case in run.cases.items()}
        bare = run.but(cases=cases, errors=tuple(error.but(message="") for error in run.errors), output="")
        ids = "\n".join(cases)
        if mask_secrets(ids) != ids:
            return  # a test's parameter is a secret, and its id is of no use masked
        write_cache_file(self._file, bare.model_dump_json().encode())
