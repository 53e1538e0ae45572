"""Turns what a model claims into a finding."""

from collections.abc import Sequence

from autoresearch.domain.findings import Finding, fingerprint
from autoresearch.domain.places import Place
from autoresearch.repo.target import ReviewTarget
from autoresearch.review.answers import Claim
from autoresearch.review.verify.placing import Located, files_named, locate
from autoresearch.review.verify.quotes import MOST_CHARACTERS, MOST_LINES
from autoresearch.text.plaintext import one_line
from autoresearch.text.redaction import redact, redact_and_clip

_LONGEST_REPLACEMENT, _LAST_LINE = 3000, 2_000_000


def _nowhere(target: ReviewTarget, claim: Claim) -> Located:
    path = next(
        iter(files_named(target, claim.path)), one_line(redact_and_clip(claim.path, 200)) or "unknown"
    )
    line = max(1, min(claim.line, _LAST_LINE))
    return Located(Place(path=path, line=line, end_line=line, code=""), 0, exact=False)


def place_claim(
    target: ReviewTarget, claim: Claim, gates: Sequence[str], shown: Sequence[str] = ()
) -> Finding:
    """If its quote cannot be found, the finding is `gone`, and its place has the likeliest code, if any."""
    located = locate(target, claim.path, claim.line, claim.quote, shown)
    place, occurrence, exact, alike = located or _nowhere(target, claim)
    replacement = redact(claim.replacement).replace("\r\n", "\n").strip("\n")
    cut_short = len(place.code) == MOST_CHARACTERS or place.end_line - place.line + 1 == MOST_LINES
    usable = exact and replacement.strip() and len(replacement) <= _LONGEST_REPLACEMENT and not cut_short
    return Finding(
        fingerprint=fingerprint(target.origin(place.path), place, claim.category, occurrence),
        gate=claim.category.gate_among(gates),
        place=place,
        gone=located is None or alike,
        title=one_line(redact_and_clip(claim.title, 160)),
        description=redact_and_clip(claim.description),
        recommendation=redact_and_clip(claim.recommendation),
        replacement=replacement if usable else "",
        category=claim.category,
        owasp=claim.owasp,
        stride=claim.stride,
        severity=claim.severity,
        raised_as=claim.severity,
        confidence=claim.confidence,
        cwe=claim.cwe if claim.cwe and claim.cwe > 0 else None,
    )
