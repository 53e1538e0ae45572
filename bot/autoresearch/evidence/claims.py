"""Turns what a model claims into a finding, if the code that it quotes is really there."""

from autoresearch.core.findings import Finding, fingerprint
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.redaction import redact
from autoresearch.evidence.answers import Claim
from autoresearch.evidence.quotes import MOST_CHARACTERS, MOST_LINES, locate
from autoresearch.evidence.subject import Subject

_LONGEST_REPLACEMENT = 3000


def writable(text: str, length: int = 1500) -> str:
    """A model's words as we keep them. Redaction comes first, since a clipped secret would not match."""
    return clipped(redact(text.encode(errors="replace").decode()).strip(), length)


def grounded(subject: Subject, claim: Claim, gate: str) -> Finding | None:
    located = locate(subject, claim.path, claim.line, claim.quote)
    if located is None:
        return None
    place, occurrence = located
    replacement = redact(claim.replacement).replace("\r\n", "\n").strip("\n")
    cut_short = len(place.code) == MOST_CHARACTERS or place.end_line - place.line + 1 == MOST_LINES
    usable = replacement.strip() and len(replacement) <= _LONGEST_REPLACEMENT and not cut_short
    return Finding(
        fingerprint=fingerprint(subject.origin(place.path), place, claim.category, occurrence),
        gate=gate,
        place=place,
        title=one_line(writable(claim.title, 160)),
        description=writable(claim.description),
        recommendation=writable(claim.recommendation),
        replacement=replacement if usable else "",
        category=claim.category,
        owasp=claim.owasp,
        stride=claim.stride,
        severity=claim.severity,
        confidence=claim.confidence,
        cwe=claim.cwe if claim.cwe and claim.cwe > 0 else None,
    )
