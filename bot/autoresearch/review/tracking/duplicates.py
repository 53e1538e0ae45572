"""Merges the findings of one run that are the same problem. sameness.py has the rules."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from autoresearch.domain.findings import Finding
from autoresearch.review.answers import Ballot
from autoresearch.review.tracking.sameness import same_hit, same_problem


@dataclass(frozen=True)
class Candidate:
    id: str
    finding: Finding
    variants: tuple[Finding, ...] = ()
    """Other accounts of the same problem."""

    def absorbing(self, other: "Candidate") -> "Candidate":
        raised_by = tuple(dict.fromkeys(self.finding.raised_by + other.finding.raised_by))
        titles = {self.finding.title: self.finding}
        for account in (*self.variants, other.finding, *other.variants):
            titles.setdefault(account.title, account)
        return Candidate(self.id, self.finding.but(raised_by=raised_by), tuple(titles.values())[1:])


def merge_duplicates(findings: Iterable[Finding]) -> list[Candidate]:
    """The strongest problems come first, each led by its strongest account."""
    merged: list[Candidate] = []
    for finding in sorted(
        findings, key=lambda f: (-f.severity.weight, -f.confidence.boost, not f.replacement)
    ):
        known = next((i for i, other in enumerate(merged) if same_problem(other.finding, finding)), None)
        if known is None:
            merged.append(Candidate(f"F{len(merged) + 1}", finding))
        else:
            merged[known] = merged[known].absorbing(Candidate("", finding))
    return merged


def merge_by_vote(
    candidates: Iterable[Candidate], ballots: Iterable[Mapping[str, Ballot]], seats: int
) -> list[Candidate]:
    """Titles miss some duplicates. Two are also one if most of the panel says so."""
    said = Counter(
        pair for cast in ballots for pair in {frozenset((id, b.same_as)) for id, b in cast.items()}
    )
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        twin = next((id for id in kept if 2 * said[frozenset((id, candidate.id))] > seats), None)
        kept[twin or candidate.id] = kept[twin].absorbing(candidate) if twin else candidate
    return list(kept.values())


def merge_hits(findings: Iterator[Finding]) -> list[Finding]:
    """Reports of one weakness on the same lines make one finding, the worst."""
    kept: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.severity.weight):
        others = kept.setdefault(finding.place.path, [])
        if not any(same_hit(finding, other) for other in others):
            others.append(finding)
    return [finding for some in kept.values() for finding in some]
