"""Regression in the App: run in its sandbox, or taken from the repository's own workflow."""

import time
from contextlib import suppress
from dataclasses import dataclass, replace

from pydantic import ValidationError

from autoresearch.commands.regression.commands import command_name
from autoresearch.commands.regression.gate import GATE
from autoresearch.commands.regression.verdict_file import Tested, read_verdict_file
from autoresearch.core.errors import UnavailableError
from autoresearch.core.results import Check, GateResult, Level, Result, Review
from autoresearch.core.state import ReviewState
from autoresearch.core.values import digest
from autoresearch.evidence.subject import Subject
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.flows.stability import NO_CODE, run_project_code
from autoresearch.github.api import Api, ForbiddenError
from autoresearch.github.pulls import Pull
from autoresearch.github.uploads import UploadState, regression_file
from autoresearch.github.workflows import REGRESSION_JOB
from autoresearch.lab.plan import is_configured


def _untested(subject: Subject, why: str) -> Tested:
    advisory = not is_configured(subject.settings.regression)
    checks = (Check(command_name(script), Level.NOT_RUN, why) for script in subject.settings.ship.commands)
    return Tested(
        gate=GateResult(Result.SKIPPED if advisory else Result.INCOMPLETE, why), checks=tuple(checks)
    )


@dataclass(frozen=True)
class Tester:
    api: Api
    pull: Pull
    runtime: Runtime
    runs_code: bool
    patience: float
    overdue: bool
    """Whether that many seconds have passed since this commit was first seen to lack a verdict."""
    afresh: bool
    """Run the tests even if this commit's results are known."""

    def __call__(self, subject: Subject, state: ReviewState, options: Options) -> Review:
        settings, awaited = subject.settings, False
        if subject.settings_only or not subject.change.files:
            tested = Tested(gate=NO_CODE)
        elif self.runs_code:
            tested = self._run(subject, state, options)
        else:
            needed = bool(settings.ship.commands) or (
                GATE in options.gates and is_configured(settings.regression)
            )
            tested, awaited = self._fetch(subject, needed)
        review = Review(subject.change.base, subject.change.head, settings, {}, awaited=awaited)
        review = replace(review, checklist=tested.checks)
        return (
            replace(review, gates={GATE: tested.gate}, stability=tested.report)
            if GATE in options.gates
            else review
        )

    def _run(self, subject: Subject, state: ReviewState, options: Options) -> Tested:
        # Only a maintainer can put a pull request in the queue.
        if self.pull.from_fork and not self.pull.queued and state.approved != self.pull.head:
            return _untested(
                subject, "A fork's code runs once a maintainer comments `/autoresearch regression`."
            )
        settings, shelf = subject.settings, self.runtime.shelf
        about = settings.model_dump(mode="json", include={"gates", "regression", "ship"})
        key = digest("tested", subject.change.base, subject.change.head, about)
        with suppress(ValidationError):
            if shelf and not self.afresh:
                return Tested.model_validate_json(shelf.get(key) or "")
        review = run_project_code(subject, self.runtime, options, with_commands=True).review
        tested = Tested(
            gate=review.gates.get(GATE, NO_CODE), report=review.stability, checks=review.checklist
        )
        if shelf and tested.finished:
            shelf.put(key, tested.model_dump_json())
        return tested

    def _fetch(self, subject: Subject, needed: bool) -> tuple[Tested, bool]:
        """The results, and whether they are still to come."""
        try:
            upload = regression_file(self.api, self.pull)
        except ForbiddenError:
            return _untested(subject, "The App may not read workflow runs. Grant it `actions: read`."), False
        if upload.state is UploadState.FOUND:
            try:
                return read_verdict_file(upload.content, subject.change, subject.settings), False
            except UnavailableError as error:
                return _untested(subject, str(error)), False
        if not needed:
            return _untested(subject, "`regression.test` is not set."), False
        if upload.state is UploadState.MISSING:
            return _untested(subject, f"{upload.problem} Run that job again."), False
        young = upload.started_at and time.time() - upload.started_at.timestamp() < self.patience
        if self.overdue and not young:
            return _untested(
                subject, f"The verdict of the job `{REGRESSION_JOB}` is overdue. Add or re-run it."
            ), False
        return _untested(subject, f"Waiting for the job `{REGRESSION_JOB}`."), True
