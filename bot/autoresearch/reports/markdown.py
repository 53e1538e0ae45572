"""A review as Markdown: the summary, and the comment on one finding."""

import sys
from bisect import bisect_left
from collections.abc import Callable, Collection
from urllib.parse import quote

from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.places import Place, Side
from autoresearch.domain.results import FileStatus, Result, Review
from autoresearch.domain.stability import TestChange
from autoresearch.reports import regression_wording, wording
from autoresearch.reports.troubleshooting import folded_help
from autoresearch.settings.schema import Mode
from autoresearch.text.fitting import cut_to, dwindling, first_that_fits, fits
from autoresearch.text.markdown import code, inline
from autoresearch.text.plaintext import clip
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_FEWEST_FILES, _MANY_FILES = 10, 200
_STATUS_BYTES = 20_000


def prepare() -> None:
    """Does the slow part of a first report, for a caller that has time to spare."""
    _TEMPLATES.compile_all()
    inline("`")


def _most_that_fits(limit: int, ceiling: int, render: Callable[[int], str]) -> int:
    return max(bisect_left(range(ceiling + 1), True, key=lambda n: not fits(render(n), limit)) - 1, 0)


def _render(name: str, review: Review, **values: object) -> str:
    return _TEMPLATES.render(
        name,
        review=review,
        wording=wording,
        regression_wording=regression_wording,
        TestChange=TestChange,
        **values,
    )


def status(review: Review, pull_url: str = "", limit: int = _STATUS_BYTES) -> str:
    """The top of a summary: whether the change may merge, why not, and what to do next."""
    folded = folded_help(*wording.obstacles(review))
    pages = (
        _render("status.md.j2", review, pull_url=pull_url, most=most, help=folded)
        for most in dwindling(_MANY_FILES)
    )
    return first_that_fits(pages, limit) or f"## Autoresearch: {wording.title(review)}\n"


def under_review(head: str) -> str:
    return (
        f"## Autoresearch: waiting for the review\n\n**Not decided yet.** {head[:7]} has not been reviewed.\n"
    )


def breakdown(why: str, mode: Mode = Mode.ENFORCE) -> str:
    waived = "" if mode.blocks else f" {wording.never_blocks(mode)}"
    title = wording.in_mode(mode, Result.INCOMPLETE)
    return f"## Autoresearch: {title}\n\n{inline(clip(why, 5000))}{waived}{folded_help(why)}\n"


def summary(review: Review, *, limit: int | None = None, repository_url: str = "", pull_url: str = "") -> str:
    """At most `limit` bytes. With a `pull_url`, it says which comments dismiss and override."""
    top = status(review, pull_url, min(_STATUS_BYTES, limit // 2) if limit else sys.maxsize)
    rest = details(
        review,
        limit=limit and limit - len(top.encode()) - 1,
        repository_url=repository_url,
        ids=bool(pull_url or review.scope),
    )
    return f"{top}\n{rest}"


def details(
    review: Review, *, limit: int | None, repository_url: str, threads: Collection[str] = (), ids: bool = True
) -> str:
    """At most `limit` bytes, cut by rank. Findings whose fingerprint is in `threads` are only listed."""

    def where(finding: Finding) -> str:
        if not finding.place.code and finding.gone:
            return f"{code(finding.place.path, cell=True)} (exact place not found)"
        return link(finding.place)

    def link(place: Place) -> str:
        text = code(str(place), cell=True)
        if place.side is Side.OLD:
            return f"{text} (removed)"
        if place.commit:
            return f"{text} in commit {place.commit[:7]}"
        url = f"{repository_url}/blob/{review.head}/{quote(place.path)}#L{place.line}"
        # A link has the whole path, and a long one would squeeze the table.
        short = code("/".join(str(place).split("/")[-2:]), cell=True)
        return f"[{short}]({url})" if repository_url else text

    threshold = review.settings.fail_on.severity
    by_need = sorted(review.findings, key=lambda f: (not review.blocks(f), not review.prominent(f)))

    def render(findings: int, files: int, walkthrough: bool = False) -> str:
        kept = {finding.fingerprint for finding in by_need[:findings]}
        shown = [finding for finding in review.findings if finding.fingerprint in kept]
        wanted = [finding for finding in shown if not finding.is_folded_by_memory(threshold)]
        return _render(
            "details.md.j2",
            review,
            where=where,
            link=link,
            repository_url=repository_url,
            walkthrough=walkthrough and review.walkthrough,
            threads=threads,
            ids=ids,
            prominent=[finding for finding in shown if review.prominent(finding)],
            folded=[f for f in wanted if not (review.prominent(f) or f.said)],
            said=[f for f in wanted if f.said and not review.prominent(f)],
            unwanted=[finding for finding in shown if finding.is_folded_by_memory(threshold)],
            cut=by_need[findings:],
            fixed=review.with_status(Status.FIXED),
            unreviewed=wording.files_by_reason(review, FileStatus.UNREVIEWED),
            skipped=wording.files_by_reason(review, FileStatus.SKIPPED),
            most=files,
        )

    findings, files = (
        len(by_need),
        max(len(review.files), len(review.closed), len(review.set_aside), len(review.accepted), _MANY_FILES),
    )
    whole = render(findings, files, walkthrough=True)
    if limit is None or fits(whole, limit):
        return whole
    # The walkthrough is the first thing to go.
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
