"""What the workflow's jobs have in common."""

from dataclasses import replace
from pathlib import Path

from rich.console import Console

from autoresearch.action.runner import ANNOTATIONS_PER_LEVEL, SUMMARY_BYTES, Runner
from autoresearch.commands.ship.gate import verdicts_of
from autoresearch.core.errors import UsageError
from autoresearch.core.results import GateResult, Result, Review
from autoresearch.flows.fetching import cached_clone
from autoresearch.flows.runtime import Runtime
from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.pulls import Pull
from autoresearch.repo.git import Git
from autoresearch.reports import terminal, wording
from autoresearch.reports.annotations import annotations
from autoresearch.reports.markdown import summary


def connect(runtime: Runtime) -> tuple[Api, str]:
    """GitHub, and the token for fetching from it."""
    endpoint = Endpoint.from_environment(runtime.env)
    if not endpoint.token:
        raise UsageError("There is no GitHub token.", "Leave the `github-token` input at its default.")
    return Api(endpoint), endpoint.token


def workspace(runtime: Runtime) -> Path:
    return Path(runtime.env.get("GITHUB_WORKSPACE") or ".").absolute()


def handover(review: Review, commands: int = 0) -> str:
    """For the ship job."""
    unposted = {"posting": GateResult(Result.INCOMPLETE, review.unposted)} if review.unposted else {}
    return verdicts_of(replace(review, gates=review.gates | unposted), commands).model_dump_json()


def repository(runtime: Runtime, pull: Pull) -> Git:
    """The job's checkout if it has one, which saves fetching."""
    return (
        Git(workspace(runtime))
        if (workspace(runtime) / ".git").exists()
        else cached_clone(runtime.cache, pull.clone_url)
    )


def show(runner: Runner, pull: Pull, review: Review, *, annotate: bool) -> None:
    """In the log and on the job's page."""
    terminal.show(review, Console(width=120, color_system="standard"))
    for level, command in (("failure", "error"), ("warning", "warning")) if annotate else ():
        marks = [mark for mark in annotations(review) if mark["annotation_level"] == level]
        # One of each level is kept for what we have to say about the run itself.
        for mark in marks[: ANNOTATIONS_PER_LEVEL - 1]:
            place = {"file": mark["path"], "line": mark["start_line"], "endLine": mark["end_line"]}
            runner.annotate(command, mark["message"], title=mark["title"], **place)
    if review.exit_status:
        runner.annotate("error", wording.headline(review), title=f"Autoresearch: {review.verdict}")
    for gate in review.gates.values():
        if gate.advisory and gate.result is not Result.PASS:
            runner.annotate("warning", gate.reason, title="Autoresearch")
    runner.summarise(summary(review, limit=SUMMARY_BYTES, repository_url=pull.repository_url))
