"""Every place where a reviewer's candidate is dropped, in the order in which a candidate meets them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from autoresearch.domain.findings import Evidence, Finding, Label
from autoresearch.model.errors import ModelError
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Claim, Outcome, Verification
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.duplicates import Candidate, merge_duplicates
from autoresearch.review.tracking.earlier import is_own
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.tracking.status import watch
from autoresearch.review.verify.claims import place_claim
from autoresearch.review.verify.suggestions import applies_cleanly
from autoresearch.text.redaction import redact_and_clip


@dataclass(frozen=True)
class Raised:
    """What a reviewer made of one batch."""

    candidates: list[Candidate]
    to_verify: set[str]
    """The ids of those that need a verifier."""
    voted: ClassVar[bool] = False
    """Whether their labels come from a vote. If not, the verifier's word confirms them."""


@dataclass(frozen=True)
class CheckedBatch:
    prompt: BatchPrompt
    level: int
    raised: Raised
    checks: dict[str, Verification]
    """By candidate."""
    misquoted: int
    error: ModelError | None


class Admitted(NamedTuple):
    findings: list[Finding]
    """Every gate's, brought up to date."""
    provisional: list[Finding]
    """From batches that did not finish. They are shown, and the next run judges them properly."""
    dropped: list[Finding]


def place_claims(
    plan: BatchPlan, claims: Sequence[Claim], persona: str, limit: int
) -> tuple[list[Finding], int]:
    """Drops and counts the claims that quote code which is not there. Drops the mildest past `limit`."""
    placed = [place_claim(plan.target, claim, plan.gate) for claim in claims]
    worst = sorted(filter(None, placed), key=lambda finding: -finding.severity.weight)[:limit]
    return [f.but(raised_by=(persona,), late=plan.scope.is_late(f.place)) for f in worst], placed.count(None)


def shortlist(findings: Iterable[Finding], known: KnownFindings, budget: int) -> list[Candidate]:
    """Drops what is already known, merges the rest, and drops the weakest past `budget`."""
    return merge_duplicates(filter(known.is_news, findings))[:budget]


def _verified(target: ReviewTarget, finding: Finding, check: Verification) -> Finding:
    """The finding as a verifier who did not refute it left it."""
    finding = finding.but(
        verification=redact_and_clip(check.explanation, 600),
        introduced=check.caused_by_change or bool(target.change.scope),
        replacement=finding.replacement if check.replacement_is_right else "",
    )
    if check.outcome is not Outcome.UPHELD:
        return finding
    return finding.but(
        evidence=Evidence.VERIFIED, severity=check.severity, committable=applies_cleanly(target, finding)
    )


def add_candidates(
    plan: BatchPlan, findings: Sequence[Finding], known: KnownFindings, batches: Iterable[CheckedBatch]
) -> Admitted:
    """Drops what a verifier refuted, what nobody confirmed, and what turns out to be known."""
    target, dropped = plan.target, []
    provisional = KnownFindings([], target.settings.fail_on.severity)
    for batch in batches:
        for candidate in batch.raised.candidates:
            finding, check = candidate.finding, batch.checks.get(candidate.id)
            if check and check.outcome is Outcome.REFUTED:
                dropped.append(finding.but(verification=redact_and_clip(check.explanation, 600)))
                continue
            finding = _verified(target, finding, check) if check else finding
            if not (finding.confirmations or finding.upheld):
                dropped.append(finding.but(verification="Nobody confirmed it in the debate."))
                continue
            if finding.upheld and not batch.raised.voted:
                finding = finding.but(label=Label.CONFIRMED)
            finding = watch(target, finding, check.related_paths if check else (), batch.prompt.paths)
            book = provisional if batch.error and not finding.upheld else known
            book.enter(finding, check.same_as.strip() if check else "")
    others_first = sorted(findings, key=lambda finding: is_own(finding, plan.gate))
    every = {finding.fingerprint: finding for finding in others_first} | known.entered
    return Admitted(list(every.values()), list(filter(known.is_unknown, provisional.findings)), dropped)
