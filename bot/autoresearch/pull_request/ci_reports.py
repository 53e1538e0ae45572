"""Regression from the reports of a repository's own workflow, for the Action and the App alike."""

from dataclasses import dataclass
from typing import Any

from autoresearch.domain.results import TestResults
from autoresearch.errors import UnavailableError
from autoresearch.github.api import Api
from autoresearch.github.ci_reports import has_tested, is_run_of, reports_of
from autoresearch.github.errors import ForbiddenError
from autoresearch.github.pulls import Pull
from autoresearch.github.trusted_runs import base_when_started, is_from_repository, was_retargeted
from autoresearch.github.workflows import runs_of
from autoresearch.pull_request.baseline_runs import baseline_runs
from autoresearch.regression.reports.run import RerunCommand, compare_reports
from autoresearch.repo.history import contains
from autoresearch.repo.merging import as_merged
from autoresearch.repo.remote import Remote
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.regression import ReportSource
from autoresearch.text.redaction import redact


class RunUnderWayError(UnavailableError):
    """Waiting may bring the reports."""

    def __init__(self, workflow: str, commit: str, run: Any = None) -> None:
        super().__init__(
            f"The run of `{workflow}` for {commit} has not {'ended' if run else 'started'}.",
            "Run this check again when it has."
            if run
            else "Check that it runs on this event, with no filters.",
        )
        self.has_started = bool(run)


@dataclass(frozen=True)
class OwnRun:
    """The workflow run that we are a job of."""

    id: int
    commit: str
    """What it has checked out. For a pull request that is a merge."""


class WorkflowReports:
    def __init__(
        self, api: Api, pull: Pull, target: ReviewTarget, source: ReportSource, own: OwnRun | None = None
    ) -> None:
        self._api, self._pull, self._target, self._source, self._own = api, pull, target, source, own
        self._git, self._root = target.head.git, pull.address.root

    def compare(self, rerun: RerunCommand | None = None) -> TestResults:
        """Raises UnavailableError if there are no reports to compare."""
        try:
            head_run = self._head_run()
            target = as_merged(self._target, "" if self._pull.queued else self._tested_base(head_run))
            base_run = self._base_run(target.change.base)
            head = reports_of(self._api, self._root, head_run, self._source, "change")
            base = reports_of(self._api, self._root, base_run, self._source, "base")
        except ForbiddenError as error:
            raise UnavailableError(
                "The token may not read workflow runs.", "Give it `actions: read` and `pull-requests: read`."
            ) from error
        results = compare_reports(target, base, head, rerun)
        if not (report := results.report):
            return results
        note = (
            f"Compared the reports of run {base_run['id']}, for `{self._pull.base_ref}` at "
            f"{target.change.base[:7]}, with those of run {head_run['id']}."
        )
        return results.but(report=report.but(notes=(redact(note), *report.notes)))

    def _head_run(self) -> Any:
        pull, workflow = self._pull, self._source.workflow
        if self._own:
            return self._api.get(f"{self._root}/actions/runs/{self._own.id}")
        runs = (
            run
            for run in runs_of(self._api, pull, "merge_group" if pull.queued else "pull_request")
            if is_run_of(run, workflow) and run["conclusion"] != "skipped"
            # A fork may have the same head, merged into a branch with another workflow.
            if pull.queued or is_from_repository(run) != pull.from_fork
        )
        if not (run := next(runs, None)) or not has_tested(self._api, self._root, run, self._source):
            raise RunUnderWayError(workflow, f"the change at {pull.head[:7]}", run)
        return run

    def _fetch(self, commit: str) -> None:
        remote = Remote(self._pull.clone_url, self._api.token)
        self._git.fetching(lambda shared: None if shared.commit(commit) else remote.fetch(shared, commit))

    def _tested_base(self, run: Any) -> str:
        """The commit that the run's merge was made on. The branch may have moved since."""
        change, tip = self._target.change, self._target.rules.oid
        if self._own:
            self._fetch(self._own.commit)
            header = self._git.text("cat-file", "commit", self._own.commit).partition("\n\n")[0]
            parents = [
                line.removeprefix("parent ") for line in header.split("\n") if line.startswith("parent ")
            ]
            base = parents[0] if parents[1:] == [change.head] else ""
        elif was_retargeted(self._api, self._pull, run):
            raise UnavailableError(
                f"Run {run['id']} tested a merge with an earlier base branch, not `{self._pull.base_ref}`.",
                "Push a commit, or close and reopen the pull request, so that a new run starts.",
            )
        else:
            base = tip if tip == change.base else base_when_started(self._api, self._pull, run)
        if not base:
            raise UnavailableError(
                f"GitHub does not say which commit of `{self._pull.base_ref}` run {run['id']} tested with.",
                "Push a commit, so that the `pull_request` event starts a new run.",
            )
        self._fetch(base)
        # A merge with a commit that the head already has is the head itself.
        return change.base if contains(self._git, change.base, base) else base

    def _base_run(self, commit: str) -> Any:
        branch, workflow = self._pull.base_ref, self._source.workflow
        runs = [
            run for run in baseline_runs(self._api, self._git, self._pull, commit) if is_run_of(run, workflow)
        ]
        if not runs:
            raise UnavailableError(
                f"There is no baseline: `{workflow}` did not run for the push of {commit[:7]} to `{branch}`.",
                "Make it run on every push to that branch. After it has run, update this pull request from "
                "that branch.",
            )
        if not has_tested(self._api, self._root, runs[0], self._source):
            raise RunUnderWayError(workflow, f"`{branch}` at {commit[:7]}", runs[0])
        return runs[0]
