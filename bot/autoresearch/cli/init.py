"""`autoresearch init`: writes the workflow and the settings, and says what is left to do."""

import json
import os
import re
import sys
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from autoresearch.cli.browser_tests import browser_suites
from autoresearch.cli.enterprise_server import for_server, server_host, usual_runner
from autoresearch.cli.job_steps import job_needs
from autoresearch.cli.questions import agrees, at_a_terminal
from autoresearch.cli.settings_text import is_only_a_comment, prove_text, settings_text
from autoresearch.cli.trial_run import TriedSuite, try_suites
from autoresearch.cli.workflow_file import (
    AUDIT_PATH,
    BASELINE_PATH,
    TEMPLATES,
    TRUST,
    render_workflow,
    template,
)
from autoresearch.domain.results import EXIT_PASS
from autoresearch.domain.workflow_jobs import SHIP_JOB
from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.errors import UsageError
from autoresearch.progress import progress_to
from autoresearch.repo.tree import Tree
from autoresearch.repo.user_repository import UserRepository
from autoresearch.repo.worktree import snapshot
from autoresearch.sandbox.screen import screen
from autoresearch.settings.file import SETTINGS_PATHS
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import list_names, loggable, one_line
from autoresearch.values import unique
from autoresearch.workspace.plan import project_of

_ACTION = re.compile(r"([\w.-]+/[\w.-]+)@(\w[\w./+-]*)", re.ASCII)
_QUIET_ACTIONLINT = (
    "If you use actionlint, it may not know `queue: max`. Keep that line, and put this in "
    ".github/actionlint.yaml: "
    """`paths: {".github/workflows/autoresearch*.yml": {ignore: ['unexpected key "queue"']}}`"""
)
_ADD_KEY = "Add the repository secret ANTHROPIC_API_KEY: `gh secret set ANTHROPIC_API_KEY`."
_ADD_STATE_KEY = (
    "If the repository is public, add a secret that encrypts the state saved between runs: "
    "`openssl rand -hex 32 | gh secret set AUTORESEARCH_STATE_KEY`."
)
_AUDIT_STEPS = (
    "Merge the file. It runs every Monday, and `gh workflow run autoresearch-audit` runs it at once.",
    "Read the findings in the repository's code scanning. In a private repository they are on the job's "
    "page too; in a public one, nowhere else.",
    "To have dependencies checked, give it the SARIF report of osv-scanner, as its comments say.",
)
_GITHUB_URL = re.compile(r"[\w+]+://(?:[^/]*@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")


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
    # The release workflow puts this file in the wheel.
    if (stamp := files("autoresearch") / "release.json").is_file():
        release = json.loads(stamp.read_text(encoding="utf-8"))
        return release["repository"], f"{release['commit']} # {release['tag']}"
    origin = json.loads(distribution("autoresearch-bot").read_text("direct_url.json") or "{}")
    found, commit = _GITHUB_URL.fullmatch(origin.get("url", "")), origin.get("vcs_info", {}).get("commit_id")
    return (found[1], commit) if found and commit else None


def _refuse_links(root: Path, *names: str) -> None:
    for name in names:
        if (root / name).resolve() != root / name:
            raise UsageError(f"{name} is reached through a symbolic link.", "Remove the link.")


def _print_steps(steps: list[str], optional: list[str]) -> None:
    print("\nNext:")
    for number, step in enumerate(steps, 1):
        print(loggable(f"{number}. {step}"))
    if optional:
        print("\nOptional:")
    for step in optional:
        print(loggable(f"- {step}"))


def _write(root: Path, name: str, text: str, force: bool) -> bool:
    path = root / name
    if path.exists() and not force:
        print(f"Kept {name}, which exists. --force replaces it.")
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    print(f"Wrote {name}")
    return True


def _placeholder_steps(source: tuple[str, str] | None) -> list[str]:
    if source:
        return []
    return [
        "The workflows cannot run yet, and `autoresearch doctor` marks them FAIL. In each `uses:`, replace "
        "`OWNER/autoresearch` and `COMMIT` with the repository that you took Autoresearch from, and a commit "
        "of it."
    ]


def _pinning_steps(source: tuple[str, str] | None) -> list[str]:
    if source is None or re.fullmatch("[0-9a-f]{40}(?: # .+)?", source[1]):
        return []
    return [
        f"`{source[1]}` is a tag or branch, which can be moved. A full commit SHA in each `uses:` is safer."
    ]


def _server_steps(server: str, runner: str) -> list[str]:
    if not server:
        return []
    return [
        f"The workflows are for {server}, an Enterprise Server, and run on `{runner}`. Check that "
        "label, and that the server has each action in `uses:`, through GitHub Connect or as a copy. "
        "If the repository is on github.com, run this again with GH_HOST=github.com and --force."
    ]


def _settings_steps(tried: list[TriedSuite], name: str) -> list[str]:
    if not tried:
        return [f"No tests were detected. Set `regression.test` in {name}, so that regressions block."]
    return [
        f"The commands for {each.name} failed here, and are commented out in {name}. Fix and uncomment "
        "them, or list those tests in `regression.allow_not_run`. Until then they can block a change."
        if is_only_a_comment(each, tried)
        else f"The commands for {each.name} failed here. Fix them in {name}, or remove them. "
        "Until then they can block a change."
        for each in tried
        if each.failed
    ]


