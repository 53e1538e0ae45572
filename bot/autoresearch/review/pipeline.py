"""The stages of a review, in order. Each reviewer knows what the scanners and the one before it found."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from autoresearch.domain.hits import Scan
from autoresearch.model.client import Model
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.checks.answering import answer_checks
from autoresearch.review.coverage import GateRun, gate_runs
from autoresearch.review.effort import effort_spent
from autoresearch.review.memory.reminders import find_reminders
from autoresearch.review.options import ReviewOptions
from autoresearch.review.people.issues import compare_with_issues
from autoresearch.review.people.line_comments import already_said
from autoresearch.review.people.notes import updated_notes
from autoresearch.review.pipeline_result import PipelineResult
from autoresearch.review.reviewers.choice import plan_review, review_batch, reviewers_for, why_a_panel
from autoresearch.review.scope.schedule import run_within_budget
from autoresearch.review.scope.whole_change import WholeChange
from autoresearch.review.tracking.accepted import acceptances
from autoresearch.review.tracking.candidates import CheckedBatch, add_candidates
from autoresearch.review.tracking.earlier import follow, known_findings
from autoresearch.review.tracking.hits import add_hits
from autoresearch.review.tracking.line_comments import apply_said, clear_stale_matches
from autoresearch.review.tracking.proofs import apply_proofs
from autoresearch.review.tracking.status import adopt, apply_checks, carry_over, mark_new
from autoresearch.review.verify.rechecks import recheck, triage
from autoresearch.review.verify.verifier import finish_verifying
from autoresearch.sandbox.executors import Executors
from autoresearch.state.review import ReviewState


def review(
    target: ReviewTarget,
    previous: ReviewState,
    scan: Scan | None,
    options: ReviewOptions,
    model: Model,
    executors: Executors,
) -> PipelineResult:
    asked_for, options = options, replace(options, gates=options.active(target.settings))
    reviewers, notes, all_checked = reviewers_for(target, options), list[str](), list[CheckedBatch]()
    runs: dict[str, GateRun] = {}
    earlier = carry_over(previous.findings, options.resolved, target.settings.fail_on.severity)
    if reviewers:
        counted = {*options.gates, *(target.settings.gates if options.posts else ())}
        earlier = adopt(earlier, counted, by_lead=not why_a_panel(target, options))
    findings, hits = add_hits(target, scan, earlier, with_model=bool(reviewers))

    for reviewer in reviewers:
        plan = plan_review(reviewer, target, previous, options, findings, model)

        # Bring the scanners' hits and the earlier findings up to date.
        findings, due = follow(plan, findings)
        checks = triage(plan, model, findings) + recheck(plan, model, due)
        findings = apply_checks(target, findings, checks.results)

        # Raise candidates, verify them, and keep those that hold.
        known = known_findings(plan, findings)
        batches = run_within_budget(plan, model, partial(review_batch, plan, reviewer, known, model))
        reminders, unchecked = find_reminders(plan, model, known, batches, options.team_rules)
        checked = finish_verifying(plan, model, known, batches + reminders, findings)
        findings, traces = add_candidates(plan, findings, known, checked)
        problems = checks.problems + [str(batch.error) for batch in checked if batch.error]
        runs |= gate_runs(plan, batches, traces, problems, model)
        all_checked += checked
        notes += unchecked

    # Ask what concerns the change as a whole.
    plans = [run.plan for run in runs.values()]
    whole = WholeChange(target, plans, model)
    team_checks = answer_checks(whole, previous.checks, asked_for)
    walkthrough = updated_notes(target, previous.walkthrough, all_checked)
    issues, uncompared = compare_with_issues(whole, options, previous.issues, walkthrough, all_checked)
    findings = clear_stale_matches(findings, options.comments, target.settings.fail_on.severity)
    said, unheard = already_said(target, findings, options, model)

    if runs and target.settings.prove:
        from autoresearch.review.verify.proof.findings import prove  # slow to import

        proofs, fixes, unproven = prove(target, findings, runs, model, executors)
        notes += unproven
        findings = apply_proofs(target, findings, proofs, fixes)
    if runs:
        # Again, since a hit may have stood behind a model's finding that has now been closed.
        findings, hits = add_hits(target, scan, findings, with_model=True)
    effort = effort_spent(plans, all_checked, why_a_panel(target, options))
    accepted = acceptances(target, scan, findings, datetime.now(UTC).date(), options.dismissed).accepted
    findings = mark_new(target, apply_said(findings, said), previous.findings, accepted)
    notes += [*uncompared, *unheard, *model.notes]
    return PipelineResult(
        findings, scan, hits, runs, model.usage, notes, effort, team_checks, issues, walkthrough
    )
