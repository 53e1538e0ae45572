"""Stops a command before it pays a model, where no edit to the code could make the tests load."""

import re

from autoresearch.ecosystems.missing_imports import files_mentioned, missing_imports
from autoresearch.ecosystems.registry import ecosystem_of
from autoresearch.errors import UnavailableError
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.ignored_files import ignored_and_missing
from autoresearch.workspace.plan import command_of
from autoresearch.workspace.suite import WHOLE, SuiteRun, run_tests
from autoresearch.workspace.workspace import Workspace

# Tests that cannot load say so at once. A run that lasts longer is running tests.
_SECONDS_TO_LOAD = 20
_MOST_MESSAGES = 20
_ASSERTION = re.compile(r"AssertionError|\bassertion\b.{0,200}\bfailed", re.IGNORECASE)
_IN_SETTINGS = "`regression.setup` in .github/autoresearch.yml"


def set_up_remedy(checkout: Checkout, message: str, request: str) -> str:
    """For a failure that comes of the set-up. Empty if the code may be at fault."""
    if ignored := ignored_and_missing(checkout, message):
        return ignored
    # Whoever names the module in their request wants the code to do without it.
    asked = set(re.findall(r"[\w@/-]+(?:\.\w+)*", request))
    missing = missing_imports(message, checkout.files.blobs)
    name = next((each.name for each in missing if each.is_external and each.name not in asked), "")
    remedy = f"Install it with {_IN_SETTINGS}. If the code should not need it, name it in a request to `fix`."
    return name and f"`{clip(name, 100)}` is not installed. {remedy}"


def why_nothing_loads(checkout: Checkout, run: SuiteRun, request: str = "") -> UnavailableError | None:
    """None if a test passes, or if any failure may be the code's, as a syntax error is."""
    if run.passing or run.timed_out or run.only_report_failed:
        return None
    # With no report, the output is all one message, and may only warn of a module that is optional.
    if not run.itemised and _ASSERTION.search(run.output):
        return None
    failures = [*run.errors, *(run.cases[test] for test in run.failing if test != WHOLE)]
    messages = list(dict.fromkeys(case.message for case in failures))[:_MOST_MESSAGES] or [run.output]
    remedies = [set_up_remedy(checkout, message, request) for message in messages]
    if not all(remedies):
        blames_code = any(map(ecosystem_of, files_mentioned(run.output, checkout.files.blobs)))
        if failures or blames_code or not run.broken:
            return None
    last_line = clip(one_line(redact(messages[0]).strip().rpartition("\n")[2]), 300).rstrip(".")
    return UnavailableError(
        " ".join(filter(None, ["None of the tests can run.", run.broken, last_line and f"{last_line}."])),
        redact(remedies[0]) or f"Correct {_IN_SETTINGS}, or `regression.test`. They run in a fresh clone.",
    )


def check_tests_load(workspace: Workspace, request: str = "") -> None:
    """Raises UnavailableError if no suite can load a test. `request` is what the user asked for."""
    first = None
    for suite in workspace.head_plan.suites:
        checkout = workspace.checkout_for(suite)
        run = run_tests(checkout, workspace.target.head, command_of(suite), seconds=_SECONDS_TO_LOAD)
        if not (error := why_nothing_loads(checkout, run, request)):
            return
        first = first or error
    if first:
        raise first
