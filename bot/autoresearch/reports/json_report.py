"""A review as JSON. This is public: fields may be added, and never removed or changed."""

import json
from functools import partial

from autoresearch.domain.candidates import CandidateRecord
from autoresearch.domain.checks import Breach, CheckResult
from autoresearch.domain.findings import Finding, Vote
from autoresearch.domain.hits import Extent
from autoresearch.domain.issues import IssueComparison, IssueGap
from autoresearch.domain.overrides import Dismissal
from autoresearch.domain.places import Place
from autoresearch.domain.proofs import Proof
from autoresearch.domain.results import Check, FileResult, GateResult, Review
from autoresearch.domain.stability import (
    RULES_VERSION,
    ChangedExpectation,
    ChangedTest,
    Commit,
    Dimension,
    NewTest,
    NewTestCounts,
    StabilityReport,
    TestChange,
    TestCounts,
)
from autoresearch.domain.usage import Usage
from autoresearch.domain.walkthrough import Area, Edits, FileNote, Walkthrough
from autoresearch.text.masking import mask_data
from autoresearch.values import to_json_data

VERSION = 1
# The public keys. If a field is renamed, its key stays: write `key=field`.
_KEYS: dict[type, str] = {
    Finding: "fingerprint gate title description recommendation category severity confidence cwe owasp"
    " stride rule votes verification status consensus=label personas_agreed=confirmations"
    " personas_total=seats evidence_level=evidence priority_score caused_by_change=introduced proof"
    " misses_goal raised_as=worst_rating",
    Place: "path line end_line side symbol code commit",
    Vote: "persona position note",
    Proof: "conclusion explanation test_path test_source output",
    GateResult: "result reason",
    StabilityReport: "verdict commands detected counts tests turns_red left_out notes dimensions score"
    " arithmetic blind_spot runs new_tests new_test_counts changed_expectations",
    NewTest: "id fails_on_base failure reason fails_on_change",
    NewTestCounts: "fail_without fail_on_both pass_anyway unknown",
    ChangedExpectation: "id path line expected result",
    TestCounts: "passed regressed flaky removed could_not_run unexplained",
    ChangedTest: "id shift message path line evidence candidate_only first_bad",
    Commit: "sha subject",
    Dimension: "name summary ran unavailable breaks score",
    CandidateRecord: "gate title path line severity raised_by fate reason fingerprint",
    Extent: "subject checked detail",
    Check: "name level text",
    Breach: "fingerprint place explanation confirmed refutation dismissal",
    Dismissal: "by reason",
    IssueComparison: "numbers gaps left_out",
    IssueGap: "number asked missing path",
    Walkthrough: "look_first areas undescribed",
    FileNote: "path why=attention",
    Area: "name edits",
    Edits: "paths summary",
    FileResult: "path status reason",
    Usage: "calls fallback_calls input_tokens cache_write_tokens cache_read_tokens output_tokens cost_usd",
}
_public = partial(to_json_data, keys=_KEYS)


def serialise(document: object) -> str:
    # An Actions runner would take `##[` for a command, even within a JSON string in its log.
    return json.dumps(mask_data(document), indent=2).replace("##[", "#\\u0023[") + "\n"


def finding_data(finding: Finding, blocking: bool) -> dict[str, object]:
    return {
        **_public(finding),
        **_public(finding.place),
        "blocking": blocking,
        "related_paths": sorted(finding.watched.keys() - {finding.place.path}),
        "suggestion": finding.replacement if finding.committable else None,
        "tested_fix": finding.tested_fix or None,
        "already_raised_by": finding.said.by if finding.said else None,
    }


def _finding(review: Review, finding: Finding) -> dict[str, object]:
    return finding_data(finding, review.blocks(finding))


def _check(result: CheckResult) -> dict[str, object]:
    return {
        "rule": result.check.rule,
        "level": result.check.level,
        "outcome": result.outcome,
        "blocking": result.blocks,
        "explanation": result.record.explanation,
        "place": _public(result.record.place),
        "breaches": _public(result.record.breaches),
        "problem": result.problem,
    }


def _gate(review: Review, name: str) -> dict[str, object]:
    # Every gate has a say in the verdict. The key is public, so it stays.
    gate: dict[str, object] = _public(review.gates[name]) | {"advisory": False}
    report = review.stability
    if name != "regression":
        return gate
    lists = {"regressions": TestChange.REGRESSION, "flaky": TestChange.FLAKY}
    ids = {key: [test.id for test in report.shifted(shift)] if report else [] for key, shift in lists.items()}
    return {**gate, "verdict": None, **ids, "new_tests": [], **(_public(report) if report else {})}


def as_json(review: Review) -> str:
    return serialise(
        {
            "version": VERSION,
            "rules_version": RULES_VERSION,
            "verdict": review.verdict,
            "base": review.base,
            "head": review.head,
            "gates": {name: _gate(review, name) for name in review.gates},
            "findings": [_finding(review, finding) for finding in review.findings],
            "closed": [_finding(review, finding) for finding in review.closed],
            "withdrawn": [_finding(review, finding) for finding in review.withdrawn],
            "set_aside": [
                _finding(review, finding) | {"why": finding.set_aside(review.settings.fail_on.severity)}
                for finding in review.set_aside
            ],
            "accepted": [
                _finding(review, each.finding)
                | {
                    "blocking": False,
                    "reason": each.reason,
                    "until": _public(each.until),
                    "by_comment": each.by_comment,
                }
                for each in review.accepted
            ],
            "unchecked": [
                _finding(review, each.finding) | {"blocking": False, "why": each.why}
                for each in review.unchecked
            ],
            "extent": _public(review.extent),
            "candidates": _public(review.candidates),
            "checklist": _public(review.checklist),
            "checks": [_check(result) for result in review.checks],
            "linked_issues": _public(review.issues),
            "walkthrough": _public(review.walkthrough),
            "files": _public(review.files),
            "notes": [*review.notes, *review.went_without, *filter(None, [review.unposted])],
            "effort": review.effort,
            "usage": _public(review.usage.but(cost_usd=round(review.usage.cost_usd, 6))),
        }
    )
