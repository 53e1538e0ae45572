"""A review as SARIF 2.1.0."""

from importlib.metadata import version
from urllib.parse import quote

from autoresearch.domain.findings import Finding
from autoresearch.domain.results import Result, Review
from autoresearch.reports.annotations import Annotation, annotations, lines_in_head
from autoresearch.reports.json_report import serialised
from autoresearch.values import digest


def _rule(finding: Finding) -> str:
    return f"{finding.gate}/{finding.rule or finding.category}"


def _message(text: str) -> dict[str, str]:
    # In SARIF's plain text, brackets make links and braces make placeholders.
    return {"text": text.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})}


def _locations(path: str, start: int, end: int) -> list[object]:
    region = {"startLine": start, "endLine": end}
    return [{"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}]


def _regression(mark: Annotation) -> dict[str, object]:
    return {
        "ruleId": "regression/test",
        "level": "error" if mark["annotation_level"] == "failure" else "warning",
        "message": _message(f"{mark['title']}\n\n{mark['message']}"),
        "locations": _locations(mark["path"], mark["start_line"], mark["end_line"]),
        "partialFingerprints": {"autoresearch/v1": digest(mark["title"], length=12)},
    }


def _result(review: Review, finding: Finding) -> dict[str, object]:
    return {
        "ruleId": _rule(finding),
        "level": "error" if review.blocks(finding) else "warning" if review.prominent(finding) else "note",
        "message": _message(f"{finding.title}\n\n{finding.description}\n\n{finding.recommendation}"),
        "locations": _locations(finding.place.path, *lines_in_head(finding)),
        "partialFingerprints": {"autoresearch/v1": finding.fingerprint},
        "properties": {"severity": finding.severity, "evidence_level": finding.evidence, "cwe": finding.cwe},
    }


def as_sarif(review: Review) -> str:
    results = [
        *map(_regression, annotations(review, "regression")),
        *(_result(review, f) for f in review.findings),
    ]
    rules = [{"id": rule} for rule in sorted({str(result["ruleId"]) for result in results})]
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
        "results": results,
    }
    return serialised(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )
