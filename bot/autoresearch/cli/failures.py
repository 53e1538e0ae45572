"""Turns a failure into a sentence, a remedy and an exit status."""

import os
import sys
import tempfile
import traceback
from contextlib import suppress

from autoresearch.domain.results import exit_status_of
from autoresearch.errors import ExplainedError
from autoresearch.folders import cache_folder
from autoresearch.reports.troubleshooting import help_lines
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import loggable


def _write_log(error: Exception) -> str:
    """In the cache, which is pruned, unless that cannot be written."""
    folder = cache_folder(os.environ) / "logs"
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(
        "w",
        encoding="utf-8",
        errors="replace",
        prefix="autoresearch-",
        suffix=".log",
        delete=False,
        dir=folder if os.access(folder, os.W_OK) else None,
    ) as log:
        log.write(mask_secrets("".join(traceback.format_exception(error))))
    return log.name


def explain(error: Exception) -> int:
    """A bug is INCOMPLETE, never FAIL: Python's own status for a crash, 1, would blame the change."""
    if isinstance(error, ExplainedError):
        problem, remedy = error.problem, error.remedy
    elif isinstance(error, OSError):
        problem, remedy = f"{error}.", "Fix that, and run the command again."
    else:
        problem = f"Autoresearch hit a bug ({type(error).__name__}: {error})."
        remedy = f"Please report it, with the log in {_write_log(error)}."
    lines = [f"error: {problem}", remedy, *help_lines(f"{problem} {remedy}")]
    print(loggable("\n".join(lines)), file=sys.stderr)
    return exit_status_of(error)
