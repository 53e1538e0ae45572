"""Turns a failure into a sentence, a remedy and an exit status."""

import sys
import tempfile
import traceback

from autoresearch.domain.results import EXIT_INCOMPLETE, EXIT_USAGE
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import loggable


def _write_log(error: Exception) -> str:
    with tempfile.NamedTemporaryFile(
        "w", encoding="utf-8", errors="replace", prefix="autoresearch-", suffix=".log", delete=False
    ) as log:
        log.write(mask_secrets("".join(traceback.format_exception(error))))
    return log.name


def explain(error: Exception) -> int:
    """A bug is INCOMPLETE, never FAIL: Python's own status for a crash, 1, would blame the change."""
    if isinstance(error, ExplainedError):
        problem, remedy = error.problem, error.remedy
    elif isinstance(error, OSError):
        problem, remedy = f"{error}.", "Mend what it names, and try again."
    else:
        problem = f"Autoresearch hit a bug ({type(error).__name__}: {error})."
        remedy = f"Please report it, with the log in {_write_log(error)}."
    print(loggable(f"error: {problem}\n{remedy}"), file=sys.stderr)
    return EXIT_USAGE if isinstance(error, UsageError) else EXIT_INCOMPLETE
