"""Runs every suite of one commit, for later changes to be compared with."""

from autoresearch.domain.stability import RULES_VERSION
from autoresearch.errors import UnavailableError
from autoresearch.regression.baseline import BaseCache, Baseline, storable
from autoresearch.regression.machine import describe_machine
from autoresearch.regression.stored_baseline import StoredBaseline, key_of
from autoresearch.text.redaction import redact
from autoresearch.workspace.plan import command_of
from autoresearch.workspace.scripts import command_name
from autoresearch.workspace.suite import Suite, SuiteRun
from autoresearch.workspace.workspace import Workspace


def _run(suite: Suite) -> SuiteRun:
    baseline = Baseline(suite, BaseCache(None, suite))
    if baseline.problem:
        raise baseline.problem
    if not (run := storable(baseline.run)):
        raise UnavailableError(
            "No test passed, or a test's id contains a secret.", "Fix the tests, or rename that one."
        )
    return run


def record_baseline(workspace: Workspace) -> tuple[StoredBaseline, list[str]]:
    """With the reason for each suite that it leaves out. The workspace's target has no change."""
    target, plan, runs, problems = workspace.target, workspace.plan, {}, []
    machine = describe_machine(target.base.blobs, workspace.env)
    suites = [Suite(workspace.checkout_for(each), command_of(each)) for each in plan.suites]
    for suite in suites + ([Suite(workspace.checkout, plan.settings.e2e)] if plan.settings.e2e else []):
        try:
            runs[key_of(suite)] = _run(suite)
        except UnavailableError as error:
            problems.append(redact(f"No results are stored for {command_name(suite.template)}. {error}"))
    stored = StoredBaseline(
        commit=target.change.base, rules_version=RULES_VERSION, machine=machine, runs=runs
    )
    return stored, problems
