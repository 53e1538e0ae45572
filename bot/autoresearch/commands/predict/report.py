"""The files that predict leaves in its run folder."""

from collections import Counter
from datetime import datetime

from autoresearch.commands.predict.consensus import predict_score
from autoresearch.commands.predict.gate import GATE, Prediction
from autoresearch.commands.predict.stages import stages_of
from autoresearch.commands.predict.transcript import Transcript
from autoresearch.core.arguments import UNLIMITED
from autoresearch.core.findings import Finding, Label
from autoresearch.core.handoff import Summary, handoff_of
from autoresearch.core.redaction import redact
from autoresearch.core.results import Coverage, Review
from autoresearch.core.templates import Templates
from autoresearch.incremental import budget

_TEMPLATES = Templates("autoresearch.commands.predict", "templates")
_PAGES = ("overview.md", "findings.md", "hypothesis-queue.md", "persona-debates.md")


def _summary(prediction: Prediction, transcript: Transcript, findings: list[Finding]) -> Summary:
    panel, rounds = prediction.panel, len(transcript.sittings)
    labels = [finding.label for finding in findings]
    passed = not transcript.herding.groupthink
    score = predict_score(
        labels,
        active=len(transcript.raised.keys() - transcript.failed),
        seats=panel.seats,
        rounds=rounds,
        planned_rounds=max(rounds, 1) if panel.rounds == UNLIMITED else panel.rounds,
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
    handoff = handoff_of(
        GATE, review, scope, now, _summary(prediction, transcript, findings), bool(prediction.run.problems)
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
        "disproven": [finding for finding in review.withdrawn if finding.gate == GATE],
        "unreviewed": review.covered(Coverage.UNREVIEWED),
        "large": [b.estimate for b in prediction.reconnaissance.briefs if b.tier is not budget.Tier.PROCEED],
    }
    files = {name: _TEMPLATES.render(f"{name}.j2", **values) for name in _PAGES}
    if prediction.run.problems:
        files["partial-findings.md"] = files["findings.md"]
    knowledge = prediction.reconnaissance.knowledge.files(commit=review.head, scope=handoff.scope, at=now)
    return {
        **files,
        **{name: redact(text) for name, text in knowledge.items()},
        "predict-results.tsv": transcript.table(),
        "handoff.json": handoff.text,
        "stages.json": stages_of(prediction.examinations, findings, review).model_dump_json(indent=2) + "\n",
    }
