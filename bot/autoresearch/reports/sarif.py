"""A review as SARIF 2.1.0."""

from importlib.metadata import version
from urllib.parse import quote

from autoresearch.core.findings import Finding
from autoresearch.core.results import Result, Review
from autoresearch.reports.annotations import lines_in_head
from autoresearch.reports.json_report import serialised


def _rule(finding: Finding) -> str:
    return f"{finding.gate}/{finding.category}"


def _message(text: str) -> dict[str, str]:
    # In SARIF's plain text, brackets make links and braces make placeholders.
    return {"text": text.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})}


def _result(review: Review, finding: Finding) -> dict[str, object]:
    start, end = lines_in_head(finding)
    location = {
        "artifactLocation": {"uri": quote(finding.place.path)},
        "region": {"startLine": start, "endLine": end},
    }
    return {
        "ruleId": _rule(finding),
        "level": "error" if review.blocks(finding) else "warning" if review.prominent(finding) else "note",
        "message": _message(f"{finding.title}\n\n{finding.description}\n\n{finding.recommendation}"),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"autoresearch/v1": finding.fingerprint},
        "properties": {"severity": finding.severity, "evidence_level": finding.evidence, "cwe": finding.cwe},
    }


def as_sarif(review: Review) -> str:
    rules = [{"id": rule} for rule in sorted(set(map(_rule, review.findings)))]
    unfinished = [gate for gate in review.gates.values() if gate.result is Result.INCOMPLETE]
    run = {
        "tool": {"driver": {"name": "Autoresearch", "version": version("autoresearch-bot"), "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not unfinished,
                "toolExecutionNotifications": [
                    {"level": "error", "message": _message(g.reason)} for g in unfinished
                ],
            }
        ],
        "results": [_result(review, finding) for finding in review.findings],
    }
    return serialised(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )
