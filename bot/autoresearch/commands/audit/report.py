"""The top of an audit's overview: what is new, still open, accepted and fixed."""

from typing import NamedTuple

from autoresearch.domain.findings import Status
from autoresearch.domain.results import Review
from autoresearch.reports import wording
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")


class AuditStanding(NamedTuple):
    counts: str
    lists: str
    """As Markdown."""


def standing(review: Review) -> AuditStanding | None:
    """None for the review of a change."""
    if not review.scope:
        return None
    lists = {
        "New": [(finding, "") for finding in review.with_status(Status.NEW)],
        "Still open": [(finding, "") for finding in review.with_status(Status.OPEN)],
        "Accepted": [(each.finding, each.why) for each in review.accepted],
        "Fixed": [(finding, "") for finding in review.with_status(Status.FIXED)],
        "No longer checked": [(each.finding, each.why) for each in review.unchecked],
    }
    text = _TEMPLATES.render(
        "standing.md.j2", review=review, lists=lists, advice=wording.how_to_unblock(review)
    )
    return AuditStanding(wording.audit_counts(review), text)
