"""Makes findings of the scanners' hits, and matches them with those of earlier reviews."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from autoresearch.domain.findings import (
    Category,
    Confidence,
    Evidence,
    Finding,
    Label,
    Position,
    Status,
    Triage,
    Vote,
    fingerprint,
)
from autoresearch.domain.hits import Hit, Scan
from autoresearch.domain.threats import categories_of
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.tracking.account import Trace, duplicate
from autoresearch.review.tracking.duplicates import merge_duplicates
from autoresearch.review.tracking.sameness import hit_matchers
from autoresearch.review.verify.quotes import hiding_place, place_at, places_of
from autoresearch.settings.severity import worse
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact_and_clip
from autoresearch.values import digest

_SUPPRESSED = (
    "This change adds a comment that suppresses this result. Remove the comment, or have a maintainer "
    "dismiss this finding."
)


def _name(text: str) -> str:
    """Another tool's names are shown where there is no escaping, so they keep only plain characters."""
    return re.sub(r"[^\w.:/-]+", "-", redact_and_clip(text, 80))


def source_name(name: str) -> str:
    return _name(name.replace("/", "-"))


def _fingerprint(rule: str, identity: str) -> str:
    return digest(rule, identity, length=12)


def _findings(target: ReviewTarget, hits: Sequence[Hit], earlier: Sequence[Finding]) -> Iterator[Finding]:
    stored, rules = {f.fingerprint for f in earlier}, dict.fromkeys(f.rule for f in earlier if f.rule)
    twins: Counter[object] = Counter()
    for hit in sorted(hits, key=lambda hit: (hit.path, hit.line, hit.source, hit.rule)):
        place = place_at(target, hit.path, hit.line, hit.end_line, hit.commit)
        rule = f"{source_name(hit.source)}/{_name(hit.rule)}"
        if hit.identity:
            # A secret or an advisory stays the same finding when its rule is renamed.
            rule = next((name for name in (rule, *rules) if _fingerprint(name, hit.identity) in stored), rule)
        twin = (rule, place.but(line=0, end_line=0))
        by_code = fingerprint(target.origin(hit.path), place, Category.SECURITY, twins[twin])
        twins[twin] += 1
        is_proposed = hit.suppressed and not target.has_trusted_comments(hit.path)
        owasp, stride = categories_of(hit.cwe)
        yield Finding(
            fingerprint=_fingerprint(rule, hit.identity or by_code),
            gate="security",
            rule=rule,
            triage=None if hit.is_fact else Triage.DUE,
            place=place,
            title=one_line(redact_and_clip(hit.title, 160)),
            description=redact_and_clip(hit.description) + (f" {_SUPPRESSED}" if is_proposed else ""),
            recommendation=redact_and_clip(hit.recommendation),
            category=Category.SECURITY,
            severity=hit.severity,
            confidence=Confidence.HIGH if hit.is_fact else Confidence.MEDIUM,
            cwe=hit.cwe,
            owasp=owasp,
            stride=stride,
            votes=(Vote(persona=source_name(hit.source), position=Position.CONFIRM, note=""),),
            label=Label.CONFIRMED,
            evidence=Evidence.VERIFIED,
        )


def _continued(target: ReviewTarget, old: Finding, new: Finding) -> Finding:
    """The new hit, with the thread and the judgements of the earlier finding."""
    worst = worse(old.severity, new.severity)
    as_grave = old.introduced or not new.blocks(target.settings.fail_on.severity)
    if not old.rule and old.is_open and old.upheld and as_grave and worst is old.severity:
        return old  # a model's finding says more than the hit, and only a recheck may close it
    new = new.but(
        fingerprint=old.fingerprint,
        inline=old.inline,
        said=old.said,
        dismissal=old.dismissal,
        lesson=old.lesson,
        status=old.status if old.is_open else Status.NEW,
    )
    as_judged = bool(old.watched) and all(
        target.change.patch_id(p) == patch for p, patch in old.watched.items()
    )
    if old.rule and new.triage and as_judged and old.status is not Status.FIXED:
        return new.but(
            status=old.status,
            severity=worst,
            raised_as=old.raised_as,
            triage=old.triage,
            watched=old.watched,
            verification=old.verification,
            objector=old.objector,
        )
    if old.status is Status.DISMISSED and old.triage is not Triage.CLEARED and worst is old.severity:
        return new.but(status=Status.DISMISSED, severity=worst, verification=old.verification)
    # Until a model has looked again, what it raised stays raised.
    return new.but(severity=worst) if old.is_open and old.upheld and old.introduced else new


def _unreported(target: ReviewTarget, scan: Scan, old: Finding, with_model: bool) -> Finding:
    gone = not old.place.commit and not places_of(target, old.place.path, old.place.code, old.place.side)
    if old.status is Status.DISMISSED and old.triage is Triage.DUE:
        return old.but(triage=Triage.UNSURE)  # there is no longer anything to triage
    if (
        old.rule
        and old.is_open
        and (place := hiding_place(target, old.place) if gone else old.hidden and old.place)
    ):
        # A skipped file may be one that no scanner reads, so their silence says nothing.
        return old.but(place=place, hidden=True)
    if any(path == old.place.path for path, _ in scan.unread):
        return old
    if not (old.rule and old.is_open) or not (
        old.source in map(source_name, scan.finished) or (gone and old.triage)
    ):
        return old
    if with_model and old.triage is Triage.UPHELD:
        # A rewrite can slip past a rule. The model confirmed the problem, so it says when it is fixed.
        return old.but(rule="", triage=None)
    return old.but(status=Status.FIXED, verification="The scanner no longer reports it.")


def add_hits(
    target: ReviewTarget, scan: Scan | None, findings: Iterable[Finding], with_model: bool
) -> tuple[list[Finding], list[Trace]]:
    """Every finding, of every gate, after this scan; and a trace for each hit."""
    earlier = list(findings)
    if scan is None:
        return earlier, []
    unmatched = {finding.fingerprint: finding for finding in earlier}
    hits = merge_duplicates(_findings(target, scan.hits, earlier))
    before = {at: unmatched.pop(hit.fingerprint, None) for at, (hit, _) in enumerate(hits)}
    for matches, (at, (hit, _)) in product(hit_matchers(target), enumerate(hits)):
        # A secret or an advisory is known by its identity alone.
        if (
            not before[at]
            and hit.triage
            and (old := next((o for o in unmatched.values() if matches(o, hit)), None))
        ):
            before[at] = unmatched.pop(old.fingerprint)
    joined, traces = [], []
    for (hit, repeats), old in zip(hits, before.values(), strict=True):
        joined.append(finding := _continued(target, old, hit) if old else hit)
        traces += [Trace(hit, finding.fingerprint), *(duplicate(same, finding) for same in repeats)]
    return [*joined, *(_unreported(target, scan, old, with_model) for old in unmatched.values())], traces
