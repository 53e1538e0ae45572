"""A review as SARIF 2.1.0."""

import re
from collections import defaultdict
from urllib.parse import quote

from autoresearch import __version__
from autoresearch.domain.acceptance import AcceptedFinding
from autoresearch.domain.findings import Category, Finding
from autoresearch.domain.results import Result, Review
from autoresearch.reports.annotations import Annotation, annotations, lines_in_head
from autoresearch.reports.json_report import serialise
from autoresearch.settings.severity import Severity
from autoresearch.text.plaintext import clip, one_line
from autoresearch.values import digest

_REGRESSION = "regression/test"
# Each lies within the band of CVSS that code scanning shows under the same name.
SCORES = {Severity.CRITICAL: "9.5", Severity.HIGH: "8.0", Severity.MEDIUM: "5.5", Severity.LOW: "2.0"}
LEVELS = {
    Severity.CRITICAL: "error",
    Severity.HIGH: "error",
    Severity.MEDIUM: "warning",
    Severity.LOW: "note",
}


def _rule(finding: Finding) -> str:
    kind = f"{finding.category}/cwe-{finding.cwe}" if finding.cwe else finding.category
    return f"{finding.gate}/{finding.rule or kind}"


def descriptor(name: str, title: str, about: str, advice: str, level: str, **properties: object) -> object:
    # Code scanning takes at most 255 characters for a name, and 1,024 for a description.
    return {
        "id": name,
        "name": clip("".join(map(str.capitalize, re.split(r"[\W_]+", name))), 255),
        "shortDescription": plain_text(clip(one_line(title), 500)),
        "fullDescription": plain_text(clip(one_line(about or title), 500)),
        "help": plain_text(advice or about or title),
        "defaultConfiguration": {"level": level},
        "properties": properties,
    }


def _describe(name: str, findings: list[Finding]) -> object:
    """Code scanning rates an alert by its rule, so a rule is as severe as its worst finding."""
    worst = max(findings, key=lambda finding: finding.severity.weight)
    cwes = sorted({finding.cwe for finding in findings if finding.cwe})
    if worst.rule:
        title, about, advice = worst.title, worst.description, worst.recommendation
        if len({finding.title for finding in findings}) > 1:
            title = about = f"A match of the rule {worst.rule}"
    else:
        title = f"{worst.category.capitalize()} problem" + "".join(f" (CWE-{cwe})" for cwe in cwes)
        about = f"{title}, found by a model that read the change."
        advice = "Each alert says what breaks, for which input, and how to fix it."
    links = "".join(f" See https://cwe.mitre.org/data/definitions/{cwe}.html." for cwe in cwes[:1])
    level = LEVELS[worst.severity]
    is_security = worst.category is Category.SECURITY
    rating = {"security-severity": SCORES[worst.severity]} if is_security else {}
    # Code scanning keeps ten tags.
    tags = [worst.category.value, *(f"external/cwe/cwe-{cwe:03}" for cwe in cwes[:9])]
    properties = {"tags": tags, "precision": worst.confidence.lower(), **rating}
    return descriptor(name, title, about, advice + links, level, **properties)


def _rules(review: Review, *, regressions: bool) -> list[object]:
    kinds = defaultdict(list)
    for finding in (*review.findings, *(each.finding for each in review.accepted)):
        kinds[_rule(finding)].append(finding)
    rules = {name: _describe(name, findings) for name, findings in kinds.items()}
    if regressions:
        rules[_REGRESSION] = descriptor(
            _REGRESSION,
            "A test changed its result",
            "The tests ran on the base and on the change, and this one did worse on the change.",
            "Run the test on your branch. Fix the code, or update the test if the new behaviour is intended.",
            "error",
            tags=["testing"],
            precision="very-high",
        )
    return [rules[name] for name in sorted(rules)]


def plain_text(text: str) -> dict[str, str]:
    # In SARIF's plain text, brackets make links and braces make placeholders.
    return {"text": text.translate({ord("["): r"\[", ord("]"): r"\]", ord("{"): "{{", ord("}"): "}}"})}


def locations(path: str, start: int, end: int) -> list[object]:
    region = {"startLine": start, "endLine": end}
    return [{"physicalLocation": {"artifactLocation": {"uri": quote(path)}, "region": region}}]


def _regression(mark: Annotation) -> dict[str, object]:
    return {
        "ruleId": _REGRESSION,
        "level": "error" if mark["annotation_level"] == "failure" else "warning",
        "message": plain_text(f"{mark['title']}\n\n{mark['message']}"),
        "locations": locations(mark["path"], mark["start_line"], mark["end_line"]),
        "partialFingerprints": {"autoresearch/v1": digest(mark["title"], length=12)},
    }


def _result(review: Review, finding: Finding) -> dict[str, object]:
    return {
        "ruleId": _rule(finding),
        "level": "error" if review.blocks(finding) else "warning" if review.prominent(finding) else "note",
        "message": plain_text(f"{finding.title}\n\n{finding.description}\n\n{finding.recommendation}"),
        "locations": locations(finding.place.path, *lines_in_head(finding)),
        "partialFingerprints": {"autoresearch/v1": finding.fingerprint},
        "properties": {"severity": finding.severity, "evidence_level": finding.evidence, "cwe": finding.cwe},
    }


def _suppression(accepted: AcceptedFinding) -> dict[str, str]:
    kind = "inSource" if accepted.by_comment else "external"
    return {"kind": kind, "status": "accepted", "justification": accepted.why}


def as_sarif(review: Review) -> str:
    results = [
        *map(_regression, annotations(review, "regression")),
        *(_result(review, f) for f in review.findings),
        *(_result(review, each.finding) | {"suppressions": [_suppression(each)]} for each in review.accepted),
    ]
    if review.accepted:
        # The standard wants the key on every result of a run, or on none.
        results = [{**result, "suppressions": result.get("suppressions", [])} for result in results]
    rules = _rules(review, regressions=any(result["ruleId"] == _REGRESSION for result in results))
    unfinished = [gate for gate in review.gates.values() if gate.result is Result.INCOMPLETE]
    run = {
        "tool": {"driver": {"name": "Autoresearch", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": not unfinished,
                "toolExecutionNotifications": [
                    {"level": "error", "message": plain_text(g.reason)} for g in unfinished
                ],
            }
        ],
        "results": results,
    }
    return serialise(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )
