"""What action.yml runs."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from autoresearch.action.event import read_event
from autoresearch.action.runner import ANNOTATIONS_PER_LEVEL, SUMMARY_BYTES, Runner
from autoresearch.core.errors import ExplainedError, UsageError
from autoresearch.core.markdown import inline
from autoresearch.core.results import EXIT_INCOMPLETE, EXIT_USAGE, Result, Review
from autoresearch.flows.pull_request import Published, SupersededError, cached_clone, review_pull
from autoresearch.flows.run_folder import write_run_folder
from autoresearch.flows.runtime import Options, Runtime, chosen_gates
from autoresearch.github.api import Api, Endpoint, ForbiddenError
from autoresearch.github.pulls import Pull, read_pull
from autoresearch.model.access import Access
from autoresearch.repo.git import Git
from autoresearch.reports import terminal, wording
from autoresearch.reports.annotations import annotations
from autoresearch.reports.markdown import summary


def _review(env: Mapping[str, str], runtime: Runtime) -> tuple[Pull, Published]:
    event, endpoint = read_event(env), Endpoint.from_environment(env)
    if not endpoint.token:
        raise UsageError("There is no GitHub token.", "Leave the `github-token` input at its default.")
    options = Options(gates=chosen_gates(env.get("AUTORESEARCH_GATES")))
    api = Api(endpoint)
    pull = read_pull(api, event.address)
    if pull.head != event.head:
        raise SupersededError(pull.head)
    workspace = Path(env.get("GITHUB_WORKSPACE") or ".")
    with Git(workspace) if (workspace / ".git").exists() else cached_clone(runtime.cache, pull) as git:
        return pull, review_pull(git, api, pull, endpoint.token, runtime, options)


def _annotate(runner: Runner, review: Review) -> None:
    for level, command in (("failure", "error"), ("warning", "warning")):
        # One of each level is kept for what we have to say about the run itself.
        for mark in [m for m in annotations(review) if m["annotation_level"] == level][
            : ANNOTATIONS_PER_LEVEL - 1
        ]:
            place = {"file": mark["path"], "line": mark["start_line"], "endLine": mark["end_line"]}
            runner.annotate(command, mark["message"], title=mark["title"], **place)


def _report(runner: Runner, pull: Pull, published: Published, scratch: Path) -> int:
    failures = published.failures
    unwritten = (
        [f"Could not write {' or '.join(failures)}. {next(iter(failures.values()))}"] if failures else []
    )
    # A fork's token is read-only by design, so there is nothing to mend.
    outcome = published.outcome.noting(*([] if pull.from_fork else unwritten))
    review = outcome.review
    terminal.show(review, Console(width=120, color_system="standard"))
    if "the check run" in failures or "anything" in failures:
        _annotate(runner, review)
    if unwritten and not pull.from_fork:
        runner.annotate("warning", unwritten[0], title="Autoresearch")
    if review.exit_status:
        runner.annotate("error", wording.headline(review), title=f"Autoresearch: {review.verdict}")
    runner.summarise(summary(review, limit=SUMMARY_BYTES, repository_url=pull.repository_url))
    lost = (
        any(not isinstance(error, ForbiddenError) for error in failures.values()) and not review.exit_status
    )
    runner.set_outputs(
        {
            "verdict": Result.INCOMPLETE if lost else review.verdict,
            "head": review.head,
            "findings": len(review.findings),
            "blockers": sum(map(review.blocks, review.findings)),
            "cost-usd": f"{review.usage.cost_usd:.4f}",
            "report": write_run_folder(scratch / "reports", "review", f"pr {pull.address.number}", outcome),
        }
    )
    return EXIT_INCOMPLETE if lost else review.exit_status


def run_action(env: Mapping[str, str]) -> int:
    runner = Runner(env)
    # Never a folder that outlives the job: a pull request's own code could have written to it.
    scratch = Path(tempfile.mkdtemp(prefix="autoresearch-", dir=env.get("RUNNER_TEMP") or None))
    runner.set_outputs({"verdict": Result.INCOMPLETE})
    try:
        pull, published = _review(env, Runtime(Access.from_environment(env), scratch, runner.log))
        return _report(runner, pull, published, scratch)
    except ExplainedError as error:
        runner.annotate("error", str(error), title="Autoresearch: INCOMPLETE")
        runner.summarise(f"## Autoresearch: INCOMPLETE\n\n{inline(str(error))}\n")
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_INCOMPLETE
