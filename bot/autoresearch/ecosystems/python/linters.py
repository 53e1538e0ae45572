"""The linters and formatters that a Python project uses, at the versions that its pre-commit hooks pin."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import yaml

from autoresearch.ecosystems.interface import Linter
from autoresearch.ecosystems.nested import strings, table
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.manifest import PythonManifest, read_ini

_MOST_BYTES = 100_000
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+)")
# We choose whether a tool checks or corrects, and how it reports.
_OUR_CHOICE = re.compile(r"--(?:fix|no-fix|unsafe|exit|show|diff|check|quiet|output)")
_TAKE_A_VALUE = ("--fixable", "--output-format", "--output-file")


@dataclass(frozen=True)
class _Hook:
    version: str = ""
    options: str = ""


def _hooks(project: Project) -> dict[str, _Hook]:
    text = project.top.read(".pre-commit-config.yaml")
    try:
        repos = table(yaml.load(text, yaml.BaseLoader) if len(text) < _MOST_BYTES else None).get("repos")
    except (yaml.YAMLError, RecursionError):
        return {}
    found = {}
    for repo in map(table, repos if isinstance(repos, list) else ()):
        version, hooks = _VERSION.fullmatch("".join(strings(repo.get("rev")))), repo.get("hooks")
        for hook in map(table, hooks if isinstance(hooks, list) else ()):
            options = [
                word
                for last, word in pairwise(["", *strings(hook.get("args"))])
                if not (_OUR_CHOICE.match(word) or last in _TAKE_A_VALUE)
            ]
            found["".join(strings(hook.get("id")))] = _Hook(
                version[1] if version else "", shlex.join(options)
            )
    return found


def _linter(name: str, hook: _Hook | None, check: str, fix: str = "") -> Linter:
    hook, package = hook or _Hook(), name.split()[0]
    wanted = f"{package}=={hook.version}" if hook.version else package
    # Without `-I`, a module of the project could take the place of the linter, or of what it imports.
    checking, fixing = (f"python -I -m {name} {hook.options} {flags} {{file}}" for flags in (check, fix))
    install = f"python -m pip install --quiet --require-virtualenv {wanted}"
    return Linter(name, checking, fixing if fix else "", install)


def linters(project: Project) -> Iterator[Linter]:
    manifest, hooks = PythonManifest(project), _hooks(project)
    tools, calls = manifest.tool(), [" ".join(call.words) for call in project.top.calls_below()]
    has_ruff = "ruff" in tools or not {"ruff.toml", ".ruff.toml"}.isdisjoint(project.names)
    sections = {*manifest.setup_cfg, *read_ini(project.read("tox.ini"))}
    has_flake8 = ".flake8" in project.names or "flake8" in sections
    # A folder with no settings of its own goes by those above it.
    if project.folder != "." and not (has_ruff or has_flake8 or "black" in tools):
        return
    if (hook := hooks.get("ruff-check") or hooks.get("ruff")) or has_ruff:
        flags = "--no-cache --force-exclude --output-format concise"
        yield _linter("ruff check", hook, f"{flags} --no-fix", f"{flags} --fix --no-unsafe-fixes")
    if (hook := hooks.get("isort")) or ("isort" in tools and not has_ruff):
        yield _linter("isort", hook, "--filter-files --check-only", "--filter-files")
    formats = manifest.tool("ruff", "format") or any("ruff format" in call for call in calls)
    if (hook := hooks.get("ruff-format")) or (formats and "black" not in hooks):
        yield _linter("ruff format", hook, "--no-cache --force-exclude --check", "--no-cache --force-exclude")
    elif (hook := hooks.get("black")) or "black" in tools:
        yield _linter("black", hook, "--check", "--quiet")
    if (hook := hooks.get("flake8")) or has_flake8:
        yield _linter("flake8", hook, "--jobs=1")
