"""`autoresearch init`: writes the workflow and the settings, and says what is left to do."""

import json
import re
import textwrap
from importlib.metadata import distribution
from pathlib import Path

import yaml

from autoresearch.cli.workflow_file import REQUIRED_CHECK, TEMPLATES, TRUST, filled, template
from autoresearch.domain.results import EXIT_PASS
from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.errors import UsageError
from autoresearch.repo.tree import Tree
from autoresearch.repo.user_repository import UserRepository
from autoresearch.repo.worktree import snapshot
from autoresearch.sandbox.screen import screen
from autoresearch.settings.file import SETTINGS_PATHS
from autoresearch.text.plaintext import loggable
from autoresearch.workspace.plan import project_of

_ACTION = re.compile(r"([\w.-]+/[\w.-]+)@(\w[\w./+-]*)", re.ASCII)
_GITHUB_URL = re.compile(r"[\w+]+://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_HEADER = """\
# Settings for Autoresearch. Every key is optional.
# They are read from the base branch, so a pull request's edits to them apply once merged.
"""
_EXAMPLE = SuiteCommands("", "pip install -e . pytest", "python -m pytest --junitxml={report}")


def _source(action: str | None) -> tuple[str, str] | None:
    """The repository and ref that the workflow is to take the Action from."""
    if action is not None:
        if not (given := _ACTION.fullmatch(action)):
            raise UsageError(f"`{action}` does not name an action.", "Give --action OWNER/REPO@REF.")
        if given[1] == "OWNER/REPO" or given[2] in ("COMMIT", "REF"):
            raise UsageError(
                f"`{action}` is a placeholder.", "Name your copy of Autoresearch, and a commit of it."
            )
        return given[1], given[2]
    origin = json.loads(distribution("autoresearch-bot").read_text("direct_url.json") or "{}")
    found, commit = _GITHUB_URL.fullmatch(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    return (found[1], commit) if found and commit else None


def _runners(tree: Tree) -> list[SuiteCommands]:
    # The commands are for a bare runner, whatever is installed here.
    found = detect(project_of(tree))
    return [runner for runner in found if not (screen(runner.setup) or screen(runner.test))]


def _section(runner: SuiteCommands) -> str:
    commands = {"setup": runner.setup, "test": runner.test} if runner.setup else {"test": runner.test}
    return yaml.safe_dump({"regression": commands}, width=10_000)


def _settings(runners: list[SuiteCommands]) -> str:
    if not runners:
        example = textwrap.indent(_section(_EXAMPLE), "# ")
        return f"{_HEADER}\n# No tests were detected. For example:\n{example}"
    if len(runners) == 1:
        return f"{_HEADER}\n# Detected for {runners[0].runner}.\n{_section(runners[0])}"
    each = "".join(f"\n# For {r.runner}:\n{textwrap.indent(_section(r), '# ')}" for r in runners)
    return f"{_HEADER}\n# All of these are detected and run. Setting `regression.test` replaces them.\n{each}"


def _write(root: Path, name: str, text: str, force: bool) -> bool:
    path = root / name
    if path.exists() and not force:
        print(f"Kept {name}, which exists. --force replaces it.")
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {name}")
    return True


def _workflow_steps(source: tuple[str, str] | None) -> list[str]:
    if source is None:
        return [
            "The workflows cannot run yet. In each `uses:`, replace `OWNER/autoresearch` "
            "and `COMMIT` with the repository that you took Autoresearch from, and a commit of it."
        ]
    pinned = re.fullmatch("[0-9a-f]{40}", source[1])
    return [] if pinned else [f"`{source[1]}` can be moved. A full commit SHA in each `uses:` is safer."]


def _settings_step(runners: list[SuiteCommands], name: str) -> str:
    if not runners:
        return f"No tests were detected. Set `regression.test` in {name}, so that regressions block."
    return (
        f"Check the commands for {' and '.join(runner.runner for runner in runners)} in {name}, and "
        "install the toolchains that they need in the workflow's regression job."
    )


def run_init(*, force: bool, action: str | None) -> int:
    source = _source(action)
    with UserRepository.containing(Path.cwd()) as git:
        root, runners = git.folder.resolve(), _runners(snapshot(git))
    # A second settings file, with the other extension, would be an error.
    settings = next((name for name in SETTINGS_PATHS if (root / name).exists()), SETTINGS_PATHS[0])
    for name in (*TEMPLATES, settings):
        if (root / name).resolve() != root / name:
            raise UsageError(f"{name} is reached through a symbolic link.", "Remove the link.")
    steps = []
    written = [
        _write(root, path, filled(*source, path) if source else template(path), force) for path in TEMPLATES
    ]
    if any(written):
        steps += _workflow_steps(source)
    if _write(root, settings, _settings(runners), force):
        steps.append(_settings_step(runners, settings))
    steps += [
        "Add the repository secret ANTHROPIC_API_KEY: `gh secret set ANTHROPIC_API_KEY`.",
        "Run `autoresearch doctor`, then merge the files: settings are read from the base branch.",
        "In the repository's Settings > Rules > Rulesets, turn on 'Require status checks to pass' for the "
        f"default branch, and add `{REQUIRED_CHECK}`. It is the only check to require.",
        " ".join(TRUST),
    ]
    print("\nNext:")
    for number, step in enumerate(steps, 1):
        print(loggable(f"{number}. {step}"))
    return EXIT_PASS
