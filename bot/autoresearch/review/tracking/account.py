"""The findings' account: every candidate ends in one fate, and what has none is named."""

from collections.abc import Iterable
from typing import NamedTuple

from autoresearch.domain.candidates import CandidateRecord, Fate
from autoresearch.domain.findings import Finding, Status, Triage
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import list_names


class Trace(NamedTuple):
    """Where a candidate went. With no `fate` of its own, it shares that of the finding it `became`."""

    raised: Finding
    became: str = ""
    fate: Fate | None = None
    reason: str = ""


def duplicate(
    raised: Finding, of: Finding, reason: str = "It reports the same problem in the same code."
) -> Trace:
    return Trace(raised, of.fingerprint, Fate.DUPLICATE, reason)


def _fate(finding: Finding | None, threshold: Severity | None) -> tuple[Fate, str]:
    if finding is None or (finding.pending and finding.is_open):
        return Fate.UNACCOUNTED, "No verifier has answered."
    if finding.status is Status.WITHDRAWN:
        return Fate.REFUTED, finding.proof.explanation if finding.proof else finding.verification
    if finding.status in (Status.REFUTED, Status.FIXED) or finding.triage is Triage.CLEARED:
        return Fate.REFUTED, finding.verification
    if not finding.is_open:
        return Fate.FOLDED, "A person dismissed it."
    if aside := finding.set_aside(threshold):
        return Fate.POSTED, f"{aside}. {finding.verification}".strip()
    if finding.prominent(threshold):
        return Fate.POSTED, finding.verification or "A scanner's rule matched."
    reasons = {
        str(finding.lesson): finding.is_folded_by_memory(threshold),
        "A person has already raised it on that line.": bool(finding.said),
        "It is older than this change.": not finding.introduced,
        "It is on code that was reviewed earlier.": finding.late,
        "It is minor.": not finding.is_worth_a_comment,
        "It is not verified.": True,
    }
    return Fate.FOLDED, next(reason for reason, holds in reasons.items() if holds)


def account(
    traces: Iterable[Trace], findings: Iterable[Finding], threshold: Severity | None
) -> list[CandidateRecord]:
    """`findings` are as the review leaves them, closed ones too."""
    by_fingerprint, records = {finding.fingerprint: finding for finding in findings}, []
    for raised, became, fate, reason in traces:
        finding = by_fingerprint.get(became)
        # Being the same as another excuses a candidate only if that other has a fate.
        if fate is None or (fate is Fate.DUPLICATE and became and (finding is None or finding.pending)):
            fate, reason = _fate(finding, threshold)
        records.append(
            CandidateRecord(
                gate=raised.gate,
                title=raised.title,
                path=raised.place.path,
                line=raised.place.line,
                severity=raised.worst_rating,
                raised_by=raised.raised_by or (raised.source,),
                fate=fate,
                reason=reason,
                fingerprint=became,
            )
        )
    return records


def unaccounted(
    gate: str, records: Iterable[CandidateRecord], findings: Iterable[Finding], threshold: Severity | None
) -> list[str]:
    """Why the gate is INCOMPLETE, if something that could block has no fate, whichever run raised it."""
    titles = [
        r.title
        for r in records
        if (r.gate, r.fate) == (gate, Fate.UNACCOUNTED) and r.severity.reaches(threshold)
    ]
    titles += [f.title for f in findings if f.gate == gate and f.pending and f.set_aside(threshold)]
    named = [f"“{title}”" for title in dict.fromkeys(titles)]
    return (
        [
            f"These findings could block, and are not verified yet: {list_names(named, 3)}. "
            "Run the review again."
        ]
        if named
        else []
    )
