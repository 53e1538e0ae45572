"""A review as JSON. This is public: fields may be added, and never removed or changed."""

import json
from dataclasses import asdict

from autoresearch.domain.findings import Finding
from autoresearch.domain.results import Review
from autoresearch.domain.stability import TestChange
from autoresearch.text.masking import mask_data

VERSION = 1
_AS_THEY_ARE = {
    *("fingerprint", "gate", "title", "description", "recommendation", "category", "severity"),
    *("confidence", "cwe", "owasp", "stride", "rule", "status", "verification", "votes"),
}


def serialised(document: object) -> str:
    # An Actions runner would take `##[` for a command, even within a JSON string in its log.
    return json.dumps(mask_data(document), indent=2).replace("##[", "#\\u0023[") + "\n"


def _finding(review: Review, finding: Finding) -> dict[str, object]:
    return {
        **finding.model_dump(mode="json", include=_AS_THEY_ARE),
        **finding.place.model_dump(mode="json"),
        "consensus": finding.label,
        "personas_agreed": finding.confirmations,
        "personas_total": finding.seats,
        "evidence_level": finding.evidence,
        "priority_score": finding.priority_score,
        "caused_by_change": finding.introduced,
        "blocking": review.blocks(finding),
        "suggestion": finding.replacement if finding.committable else None,
        "proof": finding.proof and finding.proof.model_dump(mode="json", exclude={"fix"}),
        "tested_fix": finding.tested_fix or None,
    }


def _gate(review: Review, name: str) -> dict[str, object]:
    gate, report = asdict(review.gates[name]), review.stability
    if name != "regression":
        return gate
    lists = {"regressions": TestChange.REGRESSION, "flaky": TestChange.FLAKY}
    ids = {key: [test.id for test in report.shifted(shift)] if report else [] for key, shift in lists.items()}
    return gate | {"verdict": None} | ids | (report.model_dump(mode="json") if report else {})


def as_json(review: Review) -> str:
    return serialised(
        {
            "version": VERSION,
            "verdict": review.verdict,
            "base": review.base,
            "head": review.head,
            "gates": {name: _gate(review, name) for name in review.gates},
            "findings": [_finding(review, finding) for finding in review.findings],
            "closed": [_finding(review, finding) for finding in review.closed],
            "withdrawn": [_finding(review, finding) for finding in review.withdrawn],
            "checklist": [asdict(check) for check in review.checklist],
            "files": [asdict(file) for file in review.files],
            "notes": [*review.notes, *filter(None, [review.unposted])],
            "usage": review.usage.but(cost_usd=round(review.usage.cost_usd, 6)).model_dump(),
        }
    )
