"""The files that predict leaves in its run folder."""

from collections import Counter
from datetime import datetime

from autoresearch.commands.predict import budget
from autoresearch.commands.predict.consensus import predict_score
from autoresearch.commands.predict.examination import GATE
from autoresearch.commands.predict.gate import Prediction
from autoresearch.commands.predict.panel import UNLIMITED_ROUNDS
from autoresearch.commands.predict.transcript import Transcript
from autoresearch.core.findings import Finding, Label
from autoresearch.core.handoff import Handoff, HandoffFinding, Hypothesis
from autoresearch.core.redaction import redact
from autoresearch.core.results import Coverage, Review
from autoresearch.core.templates import Templates

_TEMPLATES = Templates("autoresearch.commands.predict", "templates")
_PAGES = ("overview.md", "findings.md", "hypothesis-queue.md", "persona-debates.md")


def _handoff_finding(name: str, finding: Finding) -> HandoffFinding:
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


def _summary(
    prediction: Prediction, transcript: Transcript, findings: list[Finding]
) -> dict[str, bool | int | float | str]:
    panel, rounds = prediction.panel, len(transcript.sittings)
    labels = [finding.label for finding in findings]
    passed = not transcript.herding.groupthink
    score = predict_score(
        labels,
        active=len(transcript.raised.keys() - transcript.failed),
        seats=panel.seats,
        rounds=rounds,
        planned_rounds=max(rounds, 1) if panel.rounds == UNLIMITED_ROUNDS else panel.rounds,
        herd_passed=passed,
    )
    counts = {f"findings_{label}": labels.count(label) for label in Label}
    return {
        "personas": panel.seats,
        "rounds": rounds,
        **counts,
        "anti_herd_passed": passed,
        "predict_score": score,
    }


def report_files(
    prediction: Prediction, scope: tuple[str, ...], review: Review, now: datetime
) -> dict[str, str]:
    """By name. `scope` is empty for a change."""
    findings = [finding for finding in review.findings if finding.gate == GATE]
    named = {f"H-{rank:02}": finding for rank, finding in enumerate(findings, 1)}
    transcript = Transcript(prediction.examinations)
    scope = scope or (f"{review.base[:12]}...{review.head[:12]}",)
    handoff = Handoff(
        tool=GATE,
        status="incomplete" if prediction.problems else "complete",
        generated_at=now,
        commit_hash=review.head,
        scope=scope,
        summary=_summary(prediction, transcript, findings),
        findings=tuple(_handoff_finding(name, finding) for name, finding in named.items()),
        hypotheses=tuple(
            Hypothesis(rank=rank, id=name, hypothesis=f.title, confidence=f.confidence, location=str(f.place))
            for rank, (name, f) in enumerate(named.items(), 1)
        ),
    )
    values = {
        "handoff": handoff,
        "named": named,
        "severities": Counter(finding.severity.title() for finding in findings),
        "review": review,
        "prediction": prediction,
        "transcript": transcript,
        "withdrawn": [
            finding for examination in prediction.examinations for finding in examination.withdrawn
        ],
        "unreviewed": review.covered(Coverage.UNREVIEWED),
        "large": [b.estimate for b in prediction.reconnaissance.briefs if b.tier is not budget.Tier.PROCEED],
    }
    files = {name: _TEMPLATES.render(f"{name}.j2", **values) for name in _PAGES}
    if prediction.problems:
        files["partial-findings.md"] = files["findings.md"]
    knowledge = prediction.reconnaissance.knowledge.files(commit=review.head, scope=scope, at=now)
    return {
        **files,
        **{name: redact(text) for name, text in knowledge.items()},
        "predict-results.tsv": transcript.table(),
        "handoff.json": handoff.model_dump_json(indent=2) + "\n",
    }
