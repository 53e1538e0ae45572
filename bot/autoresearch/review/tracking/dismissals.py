"""Dismisses the findings that someone names, in a comment or at a terminal."""

import re
from collections.abc import Collection, Sequence

from autoresearch.domain.checks import Breach
from autoresearch.domain.findings import Finding
from autoresearch.domain.overrides import LONGEST_REASON, Dismissal
from autoresearch.errors import UsageError
from autoresearch.review.checks.records import dismiss_breaches
from autoresearch.review.tracking.status import dismiss
from autoresearch.state.review import ReviewState
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact

_ID = re.compile(r"[`#]?([0-9a-f]{6,12})`?[,:.]?(?:\s+[-\u2013\u2014](?=\s))?(?:\s+|$)", re.IGNORECASE)


def _named(text: str, findings: Sequence[Finding | Breach], how: str) -> tuple[list[Finding | Breach], str]:
    """The findings, and the breaches of checks, whose IDs start the text, and the rest of it."""
    named: list[Finding | Breach] = []
    while found := _ID.match(text):
        matches = [finding for finding in findings if finding.fingerprint.startswith(found[1].lower())]
        if not matches and found[1].isalpha():
            break  # a word such as "facade"
        if len(matches) != 1:
            raise UsageError(f"{'More than one' if matches else 'No'} finding has the ID `{found[1]}`.", how)
        named, text = [*named, *matches], text[found.end() :]
    return named, text


def dismiss_named(
    state: ReviewState, text: str, by: str, how: str, otherwise: Collection[str] = ()
) -> ReviewState:
    """`text` is IDs and then a reason. With no ID, the findings are `otherwise`. `how` is the remedy."""
    named, reason = _named(text, [*state.findings, *(b for r in state.checks for b in r.breaches)], how)
    named = named or [finding for finding in state.findings if finding.fingerprint in otherwise]
    if not named:
        raise UsageError("This does not say which finding to dismiss.", how)
    if not reason:
        raise UsageError("`dismiss` needs a reason, which is recorded.", how)
    if closed := next((finding for finding in named if not finding.is_open), None):
        status = (
            closed.status if isinstance(closed, Finding) else "dismissed" if closed.dismissal else "cleared"
        )
        raise UsageError(f"`{closed.fingerprint[:7]}` is already {status}.", "Nothing was changed.")
    dismissal = Dismissal(by=by, reason=clip(redact(reason), LONGEST_REASON))
    return state.but(
        findings=dismiss(state.findings, [each for each in named if isinstance(each, Finding)], dismissal),
        checks=dismiss_breaches(state.checks, [each.fingerprint for each in named], dismissal),
    )
