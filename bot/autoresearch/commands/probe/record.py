"""What a run has learned beside its constraints."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from autoresearch.commands.probe.answers import Conflict, Query
from autoresearch.commands.probe.interview import Asked, Settled
from autoresearch.commands.saturation.found import CLOSE_TITLES, FoundItems, ItemKind
from autoresearch.text.similarity import title_similarity


@dataclass(frozen=True)
class Open:
    id: str
    text: str
    blocking: bool
    query: Query | None = None
    """None for one from an earlier run."""


@dataclass(frozen=True)
class ProbeRecord:
    asked: tuple[Asked, ...] = ()
    settled: tuple[Settled, ...] = ()
    conflicts: FoundItems[Conflict] = field(default_factory=lambda: FoundItems("X"))
    queries: FoundItems[Query] = field(default_factory=lambda: FoundItems("N"))
    """This run's. They get their public numbers at the end, the blocking ones first."""

    def _was_asked(self, query: Query) -> bool:
        repeats = query.of.strip().upper() if query.kind is ItemKind.DUPLICATE else ""
        return any(
            q.id == repeats or title_similarity(q.text, query.title) >= CLOSE_TITLES for q in self.asked
        )

    def with_points(self, conflicts: Iterable[Conflict], queries: Iterable[Query]) -> Self:
        clashes, fresh = self.conflicts, self.queries
        for conflict in conflicts:
            clashes, _ = clashes.with_item(conflict)
        for query in queries:
            if not self._was_asked(query):
                fresh, _ = fresh.with_item(query)
        return replace(self, conflicts=clashes, queries=fresh)

    @property
    def unanswered(self) -> list[Asked]:
        done = {answer.question for answer in self.settled}
        return [question for question in self.asked if question not in done]

    @property
    def open(self) -> list[Open]:
        """In the order of their numbers, so that a reply which shows the first few leaves no gap."""
        first = max((question.number for question in self.asked), default=0) + 1
        fresh = sorted((entry.item for entry in self.queries.entries), key=lambda query: not query.blocking)
        return [
            *(Open(q.id, q.text, q.blocking) for q in self.unanswered),
            *(Open(f"Q{number}", q.title, q.blocking, q) for number, q in enumerate(fresh, first)),
        ]
