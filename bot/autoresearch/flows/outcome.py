"""What a flow has decided, before anything is written."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState

Documents = Callable[[Review, datetime], dict[str, str]]
"""A gate's files for the run folder, by name."""


@dataclass(frozen=True)
class Outcome:
    review: Review
    state: ReviewState
    documents: tuple[tuple[str, Documents], ...] = ()
    """With the name of the gate that each is from."""

    def noting(self, *notes: str) -> "Outcome":
        return replace(self, review=replace(self.review, notes=(*self.review.notes, *notes)))
