"""What one job tells another, and what a pull request remembers, about the gates on one commit."""

from typing import Any

from pydantic import JsonValue
from pydantic_core import to_json

from autoresearch.domain.results import Check, GateResult, Result
from autoresearch.domain.stability import (
    RULES_VERSION,
    ChangedExpectation,
    ChangedTest,
    Commit,
    Dimension,
    NewTest,
    NewTestCounts,
    StabilityReport,
    TestCounts,
)
from autoresearch.settings.schema import Mode
from autoresearch.state.record import CommitId, NewerRecordError, Record
from autoresearch.values import Value, to_json_data

BROKE_DOWN = "it broke down"
"""In place of the verdicts of a job that has none, and whose mode does not let it fail."""


def _add_rules_version(data: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 had the first rules, and did not say so."""
    return data | {"rules_version": 1}


def _count_every_gate(data: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 marked the result of detected tests as advisory. It counts now."""
    gates = {name: {k: v for k, v in gate.items() if k != "advisory"} for name, gate in data["gates"].items()}
    return _add_rules_version(data) | {"gates": gates}


class Verdicts(Record):
    NAME = "A job's verdict"
    MIGRATIONS = (_count_every_gate,)

    head: str
    base: str
    """The merge base."""
    rules_version: int = RULES_VERSION
    """Of the rules that gave the regression gate's result."""
    commands: int = 0
    """How many slash commands had taken effect."""
    gates: dict[str, GateResult]
    checks: tuple[Check, ...] = ()
    """The warnings that the gates raised, and the results of `ship.commands`."""
    report: StabilityReport | None = None
    """From the regression job, cut to what a summary shows."""

    @property
    def text(self) -> str:
        return to_json(to_json_data(self, VERDICTS_KEYS)).decode()


VERDICTS_KEYS: dict[type, str] = {
    Verdicts: "version head base rules_version commands gates checks report",
    StabilityReport: "verdict commands detected counts tests turns_red left_out notes dimensions score"
    " arithmetic blind_spot runs new_tests new_test_counts changed_expectations",
    NewTest: "id fails_on_base failure reason fails_on_change",
    NewTestCounts: "fail_without fail_on_both pass_anyway unknown",
    ChangedExpectation: "id path line expected result",
    TestCounts: "passed regressed flaky removed could_not_run unexplained whole_commands",
    ChangedTest: "id shift message path line evidence candidate_only first_bad",
    Commit: "sha subject",
    Dimension: "name summary ran unavailable breaks score",
    GateResult: "result reason stopped",
    Check: "name level text",
}


class JobReport(Value):
    """A job of the workflow, as the ship job hears of it."""

    ending: str
    verdicts: Verdicts | None = None
    newer: bool = False
    """Whether a newer release gave its verdicts."""


class ShipRecord(Value):
    """With this, a slash command reaches the verdict that the ship job will when it is run again."""

    base: str
    head: str
    jobs: dict[str, JobReport]
    verdict: Result


class Decision(Value):
    """What the required check last came to, in either host."""

    head: str
    mode: Mode
    verdict: Result
    """The same in every mode."""
    would_block: bool
    """Whether it blocks with `mode: enforce`."""


class VerdictFile(Record):
    """What the App reads of the review.json that a workflow's regression job uploads."""

    NAME = "The regression job's verdict file"
    MIGRATIONS = (_add_rules_version,)

    base: CommitId
    head: CommitId
    rules_version: int
    gates: dict[str, JsonValue]
    checklist: JsonValue

    @classmethod
    def version_of(cls, data: dict[str, Any]) -> Any:
        """The file's own `version` is public, and does not rise when a key is added."""
        if data["version"] > 1 or data.get("rules_version", 1) > RULES_VERSION:
            raise NewerRecordError(cls.NAME)
        return 2 if "rules_version" in data else 1
