"""Every rule that decides whether two findings are one problem."""

from collections.abc import Callable

from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.places import Place
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.verify.quotes import places_of
from autoresearch.text.similarity import SIMILAR_TITLES, title_similarity

NEARBY_LINES = 3


def same_problem(one: Finding, other: Finding) -> bool:
    return one.fingerprint == other.fingerprint or (
        one.place.near(other.place, NEARBY_LINES)
        and one.place.symbol == other.place.symbol
        and title_similarity(one.title, other.title) >= SIMILAR_TITLES
    )


def same_spot(known: Finding, finding: Finding) -> bool:
    """A fingerprint dates from the first report; after a rename or an edit, the place says more.

    Taking two problems for one hides no blocker: it replaces a lesser finding, or is found again
    when the lines are edited to fix the first.
    """
    if not (known.cwe == finding.cwe if known.cwe and finding.cwe else known.category is finding.category):
        return False
    if known.status is Status.FIXED:
        return known.place.but(line=0, end_line=0) == finding.place.but(line=0, end_line=0)
    return known.place.near(finding.place, 0)


def same_hit(finding: Finding, other: Finding) -> bool:
    if finding.source == other.source:
        # Two secrets on one line are two to revoke; two matches of one rule are one edit.
        return finding.triage is not None and (finding.rule, finding.place) == (other.rule, other.place)
    return finding.cwe is not None and finding.cwe == other.cwe and finding.place.near(other.place, 0)


def hit_matchers(target: ReviewTarget) -> list[Callable[[Finding, Finding], bool]]:
    """Ways to know an earlier finding in a new hit, the surest first."""

    def still_at(old: Place) -> list[Place]:
        return places_of(target, old.path, old.code, old.side)

    def unmoved(old: Finding, new: Finding) -> bool:
        """One that was followed through a rename or an edit keeps its first fingerprint."""
        return old.rule == new.rule and old.place.but(line=0, end_line=0) == new.place.but(line=0, end_line=0)

    def renamed(old: Finding, new: Finding) -> bool:
        return old.rule == new.rule and old.place.code == new.place.code and not still_at(old.place)

    def reworded(old: Finding, new: Finding) -> bool:
        same_place = (old.place.path, old.place.symbol) == (new.place.path, new.place.symbol)
        return old.rule == new.rule and old.is_open and same_place and not still_at(old.place)

    def seen_by_a_model(old: Finding, new: Finding) -> bool:
        alike = old.cwe == new.cwe if old.cwe and new.cwe else old.category is new.category
        candidate = (
            not old.rule
            and (old.is_open or bool(old.dismissal))
            and alike
            and old.place.path == new.place.path
        )
        return candidate and any(place.near(new.place, 0) for place in still_at(old.place))

    return [
        lambda old, new: new.triage is not None and unmoved(old, new),
        lambda old, new: new.triage is not None and renamed(old, new),
        lambda old, new: new.triage is not None and reworded(old, new),
        seen_by_a_model,
    ]
