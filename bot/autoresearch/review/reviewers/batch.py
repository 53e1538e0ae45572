"""One batch's questions to the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autoresearch.domain.findings import Finding
from autoresearch.model.client import Model
from autoresearch.model.errors import ModelError
from autoresearch.model.prompts import Question
from autoresearch.review.answers import ReviewAnswer
from autoresearch.review.scope.budget import PanelSize
from autoresearch.review.scope.plan import BatchPlan, BatchPrompt
from autoresearch.review.tracking.candidates import Raised, place_claims
from autoresearch.review.tracking.known import KnownFindings


@dataclass
class BatchReview:
    plan: BatchPlan
    prompt: BatchPrompt
    level: int
    """0 at full depth, and more for each step down."""
    known: KnownFindings
    model: Model
    misquoted: int = 0
    error: ModelError | None = None

    @property
    def setting(self) -> dict[str, object]:
        """What every prompt that asks for findings is told."""
        return {
            "whole_files": bool(self.plan.target.change.scope),
            "revisit": any(self.plan.scope.work[path].passed for path in self.prompt.paths),
            "tracked": self.known.standing(self.prompt.paths),
        }

    def ask(self, questions: Sequence[Question[ReviewAnswer]]) -> list[ReviewAnswer | None]:
        """In parallel. None stands for a failure, which makes the batch unfinished."""
        answers = self.model.ask_all(self.prompt.prefix, questions)
        self.error = self.error or next((a for a in answers if isinstance(a, ModelError)), None)
        return [None if isinstance(answer, ModelError) else answer for answer in answers]

    def findings_in(self, answer: ReviewAnswer, persona: str, limit: int) -> list[Finding]:
        found, misquoted = place_claims(self.plan, answer.findings, persona, limit)
        self.misquoted += misquoted
        return found


class Reviewer(NamedTuple):
    """A model gate's way of finding problems."""

    gate: str
    method: object
    """The prompts and settings that shape its review."""
    sizes: Sequence[PanelSize]
    """From full depth to the lowest."""
    run: Callable[[BatchReview], Raised]
