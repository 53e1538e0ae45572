"""What each kind of evidence does to a finding: a verifier's word, a test, or a maintainer's word."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from autoresearch.domain.findings import Category, Evidence, Finding, Status, Triage, ranked
from autoresearch.domain.overrides import THREAD_RESOLVED, Dismissal
from autoresearch.repo.diff import Change
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Outcome, Verification
from autoresearch.review.verify.placing import locate
from autoresearch.review.verify.suggestions import applies_cleanly
from autoresearch.settings.severity import Severity
from autoresearch.text.redaction import redact_and_clip


def watch(
    target: ReviewTarget, finding: Finding, related: Collection[str], batch: Collection[str]
) -> Finding:
    """Notes which patches the finding was judged on, so that it is judged again when one changes."""
    change = target.change
    paths = {finding.place.path, *(p for p in related if p in target.head.blobs or p in change.by_path)}
    if paths.isdisjoint(change.by_path):
        paths.update(batch)
    file = change.by_path.get(finding.place.path)
    watched = {path: change.patch_id(path) for path in sorted(paths)}
    return finding.but(watched=watched, hidden=bool(file and file.excluded))


def reopen(finding: Finding) -> Finding:
    """Takes back its dismissal. One that has been fixed since stays fixed."""
    return finding.but(
        dismissal=None, status=Status.OPEN if finding.status is Status.DISMISSED else finding.status
    )


def reinstate(finding: Finding) -> Finding:
    """Takes back its withdrawal. A scanner's hit is triaged again."""
    triage = finding.triage and Triage.DUE
    return finding.but(status=Status.OPEN, objector="", tester="", proof=None, verification="", triage=triage)


def _was_only_resolved(finding: Finding) -> bool:
    return (
        finding.status is Status.DISMISSED
        and finding.verification == THREAD_RESOLVED
        and not finding.dismissal
    )


def carry_over(
    findings: Iterable[Finding], resolved: Collection[str], threshold: Severity | None
) -> Iterator[Finding]:
    """What the last review found is no longer new. A resolved thread dismisses any finding but a blocker."""
    for finding in findings:
        if finding.is_open and finding.fingerprint in resolved and not finding.blocks(threshold):
            yield finding.but(status=Status.DISMISSED, verification=THREAD_RESOLVED)
        elif _was_only_resolved(finding) and finding.blocks_if_open(threshold):
            # It was resolved under laxer settings, such as another base branch's.
            yield finding.but(status=Status.OPEN, verification="")
        else:
            yield finding.but(status=Status.OPEN) if finding.is_open else finding


def adopt(findings: Iterable[Finding], gates: Collection[str], by_lead: bool) -> Iterator[Finding]:
    """`gates` are those that count in this run. One that would have raised a finding takes it over.

    Otherwise it would pass, since it is told that the finding is known, and the finding's own gate is off.
    """
    for finding in findings:
        gate, is_security = finding.category.gate_among(gates), finding.category is Category.SECURITY
        would_raise = gate in gates and (is_security if gate == "security" else by_lead)
        orphaned = finding.is_open and not finding.rule and finding.gate not in gates
        yield finding.but(gate=gate) if orphaned and would_raise else finding


def is_due_a_thread(target: ReviewTarget, finding: Finding) -> bool:
    return (
        finding.status is Status.NEW
        and not (finding.inline or finding.gone or finding.said)
        and finding.prominent(target.settings.fail_on.severity)
        and bool(target.change.anchor(finding.place))
    )


def mark_new(
    target: ReviewTarget, findings: Sequence[Finding], previous: Iterable[Finding], accepted: Collection[str]
) -> list[Finding]:
    """Only what was not open before is new. New findings get a thread, blockers first.

    One that is `accepted` takes no place from another, since its thread waits until the acceptance ends.
    """
    threshold = target.settings.fail_on.severity
    eligible = [f.fingerprint for f in ranked(findings, threshold) if is_due_a_thread(target, f)]
    shown = [name for name in eligible if name not in accepted]
    chosen = set(eligible).difference(shown[target.settings.max_comments :])
    was_open = {finding.fingerprint for finding in previous if finding.is_open}
    return [
        f.but(
            inline=f.inline or f.fingerprint in chosen,
            status=Status.OPEN if f.is_open and f.fingerprint in was_open else f.status,
        )
        for f in findings
    ]


