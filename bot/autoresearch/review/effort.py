"""Says in one line who looked at a change, and why."""

from collections.abc import Iterator, Sequence

from autoresearch.review.reviewers.lead import LeadReview
from autoresearch.review.reviewers.predict import PanelReview
from autoresearch.review.reviewers.red_team import RedTeamReview
from autoresearch.review.scope.plan import BatchPlan
from autoresearch.review.tracking.candidates import CheckedBatch
from autoresearch.text.plaintext import count
from autoresearch.text.redaction import redact


def _readers(batches: Sequence[CheckedBatch], why_a_panel: str) -> Iterator[str]:
    read = [batch.raised for batch in batches if batch.read and batch.prompt.sizes]
    if not read:
        return
    if why_a_panel:
        seats = max((each.panel.seats for each in read if isinstance(each, PanelReview)), default=0)
        teams = [f"a panel of {seats}"] * bool(seats) + ["the red team"] * any(
            isinstance(each, RedTeamReview) for each in read
        )
        yield f"{' and '.join(teams)}, because {why_a_panel}"
        return
    led = [each for each in read if isinstance(each, LeadReview)]
    called = {speciality: why for each in reversed(led) for speciality, why in each.called.items()}
    lead = "a lead reviewer" if len(led) == 1 else f"a lead reviewer for each of {len(led)} parts"
    yield (
        lead
        if called or any(each.skipped for each in led)
        else f"{lead}, because nothing called for a specialist"
    )
    yield from (f"a specialist in {speciality}, because {why}" for speciality, why in called.items())


def effort_spent(plans: Sequence[BatchPlan], batches: Sequence[CheckedBatch], why_a_panel: str) -> str:
    """Empty if there was nothing new, or the model could not be asked."""
    parts = list(_readers(batches, why_a_panel))
    if verifiers := sum(batch.verifiers for batch in batches):
        parts.append(count(verifiers, "verifier"))
    if debates := sum(batch.debates for batch in batches):
        parts.append(f"a debate over {count(debates, 'contested blocker')}")
    if not parts and any(plan.only_renamed and not plan.prompts for plan in plans):
        parts.append("no model, because files were only renamed")
    return redact(f"Effort: {'; '.join(parts)}.") if parts else ""
