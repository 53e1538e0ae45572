"""The stages of a review, in order. Each gate knows what the scanners and the gate before it found."""

from autoresearch.domain.findings import Finding
from autoresearch.domain.hits import Scan
from autoresearch.model.client import Model
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.coverage import GateRun, account_for
from autoresearch.review.options import ReviewOptions
from autoresearch.review.reviewers.batch import BatchReview, Reviewer
from autoresearch.review.reviewers.predict import predict_panel
from autoresearch.review.reviewers.red_team import red_team
from autoresearch.review.run import Findings
from autoresearch.review.scope.files import find_scope
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt, plan_batches
from autoresearch.review.scope.schedule import run_within_budget
from autoresearch.review.tracking.candidates import CheckedBatch, add_candidates
from autoresearch.review.tracking.earlier import follow, known_findings
from autoresearch.review.tracking.hits import add_hits
from autoresearch.review.tracking.proofs import apply_proofs
from autoresearch.review.tracking.status import apply_checks, carry_over, mark_new
from autoresearch.review.verify.proof.findings import prove
from autoresearch.review.verify.verifier import recheck, triage, verify
from autoresearch.sandbox.executors import Executors
from autoresearch.state.review import ReviewState

_REVIEWERS = (("security", red_team), ("predict", predict_panel))


def review(
    target: ReviewTarget,
    previous: ReviewState,
    scan: Scan | None,
    options: ReviewOptions,
    model: Model,
    executors: Executors,
) -> Findings:
    reviewers = (
        []
        if options.model_off
        else [make(target.settings) for gate, make in _REVIEWERS if gate in options.gates]
    )
    findings = list(carry_over(previous.findings, options.resolved, target.settings.fail_on.severity))
    findings = add_hits(target, scan, findings, with_model=bool(reviewers))
    runs, notes = {}, list[str]()
    for reviewer in reviewers:
        records = previous.files.get(reviewer.gate, {}) if options.incremental else {}
        scope = find_scope(target, records, reviewer.method, any_method=options.keep_coverage)
        plan = plan_batches(reviewer.gate, target, scope, reviewer.sizes, model)
        findings, runs[reviewer.gate] = _run_gate(plan, reviewer, findings, model)
    if runs and target.settings.prove:
        proofs, fixes, notes = prove(target, findings, runs, model, executors)
        findings = apply_proofs(target, findings, proofs, fixes)
    if runs:
        # Again, since a hit may have stood behind a model's finding that has now been closed.
        findings = add_hits(target, scan, findings, with_model=True)
    return Findings(mark_new(target, findings, previous.findings), scan, runs, model.usage, notes)


def _run_gate(
    plan: BatchPlan, reviewer: Reviewer, findings: list[Finding], model: Model
) -> tuple[list[Finding], GateRun]:
    triaged = triage(plan, model, findings)
    findings, due = follow(plan, findings)
    rechecked = recheck(plan, model, due)
    findings = apply_checks(plan.target, findings, triaged.results | rechecked.results)
    known = known_findings(plan, findings)

    def find_and_verify(prompt: BatchPrompt, level: int) -> CheckedBatch:
        batch = BatchReview(plan, prompt, level, known, model)
        return verify(batch, reviewer.run(batch))

    batches = run_within_budget(plan, model, find_and_verify)
    admitted = add_candidates(plan, findings, known, batches)
    return admitted.findings, account_for(
        plan, batches, admitted, triaged.problems + rechecked.problems, model
    )
