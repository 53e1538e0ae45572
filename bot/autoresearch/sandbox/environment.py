"""Decides which environment variables a command is given."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from autoresearch.domain.git_variables import without_repository
from autoresearch.sandbox.commands import Command
from autoresearch.text.masking import mask_secrets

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
TOOLCHAIN_HOMES = ("JAVA_HOME", "GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "RBENV_ROOT", "DOTNET_ROOT")
_HARMLESS = re.compile(
    r"""LANG | LANGUAGE | LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME) | TZ | LD_LIBRARY_PATH
      | (PYENV|RBENV|NODENV)_VERSION | (RUSTUP_|GO)TOOLCHAIN""",
    re.VERBOSE,
)
_CERTIFICATES = re.compile(
    r"""SSL_CERT_(FILE|DIR) | (REQUESTS|CURL)_CA_BUNDLE | NODE_EXTRA_CA_CERTS | PIP_CERT | NPM_CONFIG_CAFILE
      | (GIT_SSL|CARGO_HTTP)_CAINFO""",
    re.VERBOSE | re.IGNORECASE,
)
_ROUTES = re.compile(
    r"""(HTTPS?|ALL|NO)_PROXY | (PIP|UV)_(EXTRA_)?INDEX_URL | UV_(DEFAULT_INDEX|NATIVE_TLS) | PIP_TRUSTED_HOST
      | (NPM_CONFIG|COREPACK_NPM|YARN)_REGISTRY | GO(NO)?(PROXY|SUMDB) | GOPRIVATE
      | YARN_NPM_REGISTRY_SERVER""",
    re.VERBOSE | re.IGNORECASE,
)
# A user, a query, or a segment that looks random: some registries take their token in the path.
_CREDENTIAL_IN_URL = re.compile(r"[@?]|/(?=[\w-]*[0-9A-Z])[\w-]{16,}(?![^/\s,|])")


def search_path(env: Mapping[str, str]) -> list[Path]:
    """Without relative entries, which would find programs in the code under review."""
    return [Path(entry) for entry in os.get_exec_path(env) if Path(entry).is_absolute()]


def for_command(env: Mapping[str, str], command: Command) -> dict[str, str]:
    merged = {**env, **command.env}
    return {**merged, "PATH": os.pathsep.join([*map(str, command.path), *os.get_exec_path(merged)])}


def inherited(env: Mapping[str, str]) -> dict[str, str]:
    """All but our secrets, the runner's control files, and what would tie two checkouts together."""
    return {
        name: value
        for name, value in without_repository(env).items()
        if not (_OURS.fullmatch(name) or _SHARED_STATE.fullmatch(name))
    }


def harmless(env: Mapping[str, str], home: Path) -> dict[str, str]:
    """The locale, and what finds toolchains."""
    kept = {name: env[name] for name in env if name in TOOLCHAIN_HOMES or _HARMLESS.fullmatch(name)}
    # rustup looks under HOME, which the sandbox moves.
    if os.access(home / ".rustup", os.X_OK):
        kept.setdefault("RUSTUP_HOME", str(home / ".rustup"))
    return {"LANG": "C.UTF-8", **kept, "PATH": os.pathsep.join(map(str, search_path(env)))}


def home_at(home: Path) -> dict[str, str]:
    """Java takes no notice of HOME."""
    return {"HOME": str(home), "GRADLE_USER_HOME": f"{home}/.gradle", "MAVEN_OPTS": f"-Duser.home={home}"}


def routes(env: Mapping[str, str]) -> dict[str, str]:
    """The proxies and registries that are named without credentials."""
    return {
        name: value
        for name, value in env.items()
        if _ROUTES.fullmatch(name) and not _CREDENTIAL_IN_URL.search(value) and mask_secrets(value) == value
    }


def _holds_no_key(path: Path) -> bool:
    try:
        files = [file for file in path.iterdir() if not file.is_symlink()] if path.is_dir() else [path]
        return not any(b"PRIVATE KEY" in file.read_bytes() for file in files)
    except OSError:
        return False


def certificates(env: Mapping[str, str]) -> dict[str, str]:
    """The variables that name trusted certificates, unless a private key is kept with them."""
    return {
        name: value
        for name, value in env.items()
        if _CERTIFICATES.fullmatch(name) and Path(value).is_absolute() and _holds_no_key(Path(value))
    }
