"""Tries each detected suite once for `init`, and writes the settings for those that work."""

import os
import posixpath
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoresearch.cli.job_steps import to_yaml
from autoresearch.ecosystems.command_line import in_subshell
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.ecosystems.services import migration_steps, needed_services
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.regression.baseline import why_unusable
from autoresearch.repo.diff import Change
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import symbol_index
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.executors import Executors
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import count, listed, one_line
from autoresearch.workspace.plan import TestPlan, command_of
from autoresearch.workspace.scripts import failure
from autoresearch.workspace.suite import WHOLE, Suite
from autoresearch.workspace.workspace import Workspace

_HEADER = """\
# Settings for Autoresearch. Every key is optional.
# They are read from the base branch, so a pull request's edits to them apply once merged.
"""
_EXAMPLE = {"setup": "pip install -e . pytest", "test": "python -m pytest --junitxml={report}"}


@dataclass(frozen=True)
class TriedSuite:
    suite: SuiteCommands
    outcome: str
    """A sentence or two."""
    failed: bool = False

    @property
    def name(self) -> str:
        return self.suite.runner + ("" if self.suite.folder == "." else f" in {self.suite.folder}")


def _outcome(workspace: Workspace, suite: SuiteCommands) -> TriedSuite:
    checkout = workspace.checkout_for(suite)
    if services := needed_services(suite.job):
        # What listens on their ports here may hold the user's own data.
        if done := checkout.set_up():
            return TriedSuite(suite, failure("Its set-up", done), failed=True)
        return TriedSuite(
            suite, f"Its set-up works. Its tests need {listed(services, 5)}, and were not run here."
        )
    run = Suite(checkout, command_of(suite)).run()
    if cause := why_unusable(run):
        return TriedSuite(suite, cause, failed=True)
    if not run.itemised:
        return TriedSuite(suite, "It passed, and names no tests.")
    failing = len(set(run.failing) - {WHOLE}) + len(run.errors)
    return TriedSuite(
        suite, f"{count(len(run.passing), 'test')} passed" + (f", and {failing} failed." if failing else ".")
    )


def try_suites(tree: Tree, suites: Sequence[SuiteCommands]) -> Iterator[TriedSuite]:
    """In temporary checkouts, as the gate would run them."""
    commit, settings = tree.git.commit("HEAD") or "", Settings()
    target = ReviewTarget(Change(commit, commit, ()), tree, tree, tree, settings, symbol_index(None))
    plan = TestPlan(settings.regression, tuple(suites))
    with Workspace(target, Executors(os.environ), sandbox=False, plan=plan) as workspace:
        for suite in suites:
            say(f"Trying: {command_of(suite)}")
            try:
                yield _outcome(workspace, suite)
            except UnavailableError as error:
                yield TriedSuite(suite, error.problem, failed=True)


def _entry(suite: SuiteCommands) -> dict[str, str]:
    setup = suite.setup
    if setup and suite.setup_folder not in ("", suite.folder):
        setup = in_subshell(posixpath.relpath(f"/{suite.setup_folder}", f"/{suite.folder}"), setup)
    migrations = migration_steps(suite.job) if suite.job and needed_services(suite.job) else ()
    entry = {
        "folder": suite.folder,
        "setup": "\n".join(filter(None, [setup, *migrations])),
        "test": suite.test,
    }
    return {key: value for key, value in entry.items() if value not in ("", ".")}


def _commented(text: str) -> str:
    return textwrap.indent(text, "# ")


def settings_text(tried: Sequence[TriedSuite]) -> str:
    """A suite that failed is there as a comment. With none that works, detection goes on."""
    if not tried:
        example = _commented(to_yaml({"regression": _EXAMPLE}))
        return f"{_HEADER}\n# No tests were detected. For example:\n{example}"
    if len(tried) == 1 and tried[0].suite.folder == ".":
        section = to_yaml({"regression": _entry(tried[0].suite)})
        return f"{_HEADER}\n{_remark(tried[0])}{_commented(section) if tried[0].failed else section}"
    entries = ((each, to_yaml([_entry(each.suite)])) for each in tried)
    listing = "".join(_remark(each) + (_commented(text) if each.failed else text) for each, text in entries)
    return f"{_HEADER}\nregression:\n  suites:\n{textwrap.indent(listing, '    ')}"


def _remark(tried: TriedSuite) -> str:
    """Without the cause, which may name this machine's paths."""
    return f"# Detected for {one_line(tried.name)}" + (
        ", and failed when it was tried.\n" if tried.failed else ".\n"
    )
