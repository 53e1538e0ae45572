"""In an audit, a finding is fixed only if its code was mended. Looking away from it fixes nothing."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache

from autoresearch.domain.acceptance import UncheckedFinding
from autoresearch.domain.findings import Finding, Status
from autoresearch.domain.hits import Scan
from autoresearch.domain.places import Place
from autoresearch.repo.exclusions import settings_reason
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.scanners.suppressions import ignored_by_comment
from autoresearch.review.tracking.code import files_holding, standing_places, without_comments
from autoresearch.review.tracking.status import watch
from autoresearch.values import digest

# Other tools' comments, for the results that come as SARIF.
_SUPPRESSION = re.compile(
    r"(?:#|//|/\*|<!--|--).*?(?:\bno(?:sem|sec|qa|sonar|lint)|ignore|disable|suppress|\b(?:lgtm|codeql)\b|:\s*(?:allow|skip))",
    re.IGNORECASE,
)


def _why_left_out(target: ReviewTarget, path: str, by_model: bool) -> str:
    file = target.change.by_path.get(path)
    if reason := settings_reason(target.settings.paths, path):
        return f"its file is {reason}"
    if file is None:
        return "its file is outside the scope"
    return f"no model reads its file ({file.skipped})" if by_model and file.excluded else ""


def _left_out(target: ReviewTarget, finding: Finding, with_model: bool) -> UncheckedFinding | None:
    place, by_model = finding.place, not finding.rule
    if by_model and not with_model:
        return UncheckedFinding(finding, "the model is off")
    if place.commit:
        reason = settings_reason(target.settings.paths, place.path)
        return UncheckedFinding(finding, f"its file is {reason}") if reason else None
    if place.path in target.head.blobs and (why := _why_left_out(target, place.path, by_model)):
        return UncheckedFinding(finding, why)
    if place.path in target.left_out:
        return (
            None
            if finding.rule == "secrets/untracked-file"
            else UncheckedFinding(finding, "git no longer tracks its file")
        )
    if standing_places(target, place.path, place.code):
        return None
    for path in files_holding(target, place.code):
        why = _why_left_out(target, path, by_model)
        for moved in standing_places(target, path, place.code) if why else ():
            if moved.symbol == place.symbol:
                return UncheckedFinding(finding.but(place=place.but(path=path, line=moved.line)), why)
    return None


def set_apart(
    target: ReviewTarget, findings: Iterable[Finding], unchanged: Collection[str], *, with_model: bool
) -> tuple[list[Finding], list[UncheckedFinding]]:
    """The earlier findings that this audit can judge, and the open ones that it cannot.

    `unchanged` are those whose code is as it was, which need no search.
    """
    judged, apart = [], []
    for finding in findings:
        file = target.change.by_path.get(finding.place.path)
        is_read = file and (not file.ignored if finding.rule else with_model and not file.excluded)
        as_before = finding.fingerprint in unchanged and is_read
        if finding.is_open and not as_before and (left := _left_out(target, finding, with_model)):
            apart.append(left)
        else:
            judged.append(finding)
    return judged, apart


def code_hashes(target: ReviewTarget, findings: Iterable[Finding]) -> dict[str, str]:
    """For each open finding, a hash of the files in which it could be mended, less their comments."""

    @cache
    def of_file(path: str) -> str:
        lines = without_comments(target.head.text(path)).split("\n")
        # Indentation counts, as it can move a line out of a guard.
        return digest([line.rstrip() for line in lines if line.strip()])

    return {
        f.fingerprint: digest(list(map(of_file, sorted({f.place.path, *f.watched}))), length=16)
        for f in findings
        if f.is_open
    }


def _has_suppression(target: ReviewTarget, place: Place) -> bool:
    document = target.document(place.path)
    lines = document.lines[max(place.line - 2, 0) : place.end_line] if document else ()
    return any(_SUPPRESSION.search(line[:1000]) for line in lines)


def _why_silent(target: ReviewTarget, scan: Scan, old: Finding, is_unchanged: bool) -> str:
    """Why a scanner's silence is no sign of a fix. Empty if it is one."""
    place = old.place
    if place.commit:
        is_partial = any(line.subject == "History" and not line.checked for line in scan.extent)
        return "the history was not fully searched" if is_partial else ""
    if place.path in scan.unparsed:
        return "a scanner could not parse its file"
    places = standing_places(target, place.path, place.code)
    if any(other.symbol == place.symbol and _has_suppression(target, other) for other in places):
        return "a comment suppresses it"
    return "it is no longer reported, though its code has not changed" if places and is_unchanged else ""


def confirm_fixes(
    target: ReviewTarget,
    scan: Scan,
    earlier: Iterable[Finding],
    findings: Sequence[Finding],
    unchanged: Collection[str],
) -> tuple[list[Finding], list[UncheckedFinding]]:
    """Takes back each fix for which nothing was mended.

    `unchanged` are the findings for which no code has changed that could mend them.
    """
    was_open = {finding.fingerprint: finding for finding in earlier if finding.is_open}
    kept, apart = [], []
    for finding in findings:
        old, is_unchanged = was_open.get(finding.fingerprint), finding.fingerprint in unchanged
        if old is None or finding.status is not Status.FIXED:
            kept.append(finding)
        elif old.rule and (why := _why_silent(target, scan, old, is_unchanged)):
            apart.append(UncheckedFinding(old, why))
        elif not (old.rule or finding.gone) and (
            is_unchanged or ignored_by_comment(target.document(finding.place.path), finding)
        ):
            reopened = finding.but(status=Status.OPEN, verification=old.verification)
            kept.append(watch(target, reopened, old.watched, ()))
        else:
            kept.append(finding)
    return kept, apart


def as_still_open(findings: Iterable[Finding], earlier: Iterable[Finding]) -> list[Finding]:
    """What was open before is not new, even if it was set apart in between."""
    was_open = {finding.fingerprint for finding in earlier if finding.is_open}
    return [f.but(status=Status.OPEN) if f.is_open and f.fingerprint in was_open else f for f in findings]
