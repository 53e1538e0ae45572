"""Turns what a model claims into a finding, if the code that it quotes is really there."""

from autoresearch.domain.findings import Finding, fingerprint
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Claim
from autoresearch.review.verify.quotes import MOST_CHARACTERS, MOST_LINES, locate
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact, redact_and_clip

_LONGEST_REPLACEMENT = 3000


def place_claim(target: ReviewTarget, claim: Claim, gate: str) -> Finding | None:
    located = locate(target, claim.path, claim.line, claim.quote)
    if located is None:
        return None
    place, occurrence = located
    replacement = redact(claim.replacement).replace("\r\n", "\n").strip("\n")
    cut_short = len(place.code) == MOST_CHARACTERS or place.end_line - place.line + 1 == MOST_LINES
    usable = replacement.strip() and len(replacement) <= _LONGEST_REPLACEMENT and not cut_short
    return Finding(
        fingerprint=fingerprint(target.origin(place.path), place, claim.category, occurrence),
        gate=gate,
        place=place,
        title=one_line(redact_and_clip(claim.title, 160)),
        description=redact_and_clip(claim.description),
        recommendation=redact_and_clip(claim.recommendation),
        replacement=replacement if usable else "",
        category=claim.category,
        owasp=claim.owasp,
        stride=claim.stride,
        severity=claim.severity,
        confidence=claim.confidence,
        cwe=claim.cwe if claim.cwe and claim.cwe > 0 else None,
    )
