"""What a flow has decided, before anything is written."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from autoresearch.core.findings import Finding
from autoresearch.core.results import Review
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject

Documents = Callable[[Review, datetime], dict[str, str]]
"""A gate's files for the run folder, by name."""
Revision = Callable[[Finding], Finding]


@dataclass(frozen=True)
class Outcome:
    review: Review
    state: ReviewState
    documents: tuple[tuple[str, Documents], ...] = ()
    """With the name of the gate that each is from."""
    subject: Subject | None = None
    """What was looked at, for a command that follows."""
    revised: Callable[[Revision], "Outcome"] | None = None
    """Decides everything again, with each finding revised. Nothing is run or asked."""

    def table(self, gate: str) -> str:
        """That gate's results table, or nothing."""
        files = (
            write(self.review, datetime.now().astimezone()) for name, write in self.documents if name == gate
        )
        return next(filter(None, (some.get(f"{gate}-results.tsv") for some in files)), "")

    def noting(self, *notes: str) -> "Outcome":
        return replace(self, review=replace(self.review, notes=(*self.review.notes, *notes)))
