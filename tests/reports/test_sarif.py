import json
from pathlib import Path

import jsonschema
import pytest

from autoresearch.domain.results import GateResult, Result, Review
from autoresearch.domain.stability import StabilityReport
from autoresearch.reports.sarif import as_sarif
from autoresearch.settings.schema import Settings
from tests.support.findings import finding

PACKAGE = Path(__file__).parents[1] / "contracts/node_modules/@microsoft/sarif-multitool-ts"
REMOVED = {"path": "a.py", "line": 7, "end_line": 9, "side": "LEFT", "code": "check()"}
BROKEN = {"id": "test_a.py::test[{x}]", "shift": "regression", "path": "test_a.py"}


def review(*findings, gates=(), **fields):
    gates = {"predict": GateResult(Result.PASS, "")} | dict(gates)
    return Review("a" * 40, "b" * 40, Settings(), gates, Result.PASS, findings=findings, **fields)


REVIEWS = {
    "clean": review(),
    "findings": review(
        finding(evidence="verified", gate="security", category="security", cwe=89),
        finding(evidence="verified", severity="MEDIUM", path="my files/naïve #1.py"),
        finding(severity="LOW", title="`a[0]` and {b}", place=REMOVED),
    ),
    "commit message": review(finding(gate="security", category="security", path="(commit message)")),
    "incomplete": review(
        gates={name: GateResult(Result.INCOMPLETE, "There is no key.") for name in ("predict", "security")}
    ),
    "regression": review(
        gates={"regression": GateResult(Result.FAIL, "UNSTABLE")},
        stability=StabilityReport(verdict="UNSTABLE", commands={}, tests=[BROKEN]),
    ),
}


@pytest.fixture(scope="module")
def validator():
    if not PACKAGE.exists():
        pytest.skip("The SARIF schema is not installed: run `npm ci --prefix tests/contracts`.")
    schema = json.loads((PACKAGE / "assets/sarif-2.1.0.schema.json").read_bytes())
    return jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())


@pytest.mark.parametrize("name", REVIEWS)
def test_output_is_valid(validator, name):
    validator.validate(json.loads(as_sarif(REVIEWS[name])))


def test_the_schema_refuses_a_wrong_result(validator):
    log = json.loads(as_sarif(REVIEWS["findings"]))
    log["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(log)


def test_paths_are_written_as_uris():
    assert '"my%20files/na%C3%AFve%20%231.py"' in as_sarif(REVIEWS["findings"])


def test_each_kind_has_a_rule_that_code_scanning_can_show():
    security = {"gate": "security", "category": "security"}
    found = review(
        finding(**security, cwe=89, severity="LOW"),
        finding(**security, cwe=89, severity="CRITICAL"),
        finding(**security, cwe=79, severity="MEDIUM"),
        finding(**security, cwe=78, severity="HIGH", rule="ruff/S602"),
        finding(category="correctness"),
        stability=REVIEWS["regression"].stability,
    )
    (run,) = json.loads(as_sarif(found))["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert set(rules) == {result["ruleId"] for result in run["results"]}
    assert all(
        r[part]["text"] for r in rules.values() for part in ("shortDescription", "fullDescription", "help")
    )
    assert {
        name: (r["properties"].get("security-severity"), r["properties"]["tags"]) for name, r in rules.items()
    } == {
        "predict/correctness": (None, ["correctness"]),
        "regression/test": (None, ["testing"]),
        "security/ruff/S602": ("8.0", ["security", "external/cwe/cwe-078"]),
        "security/security/cwe-79": ("5.5", ["security", "external/cwe/cwe-079"]),
        "security/security/cwe-89": ("9.5", ["security", "external/cwe/cwe-089"]),
    }
