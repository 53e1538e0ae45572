"""Decides which environment variables a command is given."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from autoresearch.domain.git_variables import without_repository
from autoresearch.sandbox.commands import Command

_OURS = re.compile(
    r"""(ANTHROPIC|AUTORESEARCH|INPUT)_.* | ACTIONS_.*(TOKEN|URL).* | (GITHUB|GH)_(ENTERPRISE_)?TOKEN
      | GITHUB_(OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)""",
    re.VERBOSE,
)
_SHARED_STATE = re.compile(
    r"""CARGO_(BUILD_)?(TARGET|BUILD)_DIR | UV_PROJECT(_ENVIRONMENT)? | TOX_WORK_DIR | COVERAGE_FILE
      | PYTEST_(CURRENT_TEST|XDIST_WORKER.*|XDIST_TESTRUNUID) | NODE_TEST_CONTEXT | JEST_WORKER_ID
      | npm_config_local_prefix | INIT_CWD | (OLD)?PWD""",
    re.VERBOSE,
)
# These programs look under HOME, which the sandbox moves.
_USUAL_HOMES = {
    "RUSTUP_HOME": ".rustup",
    "ASDF_DATA_DIR": ".asdf",
    "VOLTA_HOME": ".volta",
    "MISE_DATA_DIR": ".local/share/mise",
}
TOOLCHAIN_HOMES = (
    "JAVA_HOME",
    "GOROOT",
    "PYENV_ROOT",
    "RBENV_ROOT",
    "DOTNET_ROOT",
    "ASDF_DIR",
    *_USUAL_HOMES,
)
_HARMLESS = re.compile(
    r"""LANG | LANGUAGE | LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME) | TZ | LD_LIBRARY_PATH
      | (PYENV|RBENV|NODENV|(ASDF|MISE)_\w+)_VERSION | (RUSTUP_|GO)TOOLCHAIN""",
    re.VERBOSE,
)


def search_path(env: Mapping[str, str]) -> list[Path]:
    """Without relative entries, which would find programs in the code under review."""
    return [Path(entry) for entry in os.get_exec_path(env) if Path(entry).is_absolute()]


def for_command(env: Mapping[str, str], command: Command) -> dict[str, str]:
    merged = {**env, **command.env}
    return {**merged, "PATH": os.pathsep.join([*map(str, command.path), *os.get_exec_path(merged)])}


def inherited_variables(env: Mapping[str, str]) -> dict[str, str]:
    """All but our secrets, the runner's control files, and what would tie two checkouts together."""
    return {
        name: value
        for name, value in without_repository(env).items()
        if not (_OURS.fullmatch(name) or _SHARED_STATE.fullmatch(name))
    }


def safe_variables(env: Mapping[str, str], home: Path) -> dict[str, str]:
    """The locale, and what finds toolchains."""
    kept = {name: env[name] for name in env if name in TOOLCHAIN_HOMES or _HARMLESS.fullmatch(name)}
    for name, usual in _USUAL_HOMES.items():
        folder = home / usual.replace(".local/share", env.get("XDG_DATA_HOME") or ".local/share")
        if os.access(folder, os.X_OK):
            kept.setdefault(name, str(folder))
    if "MISE_DATA_DIR" in kept:
        # mise refuses to run in a project that it has not been told to trust. Here that can do no harm.
        kept["MISE_TRUSTED_CONFIG_PATHS"] = "/"
    return {"LANG": "C.UTF-8", **kept, "PATH": os.pathsep.join(map(str, search_path(env)))}


def home_at(home: Path) -> dict[str, str]:
    """Java takes no notice of HOME."""
    return {"HOME": str(home), "GRADLE_USER_HOME": f"{home}/.gradle", "MAVEN_OPTS": f"-Duser.home={home}"}
