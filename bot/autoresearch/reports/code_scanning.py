"""An audit as an analysis for code scanning, which closes every alert that an analysis leaves out."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autoresearch.domain.alerts import Alert
from autoresearch.domain.findings import Finding
from autoresearch.domain.results import Review
from autoresearch.reports.json_report import serialise
from autoresearch.reports.sarif import LEVELS, SCORES, as_sarif, descriptor, locations, plain_text
from autoresearch.settings.severity import Severity

MOST_RESULTS = 5_000
"""Code scanning keeps no more of one analysis."""
_NOTICE = "audit/not-checked"
_ESCAPED = re.compile(r"\\([\[\]])|([{}])\2")


def _result(rule: str, level: str, text: str, place: list[object], name: str) -> dict[str, object]:
    # Code scanning knows an alert by this fingerprint alone.
    fingerprints = {"primaryLocationLineHash": f"{name}:1"}
    return {
        "ruleId": rule,
        "level": level,
        "message": plain_text(text),
        "locations": place,
        "partialFingerprints": fingerprints,
    }


def _name(fingerprint: str, severity: Severity) -> str:
    """One that grows worse is a new alert, so that a dismissal does not hide it."""
    return f"{fingerprint}-{severity.lower()}"


def _of_finding(finding: Finding, result: Any) -> dict[str, object]:
    heading = f"{finding.title} ({finding.severity}, ID {finding.fingerprint})"
    text = f"{heading}\n\n{finding.description}\n\n{finding.recommendation}"
    name = _name(finding.fingerprint, finding.severity)
    return _result(result["ruleId"], result["level"], text, result["locations"], name)


def _of_alert(alert: Alert) -> dict[str, object]:
    text = _ESCAPED.sub(lambda found: found[1] or found[2], alert.message)
    place = locations(alert.path, alert.line, alert.end_line)
    return _result(alert.rule, LEVELS[alert.severity], text, place, _name(alert.fingerprint, alert.severity))


def _rule_of(alert: Alert) -> object:
    rating = {"security-severity": SCORES[alert.severity]}
    title = alert.rule_title or alert.rule
    return descriptor(alert.rule, title, title, "", LEVELS[alert.severity], tags=["security"], **rating)


def as_analysis(
    review: Review, category: str, kept: Sequence[Alert], gaps: Sequence[str], workflow: str
) -> str:
    """`kept` are earlier alerts that stand. `gaps` say what was not checked, in an alert on `workflow`."""
    document = json.loads(as_sarif(replace(review, accepted=())))
    (run,) = document["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    rated = [
        *(
            (f.severity, _of_finding(f, result))
            for f, result in zip(review.findings, run["results"], strict=True)
        ),
        *((alert.severity, _of_alert(alert)) for alert in kept),
    ]
    for alert in sorted(kept, key=lambda alert: -alert.severity.weight):
        rules.setdefault(alert.rule, _rule_of(alert))
    results = [result for _, result in sorted(rated, key=lambda pair: -pair[0].weight)]
    if len(results) >= MOST_RESULTS:
        gaps = [
            f"Code scanning holds only the most severe {MOST_RESULTS - 1:,} of {len(results):,} findings.",
            *gaps,
        ]
        results = results[: MOST_RESULTS - 1]
    if gaps:
        title = "The audit did not check everything"
        rules[_NOTICE] = descriptor(_NOTICE, title, title, "The alert says what was left, and why.", "error")
        results.insert(0, _result(_NOTICE, "error", "\n\n".join(gaps), locations(workflow, 1, 1), "gaps"))
    run["tool"]["driver"]["rules"] = list(rules.values())
    # Code scanning throws away the results of a run that says it was unsuccessful.
    run |= {
        "results": results,
        "invocations": [{"executionSuccessful": True}],
        "automationDetails": {"id": f"{category}/"},
    }
    return serialise(document)
