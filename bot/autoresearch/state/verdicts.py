"""What one job tells another, and what a pull request remembers, about the gates on one commit."""

from typing import Any

from pydantic import JsonValue
from pydantic_core import to_json

from autoresearch.domain.results import Check, GateResult
from autoresearch.domain.stability import RULES_VERSION
from autoresearch.state.record import CommitId, NewerRecordError, Record
from autoresearch.values import to_json_data


def _add_rules_version(data: dict[str, Any]) -> dict[str, Any]:
    """Release 0.1.0 had the first rules, and did not say so."""
    return data | {"rules_version": 1}


class Verdicts(Record):
    NAME = "A job's verdict"
    MIGRATIONS = (_add_rules_version,)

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

    @property
    def text(self) -> str:
        return to_json(to_json_data(self, VERDICTS_KEYS)).decode()


VERDICTS_KEYS: dict[type, str] = {
    Verdicts: "version head base rules_version commands gates checks",
    GateResult: "result reason advisory",
    Check: "name level text",
}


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
