"""What became of each thing that a reviewer or a scanner raised."""

from autoresearch.settings.severity import Severity
from autoresearch.values import Choice, Value


class Fate(Choice):
    POSTED = "posted"
    FOLDED = "folded"
    REFUTED = "refuted"
    DUPLICATE = "duplicate"
    UNACCOUNTED = "unaccounted"
    """Nothing decided it. If it could block, its gate is INCOMPLETE."""


class CandidateRecord(Value):
    gate: str
    title: str
    path: str
    line: int
    severity: Severity
    """As it was raised."""
    raised_by: tuple[str, ...]
    fate: Fate
    reason: str
    fingerprint: str
    """Of the finding that it became, or is the same problem as. Empty if there is none."""
