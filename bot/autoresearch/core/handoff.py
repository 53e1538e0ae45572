"""handoff.json: what one command tells the next. Users keep run folders, so fields are only ever added."""

from collections.abc import Collection
from datetime import datetime

from autoresearch.core.findings import Category, Confidence, Evidence, Finding, Label
from autoresearch.core.proofs import Proof
from autoresearch.core.results import Result, Review
from autoresearch.core.severity import Severity
from autoresearch.core.stability import ShiftedTest
from autoresearch.core.values import Value

Summary = dict[str, bool | int | float | str]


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

    @property
    def upheld(self) -> bool:
        return self.evidence_level is not Evidence.QUOTED


class Hypothesis(Value):
    rank: int
    id: str
    hypothesis: str
    confidence: Confidence
    location: str
    detail: str = ""
    fingerprint: str = ""
    """Of the finding that it stems from, if any."""
    proof: Proof | None = None


class ConvergedCandidate(Value):
    """The best text. The summary says whether it did converge."""

    text: str
    word_count: int
    written_in_round: int
    won_in_round: int
    """The last round that it won; 0 if no round was finished."""
    vote_margin: str


class QualitySignals(Value):
    critic_fatals_addressed: int
    judge_consensus_final_round: float
    quality_delta: float


class Handoff(Value):
    version: str = "1.0"
    tool: str
    status: str
    """complete or incomplete."""
    generated_at: datetime
    commit_hash: str
    scope: tuple[str, ...]
    summary: Summary
    findings: tuple[HandoffFinding, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    regressions: tuple[ShiftedTest, ...] = ()
    task: str = ""
    outcome: str = ""
    """What it came to, as text for the next command, where there is no converged candidate."""
    domain: str = ""
    mode: str = ""
    converged_candidate: ConvergedCandidate | None = None
    lineage_path: str = ""
    """From the folder that holds this file."""
    critique_themes: tuple[str, ...] = ()
    quality_signals: QualitySignals | None = None

    @property
    def text(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def _handed(name: str, finding: Finding) -> HandoffFinding:
    return HandoffFinding(
        id=name,
        type=finding.category,
        location=str(finding.place),
        evidence=finding.place.code,
        evidence_level=finding.evidence,
        consensus=finding.label,
        personas_agreed=finding.confirmations,
        personas_total=finding.seats,
        **finding.model_dump(
            include={"fingerprint", "severity", "confidence", "title", "description", "recommendation"}
        ),
    )


def handoff_of(
    gate: str,
    review: Review,
    scope: tuple[str, ...],
    now: datetime,
    summary: Summary,
    unfinished: bool = False,
    gates: Collection[str] = (),
) -> Handoff:
    """`scope` is empty for a change. `gates` are those whose findings it hands on, if not only its own."""
    findings = [
        _handed(f"H-{n:02}", f)
        for n, f in enumerate((f for f in review.findings if f.gate in (gates or [gate])), 1)
    ]
    result = review.gates[gate].result if gate in review.gates else review.verdict
    return Handoff(
        tool=gate,
        status="incomplete" if unfinished or result is Result.INCOMPLETE else "complete",
        generated_at=now,
        commit_hash=review.head,
        scope=scope or (f"{review.base[:12]}...{review.head[:12]}",),
        summary=summary,
        findings=tuple(findings),
        hypotheses=tuple(
            Hypothesis(
                rank=rank,
                id=f.id,
                hypothesis=f.title,
                confidence=f.confidence,
                location=f.location,
                detail=f.description,
                fingerprint=f.fingerprint,
            )
            for rank, f in enumerate(findings, 1)
        ),
    )
