"""Runs the gates on a subject, side by side. Decides everything, and writes nothing."""

from collections.abc import Callable
from dataclasses import replace

from autoresearch.core.findings import Status, ranked
from autoresearch.core.parallel import in_parallel
from autoresearch.core.plaintext import count
from autoresearch.core.results import Coverage, FileResult, GateResult, Result, Review
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.notices import change_notices, invalid_settings
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.stability import compare_sides


def _without_model(subject: Subject, state: ReviewState, options: Options, standing: Standing) -> Outcome:
    """On a pull request, leaving the model out does not clear what it found before."""
    change, gates, files = subject.change, {}, []
    if "predict" in options.gates:
        gates["predict"] = GateResult(Result.SKIPPED, options.model_off)
        files = [FileResult(f.path, Coverage.SKIPPED, f.skipped or "the model is off") for f in change.files]
    carried = ranked(f.but(status=Status.OPEN) for f in state.findings if f.is_open and standing.posts)
    if blockers := sum(finding.blocks(subject.settings.fail_on.severity) for finding in carried):
        gates["predict"] = GateResult(
            Result.FAIL, f"{count(blockers, 'blocking finding')} from an earlier review."
        )
    return Outcome(
        Review(change.base, change.head, subject.settings, gates, tuple(carried), files=tuple(files)), state
    )


def _findings(
    subject: Subject, state: ReviewState, runtime: Runtime, options: Options, standing: Standing
) -> Outcome:
    if options.model_off or "predict" not in options.gates:
        return _without_model(subject, state, options, standing)
    # Imported late, so that running only the tests starts sooner.
    from autoresearch.flows.findings import find_problems

    return find_problems(subject, state, runtime, options, standing)


def run_gates(
    subject: Subject, state: ReviewState, runtime: Runtime, options: Options, standing: Standing
) -> Outcome:
    jobs: list[Callable[[], Outcome]] = [lambda: _findings(subject, state, runtime, options, standing)]
    if "regression" in options.gates:
        jobs.append(lambda: compare_sides(subject, runtime, options))
    found, *tested = in_parallel(lambda job: job(), jobs, len(jobs))
    review = replace(found.review, notes=(*change_notices(subject), *found.review.notes))
    for outcome in tested:
        review = replace(
            review, gates=review.gates | outcome.review.gates, stability=outcome.review.stability
        )
    if subject.settings_only and (problem := invalid_settings(subject)):
        review = replace(review, gates=dict.fromkeys(review.gates, GateResult(Result.FAIL, problem)))
    return Outcome(
        review, found.state, tuple(pair for outcome in (found, *tested) for pair in outcome.documents)
    )
