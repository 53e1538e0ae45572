"""Chooses a review's reviewers, and has one look at a batch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autoresearch.domain.commands import MODEL_GATES
from autoresearch.domain.findings import Finding
from autoresearch.model.client import Model
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.context.briefing import Briefing
from autoresearch.review.options import ReviewOptions
from autoresearch.review.reviewers.batch import BatchReview, Reviewer
from autoresearch.review.reviewers.lead import lead_reviewer
from autoresearch.review.reviewers.predict import predict_panel
from autoresearch.review.reviewers.red_team import red_team
from autoresearch.review.scope.files import find_scope, shared_records
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt, plan_for_lead, plan_for_panel
from autoresearch.review.tracking.candidates import CheckedBatch
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.tracking.line_comments import comments_beside
from autoresearch.review.verify.verifier import verify
from autoresearch.settings.schema import Depth
from autoresearch.state.review import ReviewState


def why_a_panel(target: ReviewTarget, options: ReviewOptions) -> str:
    """Empty if the lead reviews."""
    settings = target.settings
    reasons = {
        f"`depth` is `{settings.depth}`": settings.depth is not Depth.AUTO,
        "the settings or arguments shape the panel": settings.predict.shapes_panel,
        f"`{options.command}` was run as a command of its own": options.command in MODEL_GATES,
        "whole files were reviewed": bool(target.change.scope),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def reviewers_for(target: ReviewTarget, options: ReviewOptions) -> list[Reviewer]:
    """In the order in which they run."""
    panel = {"security": red_team, "predict": predict_panel}
    gates = () if options.model_off else tuple(gate for gate in panel if gate in options.gates)
    if gates and not why_a_panel(target, options):
        return [lead_reviewer(target.settings, gates)]
    return [panel[gate](target.settings) for gate in gates]


def _threadless(
    target: ReviewTarget, options: ReviewOptions, model: Model, remarks: Sequence[Finding]
) -> set[str]:
    threshold = target.settings.fail_on.severity
    minor = [remark for remark in remarks if remark.may_be_folded(threshold)]
    said = {remark.fingerprint for remark in minor if comments_beside(remark, options.comments, threshold)}
    return said.union(options.unwanted(model, minor) if options.unwanted and minor else ())


def plan_review(
    reviewer: Reviewer,
    target: ReviewTarget,
    previous: ReviewState,
    options: ReviewOptions,
    findings: Sequence[Finding],
    model: Model,
) -> BatchPlan:
    """Decides what is new, and packs it into batches, the riskiest first. It asks the model nothing."""
    records = shared_records(previous.files, reviewer.gates) if options.incremental else {}
    scope = find_scope(target, records, reviewer.method, any_method=options.keep_coverage)
    if reviewer.sizes:
        plan = plan_for_panel(reviewer.gates, target, scope, reviewer.sizes, findings, model)
    else:
        briefing = Briefing.of(target, options.issues, previous.issues, previous.walkthrough)
        plan = replace(plan_for_lead(reviewer.gates, target, scope, findings, model), briefing=briefing)
    return replace(plan, threadless=partial(_threadless, target, options, model))


def review_batch(
    plan: BatchPlan, reviewer: Reviewer, known: KnownFindings, model: Model, prompt: BatchPrompt, level: int
) -> CheckedBatch:
    """Its candidates are verified at once, so that a spent budget leaves whole batches finished."""
    batch = BatchReview(plan, prompt, level, known, model)
    return verify(batch, reviewer.run(batch))
