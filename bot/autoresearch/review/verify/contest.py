"""The debate over a blocker on which its finder and its verifier disagree. Only cited code can settle it."""

from autoresearch.domain.findings import Confidence, Finding
from autoresearch.model.prompts import Question
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Outcome, ReviewAnswer, Verification
from autoresearch.review.context.excerpts import surroundings
from autoresearch.review.verify.placing import locate
from autoresearch.review.verify.rechecks import ruling_question
from autoresearch.settings.severity import Severity
from autoresearch.text.redaction import redact_and_clip


def is_contested(finding: Finding, check: Verification, threshold: Severity | None) -> bool:
    sure = finding.confidence is Confidence.HIGH and not finding.gone
    return (
        sure and finding.could_block(threshold) and check.outcome is not Outcome.UPHELD and not check.same_as
    )


def debate_question(
    target: ReviewTarget, id: str, finding: Finding, check: Verification
) -> Question[ReviewAnswer]:
    return ruling_question(
        f"debate/{id}",
        "contest.md.j2",
        finding=finding,
        outcome=check.outcome,
        objection=redact_and_clip(check.explanation, 1200),
        code=surroundings(target, finding.place),
    )


def apply_debate(
    target: ReviewTarget, finding: Finding, check: Verification, ruling: Verification
) -> Verification:
    """The verifier's word stands, unless the debate decides it otherwise and quotes code that is there."""
    paths = (*ruling.related_paths, finding.place.path)
    places = (locate(target, path, finding.place.line, ruling.quote) for path in paths)
    if ruling.outcome in (check.outcome, Outcome.UNCERTAIN) or not any(p and not p.alike for p in places):
        return check
    return ruling.but(same_as="", covers=check.covers)
