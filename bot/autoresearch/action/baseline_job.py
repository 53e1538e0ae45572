"""The job that runs a base commit's tests once, on its push, for every pull request to come."""

from dataclasses import replace

from autoresearch.action.event import read_payload
from autoresearch.action.jobs import clients, connect
from autoresearch.action.runner import Runner
from autoresearch.action.stored_baseline import BASELINE_FILE
from autoresearch.domain.results import EXIT_PASS
from autoresearch.errors import UsageError
from autoresearch.pull_request.fetching import cached_clone, fetch_commit
from autoresearch.regression.recording import record_baseline
from autoresearch.repo.history import BaseBranch
from autoresearch.repo.merging import fetch_tags
from autoresearch.repo.remote import Remote
from autoresearch.text.plaintext import count
from autoresearch.workspace.workspace import Workspace


def run_baseline(runner: Runner) -> int:
    """Failing tests do not fail it. Whatever it cannot store, a pull request runs for itself."""
    _, event = read_payload(runner.env)
    if runner.env.get("GITHUB_EVENT_NAME") != "push" or not event["ref"].startswith("refs/heads/"):
        raise UsageError(
            "Only the push of a branch gives a baseline that pull requests trust.",
            "Trigger this workflow with `push`, and list the base branches under `branches`.",
        )
    if event.get("deleted"):
        return EXIT_PASS
    remote = Remote(event["repository"]["clone_url"], connect(runner).token)
    models, executors = clients(runner)
    with cached_clone(runner.scratch, remote.url) as git:
        branch = BaseBranch(remote, event["ref"].removeprefix("refs/heads/"))
        target = replace(fetch_commit(git, remote, event["after"], None), base_branch=branch)
        if "regression" not in target.settings.gates or target.settings.regression.reports:
            runner.log(
                "With these settings, pull requests do not run the base's tests, so no baseline is stored."
            )
            return EXIT_PASS
        fetch_tags(target)
        with Workspace(target, executors, sandbox=bool(models.access.secret), limited=True) as workspace:
            stored, problems = record_baseline(workspace)
    for problem in problems:
        runner.annotate("warning", problem, title="Autoresearch")
    runner.log(f"Stored the results of {count(len(stored.runs), 'suite')} for {stored.commit[:7]}.")
    if stored.runs:
        (file := runner.scratch / BASELINE_FILE).write_text(stored.model_dump_json(), encoding="utf-8")
        runner.set_outputs({"baseline-file": file})
    return EXIT_PASS
