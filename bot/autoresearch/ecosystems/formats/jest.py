"""Jest's JSON report, which Vitest also writes."""

import re

from pydantic import Field, ValidationError
from pydantic_core import from_json

from autoresearch.ecosystems.results import MAX_GROUP_NAME, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import Value

SKIPPED = ("pending", "skipped", "todo", "disabled")
# JavaScript escapes only the surrogates that have no partner, and those are not valid text.
LONE_SURROGATE = re.compile(r"\\ud[89a-f][0-9a-f]{2}")


class _Test(Value):
    title: str | None = None
    status: str | None = None
    groups: list[str] = Field([], alias="ancestorTitles")
    failures: list[str] | None = Field(None, alias="failureMessages")


class _File(Value):
    name: str = ""
    status: str = ""
    message: str = ""
    tests: list[_Test] = Field([], alias="assertionResults")


class _Report(Value):
    files: list[_File] = Field(alias="testResults")
    interrupted: bool = Field(False, alias="wasInterrupted")


def read_jest(text: str, checkout: TestedTree, tally: Tally) -> None:
    text = LONE_SURROGATE.sub(r"\\ufffd", text)
    try:
        report = _Report.model_validate_json(text)
    except ValidationError:
        tally.problems.append("The report is malformed or cut off.")
        try:
            report = _Report.model_validate(from_json(text, allow_partial=True))
        except ValueError:
            return
    if report.interrupted:
        tally.problems.append("The report says that the run was interrupted.")
    # Files are listed as they finish. One that was cut off may have lost its name.
    for file in sorted(report.files, key=lambda file: file.name):
        if file.name:
            _read_file(file, checkout, tally)


def _read_file(file: _File, checkout: TestedTree, tally: Tally) -> None:
    path = checkout.strip(file.name)[:MAX_GROUP_NAME]
    known = path if checkout.has(path) else ""
    for test in file.tests:
        if test.title is None or test.status is None:
            tally.problems.append("The report has a test with no name or no result.")
            continue
        # Old versions of Vitest begin with a nameless group.
        names = tuple(map(checkout.strip, (*filter(None, test.groups), test.title)))
        outcome = CaseOutcome.SKIP if test.status in SKIPPED else CaseOutcome.PASS
        case = CaseResult(id="::".join([path, *names]), outcome=outcome, file=known, names=names)
        if test.status not in ("passed", *SKIPPED):
            case = checkout.failed(case, "\n".join(test.failures or ()))
        tally.cases.append(case)
    failed_by_itself = "Test suite failed to run" in file.message
    if file.status == "failed" and (failed_by_itself or all(test.status != "failed" for test in file.tests)):
        tally.errors.append(checkout.error(path, file.message, file=known))
