"""handoff.json: what one command tells the next. Users keep run folders, so fields are only ever added."""

from datetime import datetime

from autoresearch.core.findings import Category, Confidence, Evidence, Label
from autoresearch.core.severity import Severity
from autoresearch.core.stability import ShiftedTest
from autoresearch.core.values import Value


class HandoffFinding(Value):
    id: str
    fingerprint: str
    type: Category
    severity: Severity
    confidence: Confidence
    location: str
    title: str
    description: str
    evidence: str
    evidence_level: Evidence
    recommendation: str
    consensus: Label
    personas_agreed: int
    personas_total: int


class Hypothesis(Value):
    rank: int
    id: str
    hypothesis: str
    confidence: Confidence
    location: str


class Handoff(Value):
    version: str = "1.0"
    tool: str
    status: str
    """complete or incomplete."""
    generated_at: datetime
    commit_hash: str
    scope: tuple[str, ...]
    summary: dict[str, bool | int | float | str]
    findings: tuple[HandoffFinding, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    regressions: tuple[ShiftedTest, ...] = ()
