"""Finds a compiler's own words in the output of a build that failed."""

import re
from itertools import islice

from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed

# The most telling first: a compiler, a linker, and then the build tool.
_CAUSES = (
    re.compile(r":\d{1,9}: (?:fatal )?error\b|^\[ERROR\] \S+:\[\d|^e: "),
    re.compile(r"undefined reference to|multiple definition of|^CMake Error|command not found$"),
    re.compile(r"^\[(?:ERROR|FATAL)\] Failed to execute goal|^\* What went wrong:"),
    re.compile(r"^\[(?:ERROR|FATAL)\] +\S|^No tests were found"),
)
_LINES_SHOWN = 6


def build_error(done: Completed, checkout: TestedTree) -> CaseResult:
    lines = checkout.strip(f"{done.stdout}\n{done.stderr}").split("\n")
    start = next((at for cause in _CAUSES for at, line in enumerate(lines) if cause.search(line)), None)
    words = done.last_words if start is None else "\n".join(islice(lines, start, start + _LINES_SHOWN))
    # Maven writes a place as `File.java:[line,column]`.
    return checkout.error("(the build)", words or f"The command {done.how}.", words.replace(":[", ":"))
