"""Puts improvements in three tiers."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from autoresearch.commands.improve.answers import Impact, Improvement, Sources, WorkSize
from autoresearch.commands.improve.reading import merge_sources
from autoresearch.commands.saturation.found import FoundItem


class Priority(StrEnum):
    NOW = "Build now"
    NEXT = "Build next"
    LATER = "Consider later"


@dataclass(frozen=True)
class Ranked:
    id: str
    item: Improvement
    sources: Sources
    """Its own, and those of its duplicates."""

    @property
    def support(self) -> int:
        """Lines of one file are one source."""
        files = {citation.path for citation in self.sources.code}
        return len(files) + len(self.sources.issues) + len(self.sources.urls)

    @property
    def tier(self) -> Priority:
        impact, effort = self.item.impact, self.item.effort
        if not self.support or impact is Impact.ANNOYS:
            return Priority.LATER
        pressing = impact is Impact.BLOCKS or effort is WorkSize.SMALL
        return Priority.NOW if pressing and self.support > 1 else Priority.NEXT


def rank(entries: Sequence[FoundItem[Improvement]]) -> list[Ranked]:
    return sorted(
        (
            Ranked(e.id, e.item, merge_sources(item.sources for item in (e.item, *e.duplicates)))
            for e in entries
        ),
        key=lambda r: (
            list(Priority).index(r.tier),
            not r.support,
            list(Impact).index(r.item.impact),
            -r.support,
            list(WorkSize).index(r.item.effort),
        ),
    )
