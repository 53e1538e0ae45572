"""Runs the gates on a pull request, or on its turn in the merge queue. It writes nothing."""

from dataclasses import replace
from pathlib import Path

from autoresearch.domain.checks import CHECKS, stored_results
from autoresearch.domain.commands import GATES, MODEL_GATES
from autoresearch.domain.results import GateResult, Result, TestResults
from autoresearch.github.api import Api
from autoresearch.github.dependencies import vulnerable_dependencies
from autoresearch.github.linked_issues import LinkedIssues, read_linked_issues
from autoresearch.github.replies import progress_in
from autoresearch.model.factory import ModelFactory, PullRequestLimits
from autoresearch.pull_request.comments.debug_results import apply_results
from autoresearch.pull_request.load import LoadedPull, remaining_budget
from autoresearch.pull_request.memory import apply_memory, load_memory
from autoresearch.pull_request.policy import is_held_back, model_waiver, why_model_cannot_run
from autoresearch.pull_request.rights import Rights
from autoresearch.pull_request.watch import Watch
from autoresearch.review.checks.records import files_for
from autoresearch.review.gates import run_gates
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.review.tracking.status import carry_into_queue
from autoresearch.review.verdict import Coverage
from autoresearch.sandbox.executors import Executors

_UNREVIEWED = GateResult(
    Result.INCOMPLETE,
    "The pull request's latest commit has no finished review. Re-run its checks, then add it to the merge "
    "queue again.",
)


def review_pull(
    api: Api,
    loaded: LoadedPull,
    options: ReviewOptions,
    models: ModelFactory,
    executors: Executors,
    cache: Path | None = None,
    tests: TestResults | None = None,
    *,
    will_retry: bool = False,
) -> ReviewRun:
    """A caller that `will_retry` gets GitHub's outages raised, and not reported as INCOMPLETE."""
    pull, target, state, command = loaded.pull, loaded.target, loaded.state, loaded.command
    asked, advisories = bool(command and command.asks_model), None
    waiver = "" if asked else model_waiver(pull, target)
    options = replace(options, sandbox=True, posts=True, model_off=options.model_off or waiver)
    if target.broken_settings:
        unrun = GateResult(Result.INCOMPLETE, target.broken_settings)
        gates = {gate: unrun for gate in options.gates if gate != "ship"}
        coverage = Coverage(reported=gates, doubts=[target.broken_settings])
        return ReviewRun(target, state, options, coverage=coverage, override=loaded.override)
    if "security" in options.active(target.settings):
        advisories = vulnerable_dependencies(
            api, pull.address, target.change, target.head, will_retry=will_retry
        )
    if pull.queued:
        # Its verdicts are carried, and only the scanners and the tests run again.
        options = replace(options, model_off=waiver or "Carried over from the pull request.")
        state = state.but(findings=carry_into_queue(state.findings, target.change))
        run = run_gates(target, state, options, models, executors, cache, advisories=advisories, tests=tests)
        carried = {} if waiver else _carried(loaded, options)
        return replace(run, coverage=replace(run.coverage, reported=carried), override=loaded.override)
    bar = why_model_cannot_run(
        pull, target, models.access, loaded.conversation, commanded=command is not None
    )
    left = remaining_budget(target.settings, state, loaded.conversation)
    models = replace(
        models, limits=PullRequestLimits(left, None if asked else bar, pull.from_fork and not asked)
    )
    judged, rights = state.judged(target.change), Rights(api, pull, target.settings)
    resolved, unresolved = rights.resolved(loaded.conversation, state)
    options = replace(options, resolved=resolved, keep_coverage=bool(command and not asked and judged))
    linked = read_linked_issues(api, pull) if options.asks_model(target.settings) else LinkedIssues()
    options = replace(options, comments=loaded.conversation.line_comments, issues=linked.issues)
    recalled, state = load_memory(api, pull, target.settings, state)
    options = recalled.applied_to(options)
    latest = max((progress.turn for progress in progress_in(loaded.conversation.replies)), default=(0.0, 0))
    with Watch(api, pull.address, models.interrupt, after=latest, head=pull.head):
        run = run_gates(target, state, options, models, executors, cache, advisories=advisories, tests=tests)
        run = apply_memory(run, recalled, models)
    if models.interrupt.is_set():
        run = replace(run, coverage=replace(run.coverage, stopped=(*GATES, CHECKS)))
    elif not asked and is_held_back(pull, target, state, loaded.conversation, commanded=bool(command)):
        run = replace(run, coverage=replace(run.coverage, stopped=(*MODEL_GATES, CHECKS)))
    run = (apply_results(run, command, rights) if command else run).noting(*loaded.notes, *unresolved)
    return replace(run, went_without=(*recalled.went_without, *linked.notes))


def _carried(loaded: LoadedPull, options: ReviewOptions) -> dict[str, GateResult]:
    """The model gates' results on the pull request's own head."""
    verdicts, head = loaded.state.verdicts, loaded.conversation.head
    gates = verdicts.gates if verdicts and verdicts.head == head else {}
    idle = all(file.skipped for file in loaded.target.change.files)
    carried = {
        name: gates.get(name, _UNREVIEWED) for name in MODEL_GATES if name in options.gates and not idle
    }
    if blockers := [c for c in loaded.target.settings.checks if c.is_blocker and files_for(loaded.target, c)]:
        # The base may have gained one since, or made one of a warning that the head passed without meeting.
        results, gate = stored_results(blockers, loaded.state.checks), gates.get(CHECKS, _UNREVIEWED)
        met = all(r.finished and not any(each.is_open for each in r.record.breaches) for r in results)
        holds = len(results) == len(blockers) and (met or gate.result is not Result.PASS)
        carried[CHECKS] = gate if holds else _UNREVIEWED
    return {name: replace(gate, reason=f"{gate.reason} (From {head[:7]}.)") for name, gate in carried.items()}
