"""Reads the review.json of a workflow's regression job. The pull request's own code could have written it."""

from pydantic import TypeAdapter

from autoresearch.domain.results import Check, GateResult, Level, Result, TestResults
from autoresearch.domain.stability import RULES_VERSION, StabilityReport
from autoresearch.errors import UnavailableError
from autoresearch.regression.run import has_tests
from autoresearch.repo.target import ReviewTarget
from autoresearch.state.verdicts import VerdictFile
from autoresearch.text.redaction import redact_data
from autoresearch.workspace.scripts import command_name

_AGAIN = "Run the regression job again."
_OLD_PIN = (
    "The regression job runs an older release of Autoresearch, which judges tests by older rules. "
    "Pin `actions/regression` in your workflow to the App's release."
)


def read_verdict_file(data: bytes, target: ReviewTarget) -> TestResults:
    change, settings = target.change, target.settings
    try:
        file = VerdictFile.model_validate_json(data)
        section = redact_data(file.gates["regression"])
        gate = TypeAdapter(GateResult).validate_python(section)
        report = StabilityReport.model_validate(section) if section.get("verdict") else None
        checks = TypeAdapter(tuple[Check, ...]).validate_python(redact_data(file.checklist))
    except (KeyError, ValueError) as error:
        raise UnavailableError("The regression job's verdict file cannot be read.", _AGAIN) from error
    if (file.base, file.head) != (change.base, change.head):
        raise UnavailableError(
            f"The regression job tested {file.base[:7]}...{file.head[:7]}, "
            f"not {change.base[:7]}...{change.head[:7]}.",
            _AGAIN,
        )
    expected = "regression" in settings.gates and not target.settings_only and has_tests(target)
    # Without a report a job can only say what went wrong.
    if expected and report is None and gate.result in (Result.PASS, Result.SKIPPED):
        raise UnavailableError("The regression job did not run the tests that this repository has.", _AGAIN)
    ran = {check.name: check for check in checks}
    names = map(command_name, () if target.settings_only else settings.ship.commands)
    return TestResults(
        gate=gate,
        report=report,
        checks=tuple(ran.get(name, Check(name, Level.NOT_RUN, _AGAIN)) for name in names),
        notes=(_OLD_PIN,) if file.rules_version < RULES_VERSION else (),
    )
