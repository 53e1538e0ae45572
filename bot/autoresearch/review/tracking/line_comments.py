"""What a person's comment on a line does to a finding: it takes the place of our comment, and no more."""

from collections.abc import Iterable, Mapping

from autoresearch.domain.comments import AlreadySaid, LineComment
from autoresearch.domain.findings import Finding, Status
from autoresearch.review.tracking.sameness import may_have_said
from autoresearch.settings.severity import Severity


def comments_beside(
    finding: Finding, comments: Iterable[LineComment], threshold: Severity | None
) -> list[LineComment]:
    """Those that could take the place of ours. Anyone can comment, so none does for a blocker or a secret."""
    if not finding.may_be_folded(threshold):
        return []
    return [comment for comment in comments if may_have_said(comment, finding)]


def clear_stale_matches(
    findings: Iterable[Finding], comments: Iterable[LineComment], threshold: Severity | None
) -> list[Finding]:
    """A finding is due a thread again if its comment was deleted or edited, or if it could now block."""
    standing = {comment.key for comment in comments}
    return [
        f.but(said=None, status=Status.NEW)
        if f.is_open and f.said and (f.said.key not in standing or not f.may_be_folded(threshold))
        else f
        for f in findings
    ]


def apply_said(findings: Iterable[Finding], said: Mapping[str, AlreadySaid]) -> list[Finding]:
    """`said` is by fingerprint."""
    return [f.but(said=said[f.fingerprint]) if f.fingerprint in said else f for f in findings]
