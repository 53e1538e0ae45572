"""Finding a run's results, and the reader for them."""

import re
from pathlib import Path

from autoresearch.ecosystems.cargo import read_cargo
from autoresearch.ecosystems.files import Unreadable, report_texts
from autoresearch.ecosystems.go import read_go
from autoresearch.ecosystems.jest import read_jest
from autoresearch.ecosystems.junit import read_junit
from autoresearch.ecosystems.results import REPORT, Results, Tally
from autoresearch.ecosystems.tap import read_tap
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed, Ending

BY_COMMAND = {
    "go": re.compile(r"\bgo test\b[^|>]* --?json\b[^|>]*(?:2>&1)?$"),
    "cargo": re.compile(r"\bcargo (?:\+\S+ )?test\b[^|>]*(?:2>&1)?$"),
    "tap": re.compile(r"--(?:test-)?reporter[= ]tap\b|--tap\b"),
}
BY_CONTENT = {
    "go": re.compile(r'^\{(?:"(?:Time|ImportPath)":"[^"\n]*+",)?"Action":"', re.M),
    "cargo": re.compile(r"^running \d+ tests?$", re.M),
    "tap": re.compile(r"^(?:TAP version \d+$|1\.\.\d+(?:$| #)|(?:not )?ok \d+(?:$| ))", re.M),
}
# This form prints a dot for each test, and no names.
QUIET_CARGO = re.compile(r"\bcargo\b.* (?:-q|--quiet|--format[= ]terse)\b")
# Its default format depends on node's version, but it is never silent.
NODE = re.compile(r"\bnode\b.* --test(?!\S)")


def read_results(template: str, done: Completed, report: Path, tree: Path) -> Results:
    """The results of running `template`: from `report` if it names one, otherwise from its output."""
    tally, checkout = Tally(), TestedTree(tree)
    if REPORT in template:
        format = _read_report(template, report, checkout, tally)
    else:
        format = _read_output(template, done, checkout, tally)
    if done.ending is not Ending.EXITED and format != "status":
        tally.problems.append(f"The tests did not finish: the command {done.how}.")
    return tally.results(format)


def _read_report(template: str, report: Path, checkout: TestedTree, tally: Tally) -> str:
    format = "jest" if re.search(r"--(?:reporter[= ])?json\b", template) else "junit"
    try:
        for text in report_texts(report):
            if not (text := text.strip()):
                tally.problems.append("The report is empty.")
            elif text.startswith("{"):
                format = "jest"
                read_jest(text, checkout, tally)
            else:
                format = "junit"
                read_junit(text, template, checkout, tally)
    except Unreadable as reason:
        tally.problems.append(f"The report {reason}.")
    return format


def _read_output(template: str, done: Completed, checkout: TestedTree, tally: Tally) -> str:
    stdout, stderr = (checkout.strip(text).replace("\r\n", "\n") for text in (done.stdout, done.stderr))
    formats = [name for name, sign in BY_COMMAND.items() if sign.search(template)]
    formats += [name for name, sign in BY_CONTENT.items() if sign.search(stdout)]
    if NODE.search(template) and not stdout.strip():
        formats.append("tap")
    match formats:
        case ["go", *_]:
            read_go(stdout, stderr, checkout, tally)
        case ["cargo", *_] if not QUIET_CARGO.search(template):
            read_cargo(stdout, stderr, checkout, tally)
        case ["tap", *_]:
            read_tap(stdout, checkout, tally)
        case _:
            return "status"
    return formats[0]
