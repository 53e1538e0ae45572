"""Makes findings of the scanners' hits, and matches them with those of earlier reviews."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from autoresearch.core.changes import Place
from autoresearch.core.findings import (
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
from autoresearch.core.hits import Hit, Scan
from autoresearch.core.plaintext import one_line
from autoresearch.core.threats import categories_of
from autoresearch.core.values import digest
from autoresearch.evidence.claims import writable
from autoresearch.evidence.quotes import place_at, places_of
from autoresearch.evidence.subject import Subject

GATE = "security"
_SUPPRESSED = "This change adds a comment that suppresses this result. That is for a maintainer to accept."


def _name(text: str) -> str:
    """Another tool's names are shown where there is no escaping, so they keep only plain characters."""
    return re.sub(r"[^\w.:/-]+", "-", writable(text, 80))


def _source(name: str) -> str:
    return _name(name.replace("/", "-"))


def _findings(subject: Subject, hits: Sequence[Hit]) -> Iterator[Finding]:
    twins: Counter[object] = Counter()
    for hit in sorted(hits, key=lambda hit: (hit.path, hit.line, hit.source, hit.rule)):
        place = place_at(subject, hit.path, hit.line, hit.end_line, hit.commit)
        rule = f"{_source(hit.source)}/{_name(hit.rule)}"
        twin = (rule, place.but(line=0, end_line=0))
        by_code = fingerprint(subject.origin(hit.path), place, Category.SECURITY, twins[twin])
        twins[twin] += 1
        owasp, stride = categories_of(hit.cwe)
        yield Finding(
            fingerprint=digest(rule, hit.identity or by_code, length=12),
            gate=GATE,
            rule=rule,
            triage=None if hit.is_fact else Triage.DUE,
            place=place,
            title=one_line(writable(hit.title, 160)),
            description=writable(hit.description) + (f" {_SUPPRESSED}" if hit.suppressed else ""),
            recommendation=writable(hit.recommendation),
            category=Category.SECURITY,
            severity=hit.severity,
            confidence=Confidence.HIGH if hit.is_fact else Confidence.MEDIUM,
            cwe=hit.cwe,
            owasp=owasp,
            stride=stride,
            votes=(Vote(persona=_source(hit.source), position=Position.CONFIRM, note=""),),
            label=Label.CONFIRMED,
            evidence=Evidence.VERIFIED,
        )


def _repeats(finding: Finding, other: Finding) -> bool:
    if finding.source == other.source:
        # Two secrets on one line are two to revoke; two matches of one rule are one edit.
        return finding.triage is not None and (finding.rule, finding.place) == (other.rule, other.place)
    return finding.cwe is not None and finding.cwe == other.cwe and finding.place.near(other.place, 0)


def _distinct(findings: Iterator[Finding]) -> list[Finding]:
    """Reports of one weakness on the same lines make one finding, the worst."""
    kept: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.severity.weight):
        others = kept.setdefault(finding.place.path, [])
        if not any(_repeats(finding, other) for other in others):
            others.append(finding)
    return [finding for some in kept.values() for finding in some]


def _matchers(subject: Subject) -> list[Callable[[Finding, Finding], bool]]:
    """Ways to know an earlier finding in a new hit, the surest first."""

    def still_at(old: Place) -> list[Place]:
        return places_of(subject, old.path, old.code, old.side)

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


def _continued(subject: Subject, old: Finding, new: Finding) -> Finding:
    """The new hit, with the thread and the judgements of the earlier finding."""
    worse = max(old.severity, new.severity, key=lambda severity: severity.weight)
    if not old.rule and old.is_open and old.upheld and old.introduced and worse is old.severity:
        return old  # a model's finding says more than the hit, and only a recheck may close it
    new = new.but(
        fingerprint=old.fingerprint,
        inline=old.inline,
        dismissal=old.dismissal,
        status=old.status if old.is_open else Status.NEW,
    )
    as_judged = bool(old.watched) and all(
        subject.change.patch_id(p) == patch for p, patch in old.watched.items()
    )
    if old.rule and new.triage and as_judged and old.status is not Status.FIXED:
        return new.but(
            status=old.status,
            severity=worse,
            triage=old.triage,
            watched=old.watched,
            verification=old.verification,
        )
    if old.status is Status.DISMISSED and old.triage is not Triage.CLEARED and worse is old.severity:
        return new.but(status=Status.DISMISSED, severity=worse, verification=old.verification)
    # Until a model has looked again, what it raised stays raised.
    return new.but(severity=worse) if old.is_open and old.upheld else new


def _unreported(subject: Subject, scan: Scan, old: Finding, with_model: bool) -> Finding:
    gone = not old.place.commit and not places_of(subject, old.place.path, old.place.code, old.place.side)
    if old.status is Status.DISMISSED and old.triage is Triage.DUE:
        return old.but(triage=Triage.UNSURE)  # there is no longer anything to triage
    if not (old.rule and old.is_open) or not (
        old.source in map(_source, scan.finished) or (gone and old.triage)
    ):
        return old
    if with_model and old.triage is Triage.UPHELD:
        # A rewrite can slip past a rule. The model confirmed the problem, so it says when it is fixed.
        return old.but(rule="", triage=None)
    return old.but(status=Status.FIXED, verification="The scanner no longer reports it.")


def join(subject: Subject, scan: Scan, earlier: Sequence[Finding], with_model: bool) -> list[Finding]:
    """Every finding, of every gate, after this scan."""
    unmatched = {finding.fingerprint: finding for finding in earlier}
    joined, waiting = [], []
    for new in _distinct(_findings(subject, scan.hits)):
        if old := unmatched.pop(new.fingerprint, None):
            joined.append(_continued(subject, old, new))
        else:
            waiting.append(new)
    for matches in _matchers(subject):
        for new in list(waiting):
            if old := next((old for old in unmatched.values() if matches(old, new)), None):
                joined.append(_continued(subject, unmatched.pop(old.fingerprint), new))
                waiting.remove(new)
    return [*joined, *waiting, *(_unreported(subject, scan, old, with_model) for old in unmatched.values())]
