"""A review as Markdown: the summary, and the comment on one finding."""

from bisect import bisect_left
from collections.abc import Callable, Collection
from urllib.parse import quote

from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.places import Side
from autoresearch.domain.results import FileStatus, Review
from autoresearch.domain.stability import TestChange
from autoresearch.reports import wording
from autoresearch.text.fitting import cut_to, fits
from autoresearch.text.markdown import code
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_FEWEST_FILES, _MANY_FILES = 10, 200


def _most_that_fits(limit: int, ceiling: int, render: Callable[[int], str]) -> int:
    return max(bisect_left(range(ceiling + 1), True, key=lambda n: not fits(render(n), limit)) - 1, 0)


def summary(
    review: Review,
    *,
    limit: int | None = None,
    repository_url: str = "",
    threads: Collection[str] = (),
    on_pull: bool = True,
) -> str:
    """At most `limit` bytes, cut by rank. Findings whose fingerprint is in `threads` are only listed."""

    def where(finding: Finding) -> str:
        place = finding.place
        text = code(str(place), cell=True)
        if place.side is Side.OLD:
            return f"{text} (removed)"
        if place.commit:
            return f"{text} in commit {place.commit[:7]}"
        url = f"{repository_url}/blob/{review.head}/{quote(place.path)}#L{place.line}"
        # A link has the whole path, and a long one would squeeze the table.
        short = code("/".join(str(place).split("/")[-2:]), cell=True)
        return f"[{short}]({url})" if repository_url else text

    by_need = sorted(review.findings, key=lambda f: (not review.blocks(f), not review.prominent(f)))

    def render(findings: int, files: int) -> str:
        kept = {finding.fingerprint for finding in by_need[:findings]}
        shown = [finding for finding in review.findings if finding.fingerprint in kept]
        return _TEMPLATES.render(
            "summary.md.j2",
            review=review,
            wording=wording,
            where=where,
            Shift=TestChange,
            threads=threads,
            dismissible=on_pull and bool(repository_url),
            blocked=any(map(review.blocks, shown)),
            prominent=[finding for finding in shown if review.prominent(finding)],
            folded=[finding for finding in shown if not review.prominent(finding)],
            cut=by_need[findings:],
            fixed=review.with_status(Status.FIXED),
            unreviewed=wording.files_by_reason(review, FileStatus.UNREVIEWED),
            skipped=wording.files_by_reason(review, FileStatus.SKIPPED),
            most=files,
        )

    findings, files = len(by_need), max(len(review.files), len(review.closed), _MANY_FILES)
    whole = render(findings, files)
    if limit is None or fits(whole, limit):
        return whole
    findings = _most_that_fits(limit, findings, lambda n: render(n, _FEWEST_FILES))
    files = _most_that_fits(limit, files, lambda n: render(findings, n))
    return cut_to(render(findings, files), limit)


def finding_comment(review: Review, finding: Finding, *, suggest: bool) -> str:
    """`suggest` only if the comment covers exactly the lines that the replacement is for."""
    return _TEMPLATES.render(
        "comment.md.j2" if finding.is_open else "closed.md.j2",
        review=review,
        finding=finding,
        wording=wording,
        suggest=suggest and finding.committable,
    )
