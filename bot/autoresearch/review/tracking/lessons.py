"""What memory may do to a finding: take away its comment. It closes none, and never touches a verdict."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from autoresearch.domain.feedback import Lesson
from autoresearch.domain.findings import Finding, Status
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.tracking.status import mark_new
from autoresearch.settings.severity import Severity

RULE_KEEPER = "Team Rules"
"""Who raises the reminder of a rule."""


def _threaded(previous: Iterable[Finding]) -> set[str]:
    return {finding.fingerprint for finding in previous if finding.inline}


def foldable(
    findings: Iterable[Finding], previous: Iterable[Finding], threshold: Severity | None
) -> list[Finding]:
    """Those that are about to be shown for the first time, and that memory may fold."""
    threaded = _threaded(previous)
    return [
        f
        for f in findings
        if (f.status is Status.NEW or (f.is_open and f.inline))
        and f.fingerprint not in threaded
        and f.prominent(threshold)
        and f.may_be_folded(threshold)
        and RULE_KEEPER not in f.raised_by
    ]


def fold(
    target: ReviewTarget,
    findings: Iterable[Finding],
    previous: Sequence[Finding],
    lessons: Mapping[str, Lesson],
    accepted: Collection[str],
) -> list[Finding]:
    """`lessons` are by fingerprint. Threads are given out again, so that a folded finding uses up none."""
    threaded = _threaded(previous)
    unthreaded = (
        f.but(inline=False, status=Status.NEW)
        if f.inline and f.is_open and f.fingerprint not in threaded
        else f
        for f in findings
    )
    return mark_new(
        target, [f.but(lesson=lessons.get(f.fingerprint, f.lesson)) for f in unthreaded], previous, accepted
    )


def unfold(findings: Iterable[Finding], forgotten: Collection[str] | None) -> tuple[Finding, ...]:
    """Takes back the lessons that rest on a forgotten entry. With None, it takes back all."""
    return tuple(
        f.but(lesson=None)
        if f.lesson and (forgotten is None or any(id in forgotten for id in f.lesson.ids))
        else f
        for f in findings
    )
