"""Every place where a reviewer's candidate is dropped or admitted. Each leaves a trace for the account."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from autoresearch.domain.candidates import Fate
from autoresearch.domain.findings import Evidence, Finding, Label, Position, Status, Vote
from autoresearch.model.errors import ModelError
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Outcome, Verification
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.account import Trace, duplicate
from autoresearch.review.tracking.duplicates import (
    Candidate,
    claim_id,
    group_for_debate,
    merge_duplicates,
    strongest_first,
)
from autoresearch.review.tracking.earlier import awaits_verifier
from autoresearch.review.tracking.known import KnownFindings, unused_fingerprint
from autoresearch.review.tracking.status import found_again, watch
from autoresearch.review.verify.suggestions import applies_cleanly
from autoresearch.settings.severity import Severity
from autoresearch.text.redaction import redact_and_clip

OVER_BUDGET = "It is minor, and past the limit on findings."


@dataclass(frozen=True)
class Raised:
    """What a reviewer made of one batch."""

    candidates: list[Candidate]
    to_verify: set[str]
    """The ids of those that need a verifier, besides all that could block."""
    voted: ClassVar[bool] = False
    """Whether their labels come from a vote. If not, the verifier's word confirms them."""

    @cached_property
    def reports(self) -> dict[str, Finding]:
        """By claim id. Votes on a candidate say nothing of its variants, which have their authors'."""
        reports = [candidate.finding for candidate in self.candidates]
        for candidate in self.candidates:
            for variant in candidate.variants:
                votes = tuple(
                    Vote(persona=name, position=Position.CONFIRM, note="") for name in variant.raised_by
                )
                reports.append(
                    variant.but(votes=variant.votes or votes, seats=max(candidate.finding.seats, len(votes)))
                )
        return {claim_id(finding): finding for finding in strongest_first(reports)}


@dataclass(frozen=True)
class CheckedBatch:
    prompt: BatchPrompt
    level: int
    claims: list[Finding]
    """All that its reviewers wrote. The account starts from these."""
    dropped: list[Trace]
    raised: Raised
    checks: dict[str, Verification]
    """By claim id, in the order in which they were made."""
    compared: set[frozenset[str]]
    """The pairs that a verifier has had in front of it."""
    error: ModelError | None
    read: bool
    """Whether its reviewers finished. Its files then need no second reading, even if verifying stopped."""
    verifiers: int
    debates: int


def stands(check: Verification, known: KnownFindings) -> bool:
    """Whether its report may become an open finding: a new one, or an earlier one that it reopens."""
    twin = known.entries.get(check.same_as)
    return check.outcome is not Outcome.REFUTED and (not check.same_as or bool(twin and not twin.is_open))


def as_raised(finding: Finding) -> Finding:
    """A finding that awaits its verifier, as a candidate again."""
    votes = (Vote(persona=name, position=Position.CONFIRM, note="") for name in finding.raised_by)
    return finding.but(
        pending=False, status=Status.NEW, votes=tuple(votes), seats=len(finding.raised_by) or 1
    )


def shortlist(
    claims: Iterable[Finding], known: KnownFindings, budget: int, threshold: Severity | None
) -> tuple[list[Candidate], list[Trace]]:
    """Drops minor claims that are misquoted, known or past `budget`. What could block is never dropped."""
    kept, dropped = [], []
    for finding, repeats in merge_duplicates(claims):
        dropped += [
            Trace(same, claim_id(finding), Fate.DUPLICATE)
            for same in repeats
            if claim_id(same) != claim_id(finding)
        ]
        worth_a_look = finding.could_block(threshold) or (
            finding.place.code and finding.could_block(Severity.MEDIUM)
        )
        if finding.gone and not worth_a_look:
            dropped.append(Trace(finding, fate=Fate.REFUTED, reason="The code that it quotes is not there."))
        elif twin := known.repeated(finding):
            dropped.append(duplicate(finding, twin))
        else:
            kept.append(finding)
    candidates = []
    for place, candidate in enumerate(group_for_debate(kept)):
        reports = (candidate.finding, *candidate.variants)
        if place < budget or any(report.could_block(threshold) for report in reports):
            candidates.append(candidate)
        else:
            dropped += [Trace(report, fate=Fate.FOLDED, reason=OVER_BUDGET) for report in reports]
    return candidates, dropped


