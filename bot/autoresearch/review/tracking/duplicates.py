"""Merges the reports of one run that are the same problem, and groups those that may be."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from autoresearch.domain.findings import Finding
from autoresearch.review.answers import Ballot
from autoresearch.review.tracking.sameness import debated_together, same_problem, worth_asking, worth_showing
from autoresearch.settings.severity import worse
from autoresearch.text.similarity import title_similarity
from autoresearch.values import digest

_MOST_NEIGHBOURS = 12


@dataclass(frozen=True)
class Candidate:
    id: str
    finding: Finding
    variants: tuple[Finding, ...] = ()
    """Other reports that may be the same problem. The verifier says which are."""

    def absorbing(self, other: "Candidate") -> "Candidate":
        return Candidate(
            self.id, _joined(self.finding, other.finding), (*self.variants, other.finding, *other.variants)
        )


def claim_id(finding: Finding) -> str:
    """Names a report until it is a finding. Equal reports by several reviewers have one id."""
    place = finding.place
    return digest(place.path, place.side, place.line, finding.title, finding.description, length=12)


def _joined(finding: Finding, other: Finding) -> Finding:
    return finding.but(raised_by=tuple(dict.fromkeys(finding.raised_by + other.raised_by)))


def strongest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(
        findings, key=lambda f: (f.gone, -f.worst_rating.weight, -f.confidence.boost, not f.replacement)
    )


def _keys(finding: Finding) -> tuple[list[object], list[object]]:
    """Those under which it is filed, and those under which its twins would be.

    With these, thousands of hits in a file need not each be compared with all the others.
    """
    place, path = finding.place, finding.place.path
    if finding.gone:
        return [path, (path, "misquoted")], [path]
    # Two facts of one scanner are never one problem, and a line can hold thousands.
    own, numbers = finding.rule and finding.triage is None, range(place.line, place.end_line + 1)
    sought = [(path, number, kind) for number in numbers for kind in ("other", "fact")[: 1 if own else 2]]
    return [path, *((path, n, "fact" if own else "other") for n in numbers)], [*sought, (path, "misquoted")]


def merge_duplicates(findings: Iterable[Finding]) -> list[tuple[Finding, list[Finding]]]:
    """The strongest report of each problem, with the others that say the same."""
    merged: list[tuple[Finding, list[Finding]]] = []
    index: dict[object, list[int]] = defaultdict(list)
    for finding in strongest_first(findings):
        filed, sought = _keys(finding)
        here = sorted({i for key in sought for i in index[key]})
        if (at := next((i for i in here if same_problem(merged[i][0], finding)), None)) is None:
            for key in filed:
                index[key].append(len(merged))
            merged.append((finding, []))
        else:
            lead, repeats = merged[at]
            rating = lead.raised_as and worse(lead.raised_as, finding.worst_rating)
            merged[at] = (_joined(lead, finding).but(raised_as=rating), [*repeats, finding])
    return merged


def group_for_debate(findings: Iterable[Finding]) -> list[Candidate]:
    groups: list[Candidate] = []
    for finding in findings:
        at = next((i for i, other in enumerate(groups) if debated_together(other.finding, finding)), None)
        if at is None:
            groups.append(Candidate(f"F{len(groups) + 1}", finding))
        else:
            groups[at] = groups[at].absorbing(Candidate("", finding))
    return groups


def group_by_vote(
    candidates: Iterable[Candidate], ballots: Iterable[Mapping[str, Ballot]], seats: int
) -> list[Candidate]:
    """Two are also debated as one if most of the panel takes them for one."""
    said = Counter(
        pair for cast in ballots for pair in {frozenset((id, b.same_as)) for id, b in cast.items()}
    )
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        twin = next((id for id in kept if 2 * said[frozenset((id, candidate.id))] > seats), None)
        kept[twin or candidate.id] = kept[twin].absorbing(candidate) if twin else candidate
    return list(kept.values())


def next_to_verify(
    waiting: Mapping[str, Finding],
    due: Collection[str],
    groups: Mapping[str, str],
    tracked: Collection[Finding],
) -> dict[str, dict[str, Finding]]:
    """Those that can be verified side by side, each with the other reports that may be the same problem.

    Those others wait, since its verifier may speak for them. All are by claim id; `groups` are the debate's.
    """
    wave: dict[str, dict[str, Finding]] = {}
    held: set[str] = set()
    for id, finding in waiting.items():
        if id not in held:
            others = {
                key: other
                for key, other in waiting.items()
                if key != id and (groups.get(key, key) == groups.get(id, id) or worth_asking(finding, other))
            }
            if id in due or others or may_repeat(finding, tracked):
                wave[id] = dict(islice(others.items(), _MOST_NEIGHBOURS))
                held.update(others)
    return wave


def reports_elsewhere(id: str, waiting: Mapping[str, Finding], most: int) -> dict[str, Finding]:
    """One problem can be cited at its cause and at its effect. These are shown too, and need not wait."""
    finding = waiting[id]
    others = {key: other for key, other in waiting.items() if key != id and worth_showing(finding, other)}
    return likeliest_twins(finding, others, most)


def may_repeat(finding: Finding, others: Iterable[Finding]) -> bool:
    return any(worth_asking(finding, other) for other in others)


def likeliest_twins(finding: Finding, others: Mapping[str, Finding], most: int) -> dict[str, Finding]:
    def distance(item: tuple[str, Finding]) -> tuple[bool, bool, float]:
        other = item[1]
        elsewhere = other.place.path != finding.place.path
        return not worth_asking(finding, other), elsewhere, -title_similarity(finding.title, other.title)

    return dict(sorted(others.items(), key=distance)[:most])
