"""Reads the review.json of a workflow's regression job. The pull request's own code could have written it."""

from typing import Any

from pydantic import Field, JsonValue, TypeAdapter

from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults
from autoresearch.domain.stability import StabilityReport
from autoresearch.errors import UnavailableError
from autoresearch.regression.run import command_name
from autoresearch.repo.diff import Change
from autoresearch.settings.schema import Settings
from autoresearch.text.plaintext import clipped
from autoresearch.text.redaction import redact
from autoresearch.values import Value
from autoresearch.workspace.plan import is_configured

_AGAIN = "Run the regression job again."
_LONGEST_TEXT = 2000
_COMMIT = r"^[0-9a-f]{40,64}$"


class _VerdictFile(Value):
    base: str = Field(pattern=_COMMIT)
    head: str = Field(pattern=_COMMIT)
    gates: dict[str, JsonValue]
    checklist: JsonValue = None


def _cleaned(value: Any) -> Any:
    if isinstance(value, dict):
        return {_cleaned(key): _cleaned(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_cleaned, value))
    return clipped(redact(value), _LONGEST_TEXT) if isinstance(value, str) else value


def read_verdict_file(data: bytes, change: Change, settings: Settings) -> TestResults:
    try:
        file = _VerdictFile.model_validate_json(data)
        section = _cleaned(file.gates["regression"])
        gate = TypeAdapter(GateResult).validate_python(section)
        report = StabilityReport.model_validate(section) if section.get("verdict") else None
        checks = TypeAdapter(tuple[Check, ...]).validate_python(_cleaned(file.checklist or []))
    except (KeyError, ValueError) as error:
        raise UnavailableError("The regression job's verdict file cannot be read.", _AGAIN) from error
    if (file.base, file.head) != (change.base, change.head):
        raise UnavailableError(
            f"The regression job tested {file.base[:7]}...{file.head[:7]}, "
            f"not {change.base[:7]}...{change.head[:7]}.",
            _AGAIN,
        )
    configured = is_configured(settings.regression) and "regression" in settings.gates
    if configured and (gate.advisory or (report is None and gate.result is not Result.INCOMPLETE)):
        raise UnavailableError("The regression job did not run the tests that the settings name.", _AGAIN)
    ran = {check.name: check for check in checks}
    names = map(command_name, settings.ship.commands)
    return TestResults(
        gate=GateResult(gate.result, gate.reason, advisory=not configured),
        report=report,
        checks=tuple(ran.get(name, Check(name, Level.NOT_RUN, _AGAIN)) for name in names),
    )
