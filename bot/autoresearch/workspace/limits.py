"""Recognises a run that the machine or our limits stopped, which says nothing about the code."""

import re
import shutil
import tempfile
from collections.abc import Iterable

from autoresearch.ecosystems.results import CaseResult
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.settings.regression import RegressionSettings
from autoresearch.workspace.checkout import Checkout, StoppedError

_DISK_FULL = re.compile(r"ENOSPC|no space left on device|disk quota exceeded|or disk is full", re.IGNORECASE)
_LEAST_FREE_BYTES = 1_000_000


def how_it_ended(
    done: Completed, settings: RegressionSettings, seconds: float | None = None
) -> tuple[str, str]:
    """Completes "The command ...", with the figure of any limit that it passed; and the remedy for that.

    `seconds` is the time that it was given, if that is not the settings' limit.
    """
    if done.ending is Ending.OUT_OF_MEMORY:
        return f"{done.how} of {settings.memory_mb:,} MB", "Raise `regression.memory_mb`."
    if done.ending is not Ending.TIMED_OUT:
        return done.how, ""
    if seconds and seconds < 60 * settings.timeout_minutes:
        return f"{done.how} of {seconds:.0f} seconds", ""
    return f"{done.how} of {settings.timeout_minutes:g} minutes", "Raise `regression.timeout_minutes`."


def check_disk(checkout: Checkout, failures: Iterable[CaseResult], output: str) -> None:
    """For a run that failed. `output` is what it printed, if that is all there is to go by."""
    # A test of how the project copes with a full disk spells out the same words.
    reported = _DISK_FULL.search(output) or any(
        _DISK_FULL.search(case.message) and not _DISK_FULL.search(checkout.files.text(case.file))
        for case in failures
    )
    folders = (checkout.room, tempfile.gettempdir())
    if reported or any(shutil.disk_usage(folder).free < _LEAST_FREE_BYTES for folder in folders):
        raise StoppedError(
            f"The disk filled up while the tests ran on {checkout.name}, so their failures prove nothing.",
            "Free some space, or point TMPDIR at a larger disk, and run it again.",
        )