def _proposed_steps(proposed: list[SuiteCommands], name: str) -> list[str]:
    return [
        f"The {each.runner} tests in `{each.folder}` need your running application, and are commented out "
        f"in {name}. Start it in the regression job and uncomment them, or list them in "
        "`regression.allow_not_run`. Until then they can block a change to that folder."
        for each in proposed
    ]


def _offer_prove(tried: list[TriedSuite], name: str) -> tuple[str, list[str]]:
    """What to add to the settings, and to the optional steps."""
    if not any(each.can_prove for each in tried):
        return "", []
    usual = Settings()
    offer = (
        "Your tests ran, so `prove` can put a review's top findings to a test, and post the test with a fix. "
        f"It adds at most {usual.prove_minutes:g} minutes to a review, within `max_cost`."
    )
    if at_a_terminal():
        return prove_text(wanted=agrees(f"{offer} Turn it on?")), []
    return prove_text(wanted=False), [f"{offer} To turn it on, uncomment `prove: true` in {name}."]


def _try(tree: Tree, suites: list[SuiteCommands], run: bool) -> list[TriedSuite]:
    tried = []
    with progress_to(lambda text: print(loggable(text), file=sys.stderr, flush=True)):
        for each in try_suites(tree, suites) if run else (TriedSuite(s, "It was not tried.") for s in suites):
            print(loggable(f"Detected {each.name}. {one_line(each.outcome)}"), flush=True)
            tried.append(each)
    return tried


def run_init(*, force: bool, action: str | None, run: bool = True) -> int:
    source = _source(action)
    with UserRepository.containing(Path.cwd()) as git:
        root, tree = git.folder.resolve(), snapshot(git)
        # A second settings file, with the other extension, would be an error.
        settings = next((name for name in SETTINGS_PATHS if (root / name).exists()), SETTINGS_PATHS[0])
        _refuse_links(root, *TEMPLATES, settings)
        project = project_of(tree)
        suites = [
            suite
            for suite in detect(project)
            if not (screen(suite.setup, own=True) or screen(suite.test, own=True))
        ]
        taken = {(suite.folder, suite.language) for suite in suites}
        proposed = [each for each in browser_suites(project) if (each.folder, each.language) not in taken]
        branch = git.text("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD", ok=(0, 1))
        server, runner = server_host(git, os.environ), usual_runner(tree)
        needs = job_needs(project, suites, proposed)
        tried = _try(tree, suites, run) if force or not (root / settings).exists() else []
    prove, prove_steps = _offer_prove(tried, settings)
    workflows = {path: render_workflow(*source, path) if source else template(path) for path in TEMPLATES}
    if (default := branch.removeprefix("origin/")) and default not in ("main", "master"):
        named = f"branches: [{json.dumps(default)}]"
        workflows[BASELINE_PATH] = workflows[BASELINE_PATH].replace("branches: [main, master]", named)
    if server:
        workflows = {path: for_server(path, text, runner) for path, text in workflows.items()}
    steps, optional = list[str](), list[str]()
    written = [_write(root, path, needs.insert_into(text), force) for path, text in workflows.items()]
    if any(written):
        steps += [*_placeholder_steps(source), *_server_steps(server, runner)]
        optional += [*_pinning_steps(source), *([] if server else [_QUIET_ACTIONLINT])]
        if needs.left:
            steps.append(
                f"Your own workflow also gives its tests {list_names(unique(needs.left), 10)}, which could "
                "not be copied. Add what they need to the regression job, but no secret."
            )
    if _write(root, settings, settings_text(tried, proposed) + prove, force):
        steps += [*_settings_steps(tried, settings), *_proposed_steps(proposed, settings)]
        optional = [*prove_steps, *optional]
    steps += [
        _ADD_KEY,
        f"Add `mode: shadow` to {settings}. Pull requests are then reviewed, and nothing blocks.",
        "Run `autoresearch doctor`, then merge the files: settings are read from the base branch.",
        "After a week or two, read `autoresearch report --since 14d`, and delete the `mode` line. Then, in "
        "the repository's Settings > Rules > Rulesets, turn on 'Require status checks to pass' for the "
        f"default branch, and add `{SHIP_JOB}`. It is the only check to require.",
        " ".join(TRUST),
    ]
    _print_steps(steps, optional)
    return EXIT_PASS


def run_init_audit(*, force: bool, action: str | None, with_model: bool) -> int:
    """Writes the audit's workflow alone. It needs no settings, and runs no tests."""
    source = _source(action)
    with UserRepository.containing(Path.cwd()) as git:
        root = git.folder.resolve()
        _refuse_links(root, AUDIT_PATH)
        server, runner = server_host(git, os.environ), usual_runner(snapshot(git))
    text = render_workflow(*source, AUDIT_PATH) if source else template(AUDIT_PATH)
    if not with_model:
        text = re.sub(r"anthropic-api-key: .*", "model: false # the scanners alone", text)
    steps, optional = list[str](), list[str]()
    if _write(root, AUDIT_PATH, for_server(AUDIT_PATH, text, runner) if server else text, force):
        steps += [*_placeholder_steps(source), *_server_steps(server, runner)]
        optional += _pinning_steps(source)
    _print_steps([*steps, _ADD_KEY if with_model else _ADD_STATE_KEY, *_AUDIT_STEPS], optional)
    return EXIT_PASS
