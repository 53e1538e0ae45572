"""Runs the repository's own code, where that is safe: its tests, and ship's commands."""

from dataclasses import replace
from functools import partial

from autoresearch.commands.regression.commands import command_name, run_commands
from autoresearch.commands.regression.gate import GATE, gate_result, measure_stability
from autoresearch.commands.regression.report import report_files
from autoresearch.core.errors import UnavailableError
from autoresearch.core.results import Check, GateResult, Level, Result, Review
from autoresearch.core.scratch import scratch_folder
from autoresearch.core.stability import StabilityReport
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.execution.commands import Executor
from autoresearch.execution.sandbox import SandboxUnavailableError
from autoresearch.flows.executors import executor_for
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.runtime import Options, Runtime
from autoresearch.lab.checkouts import Checkout, Workshop
from autoresearch.lab.plan import is_configured, make_plan

NO_CODE = GateResult(Result.SKIPPED, "No code has changed.")


def _changes_code(subject: Subject) -> bool:
    """A file that is left out of the review can still break a test."""
    left_out = subject.head.left_out and subject.base.oid != subject.head.oid
    return bool(subject.change.files or left_out) and not subject.settings_only


def _executor(subject: Subject, runtime: Runtime, options: Options) -> Executor:
    if options.sandbox or not subject.foreign or runtime.unconfined:
        return executor_for(runtime, sandbox=options.sandbox)
    try:
        return executor_for(runtime, sandbox=True)
    except SandboxUnavailableError as error:
        raise UnavailableError(
            f"That commit is not on your branch, so its commands run only in the sandbox. {error.problem}",
            f"{error.remedy} If you trust the commit, check it out or add `--no-sandbox`.",
        ) from error


def _measure(
    subject: Subject, runtime: Runtime, options: Options
) -> tuple[GateResult, StabilityReport | None]:
    if not _changes_code(subject):
        return NO_CODE, None
    settings = subject.settings.regression
    advisory = options.on_pull_request and not is_configured(settings)
    try:
        plan = make_plan(settings, subject.base, runtime.env)
        if not (plan.tests or is_configured(settings)):
            return GateResult(
                Result.SKIPPED, "No tests were found on the base. To name some, set `regression.test`."
            ), None
        executor = _executor(subject, runtime, options)
    except UnavailableError as error:
        return GateResult(Result.INCOMPLETE, f"The tests were not run. {error}", advisory), None
    # The base's commit does not say what untracked files lay beside it.
    remember = runtime.lasting and options.incremental and not subject.base.left_out
    cache = runtime.cache / "baselines" if remember else None
    report = measure_stability(
        plan, subject.change, subject.base, subject.head, executor, runtime.env, cache, runtime.progress
    )
    result = gate_result(report)
    if advisory and result.result is not Result.PASS:
        result = replace(result, reason=f"{result.reason} This will block once `regression.test` is set.")
    return replace(result, advisory=advisory), report


def _ship_commands(subject: Subject, runtime: Runtime, options: Options) -> list[Check]:
    scripts = subject.settings.ship.commands
    if not (scripts and _changes_code(subject)):
        return []
    try:
        plan = make_plan(subject.settings.regression, subject.base, runtime.env)
        executor = _executor(subject, runtime, options)
    except UnavailableError as error:
        return [Check(command_name(script), Level.NOT_RUN, str(error)) for script in scripts]
    with scratch_folder() as folder:
        workshop = Workshop(folder, executor, plan.settings, runtime.env, runtime.progress)
        return list(
            run_commands(Checkout(workshop, "the change", subject.change.head, subject.head), scripts)
        )


def run_project_code(subject: Subject, runtime: Runtime, options: Options, *, with_commands: bool) -> Outcome:
    review = Review(subject.change.base, subject.change.head, subject.settings, {})
    if with_commands:
        review = replace(review, checklist=tuple(_ship_commands(subject, runtime, options)))
    if GATE not in options.gates:
        return Outcome(review, ReviewState())
    result, report = _measure(subject, runtime, options)
    review = replace(review, gates={GATE: result}, stability=report)
    return Outcome(review, ReviewState(), ((GATE, partial(report_files, report)),) if report else ())
