"""Chooses a review's reviewers, and has one look at a batch."""

from autoresearch.model.client import Model
from autoresearch.review.options import ReviewOptions
from autoresearch.review.reviewers.batch import BatchReview, Reviewer
from autoresearch.review.reviewers.predict import predict_panel
from autoresearch.review.reviewers.red_team import red_team
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.candidates import CheckedBatch
from autoresearch.review.tracking.known import KnownFindings
from autoresearch.review.verify.verifier import verify
from autoresearch.settings.schema import Settings


def reviewers_for(settings: Settings, options: ReviewOptions) -> list[Reviewer]:
    """In the order in which they run."""
    makers = {} if options.model_off else {"security": red_team, "predict": predict_panel}
    return [make(settings) for gate, make in makers.items() if gate in options.gates]


def review_batch(
    plan: BatchPlan, reviewer: Reviewer, known: KnownFindings, model: Model, prompt: BatchPrompt, level: int
) -> CheckedBatch:
    """Its candidates are verified at once, so that a spent budget leaves whole batches finished."""
    batch = BatchReview(plan, prompt, level, known, model)
    return verify(batch, reviewer.run(batch))