def dismiss(
    findings: Iterable[Finding], named: Collection[Finding], dismissal: Dismissal
) -> tuple[Finding, ...]:
    return tuple(f.but(status=Status.DISMISSED, dismissal=dismissal) if f in named else f for f in findings)


def carry_into_queue(findings: Iterable[Finding], change: Change) -> tuple[Finding, ...]:
    """A merge group's patches can differ from the head's in their context, and no model is there to ask."""
    return tuple(f.but(watched={path: change.patch_id(path) for path in f.watched}) for f in findings)


def _triaged(target: ReviewTarget, finding: Finding, check: Verification) -> Finding:
    finding = watch(target, finding, check.related_paths, ()).but(
        verification=redact_and_clip(check.explanation, 600)
    )
    dismissed = finding.status is Status.DISMISSED
    if check.outcome is Outcome.REFUTED and not dismissed:
        return finding.but(triage=Triage.CLEARED, status=Status.DISMISSED)
    if check.outcome is not Outcome.UPHELD:
        return finding.but(triage=Triage.UNSURE)
    raised = check.severity.weight > finding.severity.weight
    # Resolving a thread waves off a doubt. It does not wave off the blocker that the doubt turns out to be.
    if dismissed and raised and check.severity.reaches(target.settings.fail_on.severity):
        finding = finding.but(status=Status.NEW)
    return finding.but(triage=Triage.UPHELD, severity=check.severity if raised else finding.severity)


def found_again(target: ReviewTarget, finding: Finding, check: Verification, shown: Sequence[str]) -> Finding:
    """A finding whose code is gone, at the code that a verifier quotes for it."""
    paths = dict.fromkeys([finding.place.path, *check.related_paths, *shown])
    places = list(filter(None, (locate(target, path, finding.place.line, check.quote) for path in paths)))
    located = max(places, key=lambda place: place.exact, default=None)
    return finding.but(replacement="", place=located.place if located else finding.place, gone=not located)


def _rechecked(target: ReviewTarget, finding: Finding, check: Verification) -> Finding:
    if check.outcome is Outcome.REFUTED and finding.objector and not finding.gone:
        # It was never right, so nothing has fixed it, and a later edit could still make it right.
        finding = watch(target, finding, [*finding.watched, *check.related_paths], target.change.by_path)
        return finding.but(status=Status.WITHDRAWN, verification=redact_and_clip(check.explanation, 600))
    if finding.objector:
        finding = finding.but(objector="", verification=redact_and_clip(check.explanation, 600))
    if check.outcome is Outcome.REFUTED:
        return finding.but(status=Status.FIXED, verification=redact_and_clip(check.explanation, 600))
    if finding.gone:
        finding = found_again(target, finding, check, list(finding.watched))
        doubted = check.outcome is not Outcome.UPHELD
        if finding.gone and doubted and not finding.could_block(target.settings.fail_on.severity):
            return finding.but(status=Status.FIXED, verification="Its code is gone.")
    threshold = target.settings.fail_on.severity
    if check.outcome is Outcome.UPHELD and finding.set_aside(threshold):
        # The edit may have settled the doubt, or taken away what made it less grave.
        raised = finding.but(
            evidence=finding.evidence if finding.upheld else Evidence.VERIFIED, severity=check.severity
        )
        if raised.blocks(threshold):
            finding = raised.but(status=Status.NEW, verification=redact_and_clip(check.explanation, 600))
    finding = finding.but(committable=finding.committable and applies_cleanly(target, finding))
    return watch(target, finding, [*finding.watched, *check.related_paths], batch=target.change.by_path)


def apply_checks(
    target: ReviewTarget, findings: Iterable[Finding], checks: Mapping[str, Verification]
) -> list[Finding]:
    """`checks` are a verifier's answers on hits and earlier findings. One that has none stays as it is."""
    return [
        (_triaged if f.rule else _rechecked)(target, f, checks[f.fingerprint])
        if f.fingerprint in checks
        else f
        for f in findings
    ]


def keep_blockers(
    stored: Iterable[Finding], found: Iterable[Finding], threshold: Severity | None
) -> tuple[Finding, ...]:
    """For a review that came too late to be posted. What could block is followed into the next."""
    kept = {finding.fingerprint: finding for finding in stored}
    for finding in found:
        earlier = kept.get(finding.fingerprint)
        if finding.is_open and finding.could_block(threshold) and not (earlier and earlier.dismissal):
            kept[finding.fingerprint] = finding
    return tuple(kept.values())
