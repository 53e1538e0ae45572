"""Reads a metric from what Verify prints."""

import math
import re

from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.sandbox.commands import Completed, Ending
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact
from autoresearch.workspace.scripts import failure, transcript

HOW = "The number is the only one on the last line of Verify's standard output."
# A digit within a name, as in `p95` or `top-5`, is no number. A unit may follow one.
_NUMBER = re.compile(
    r"(?<![\w.])(?<![A-Za-z]-)[-+]?"
    r"(?:\d{1,3}(?:,\d{3})++(?!\d)(?:\.\d++)?|\d++(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?"
)
_NOT_FINITE = re.compile(r"\b(?:nan|inf|infinity)\b", re.IGNORECASE)


def _last_line(output: str) -> str:
    return re.split(r"[\r\n]", output.strip())[-1]


def number_in(output: str) -> float | None:
    """Of two numbers it takes neither: a wrong guess would steer the whole run."""
    line = _last_line(output).replace("\N{MINUS SIGN}", "-")
    found = _NUMBER.findall(line)
    if len(found) != 1 or _NOT_FINITE.search(line):
        return None
    number = float(found[0].replace(",", ""))
    return number if math.isfinite(number) else None


def reading(done: Completed) -> float | Assessment:
    """The metric, or why there is none."""
    if not done.ok:
        status = AttemptStatus.TIMEOUT if done.ending is Ending.TIMED_OUT else AttemptStatus.CRASH
        return Assessment(status, why=failure("Verify", done), output=transcript(done))
    if (number := number_in(done.stdout)) is not None:
        return number
    line = clip(one_line(_last_line(redact(done.stdout))), 120)
    why = f"Verify's last line does not hold exactly one number: {line}" if line else "Verify printed nothing"
    return Assessment(AttemptStatus.NO_NUMBER, why=f"{why.rstrip('.')}.", output=transcript(done))