def place_misquoted(
    target: ReviewTarget, finding: Finding, check: Verification | None, shown: Sequence[str]
) -> Finding:
    """A misquoted report, where its verifier found it or else at the likeliest code."""
    if not (finding.gone and check):
        return finding
    finding = found_again(target, finding, check, shown)
    return finding.but(gone=not finding.place.code)


def _ruled(target: ReviewTarget, finding: Finding, check: Verification, shown: Sequence[str]) -> Finding:
    finding = finding.but(
        verification=redact_and_clip(check.explanation, 600), raised_as=finding.worst_rating
    )
    finding = place_misquoted(target, finding, check, shown)
    if check.outcome is Outcome.REFUTED:
        return finding.but(status=Status.REFUTED)
    finding = finding.but(
        introduced=check.caused_by_change or bool(target.change.scope),
        misses_goal=check.misses_goal,
        worth_fixing=check.worth_fixing,
        replacement=finding.replacement if check.replacement_is_right else "",
    )
    if check.outcome is not Outcome.UPHELD:
        return finding
    return finding.but(
        evidence=Evidence.VERIFIED, severity=check.severity, committable=applies_cleanly(target, finding)
    )


def _admit(plan: BatchPlan, known: KnownFindings, batch: CheckedBatch, id: str, same_as: str) -> Trace:
    target, threshold = plan.target, plan.target.settings.fail_on.severity
    raised, check, shown = batch.raised.reports[id], batch.checks.get(id), batch.prompt.paths
    finding = _ruled(target, raised, check, shown) if check else raised
    if finding.upheld and not batch.raised.voted:
        finding = finding.but(label=Label.CONFIRMED)
    if not (finding.could_block(threshold) or finding.upheld or (finding.is_open and finding.confirmations)):
        reason = "Nobody confirmed it in the debate." if finding.is_open else finding.verification
        return Trace(raised, fate=Fate.REFUTED, reason=reason)
    entry, is_own_entry = known.enter(
        watch(target, finding, check.related_paths if check else (), shown), same_as
    )
    if is_own_entry:
        return Trace(raised, entry.fingerprint)
    named = entry.fingerprint == same_as
    return (
        duplicate(raised, entry, "A verifier found that one edit fixes both.")
        if named
        else duplicate(raised, entry)
    )


def add_candidates(
    plan: BatchPlan, findings: Sequence[Finding], known: KnownFindings, batches: Sequence[CheckedBatch]
) -> tuple[list[Finding], list[Trace]]:
    """Every gate's findings with the new ones among them, and a trace for each distinct claim."""
    threshold, traces = plan.target.settings.fail_on.severity, dict[str, Trace]()
    for batch in batches:
        for id in dict.fromkeys([*batch.checks, *batch.raised.reports]):
            check, report = batch.checks.get(id), batch.raised.reports[id]
            unfinished = report.could_block(threshold) or (
                batch.error and report.severity.reaches(Severity.MEDIUM)
            )
            named = check.same_as if check else ""
            # One that is the same as an unverified report is unverified too.
            if (check or not unfinished) and (not named or named in traces or named in known.entries):
                traces[id] = _admit(
                    plan, known, batch, id, traces[named].became if named in traces else named
                )
    for trace in sorted((trace for batch in batches for trace in batch.dropped), key=lambda t: not t.reason):
        if lead := traces.get(trace.became):
            # It says the same as a claim, and so goes where that went.
            trace = trace._replace(became=lead.became, reason=f"It says the same as “{lead.raised.title}”.")
        if trace.reason:
            traces.setdefault(claim_id(trace.raised), trace)
    every = {f.fingerprint: f for f in findings if not awaits_verifier(f, plan.gates)} | known.entered
    # Whatever is left over is kept for the next run to verify, however it came to be left.
    for batch in batches:
        for claim, repeats in merge_duplicates(c for c in batch.claims if claim_id(c) not in traces):
            name = unused_fingerprint(claim, every)
            every[name] = watch(
                plan.target, claim.but(fingerprint=name, pending=True), (), batch.prompt.paths
            )
            traces |= {claim_id(same): Trace(same, name) for same in (*repeats, claim)}
    return list(every.values()), list(traces.values())
