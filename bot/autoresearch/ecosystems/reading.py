"""Finding a run's results, and the reader for them."""

import re
from contextlib import suppress
from pathlib import Path

from autoresearch.ecosystems.command_line import split_folder
from autoresearch.ecosystems.files import Unreadable, report_texts
from autoresearch.ecosystems.formats.jest import read_jest
from autoresearch.ecosystems.formats.junit import OtherXmlError, read_junit
from autoresearch.ecosystems.formats.tap import read_tap
from autoresearch.ecosystems.interface import OutputFormat
from autoresearch.ecosystems.registry import ECOSYSTEMS
from autoresearch.ecosystems.results import REPORT, Results, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed, Ending

_TAP = OutputFormat(
    "tap",
    command=r"--(?:test-)?reporter[= ]tap\b|--tap\b",
    content=r"^(?:TAP version \d+$|1\.\.\d+(?:$| #)|(?:not )?ok \d+(?:$| ))",
    read=read_tap,
)
_OUTPUTS = (*(output for language in ECOSYSTEMS for output in language.outputs), _TAP)
_REPORTS = [report for language in ECOSYSTEMS for report in language.reports]
# The default format of node's runner depends on its version, but it is never silent.
NODE = re.compile(r"\bnode\b.* --test(?!\S)")


def read_results(template: str, done: Completed, report: Path, tree: Path) -> Results:
    """The results of running `template`: from `report` if it names one, otherwise from its output."""
    tally, checkout = Tally(), TestedTree(tree, split_folder(template)[0])
    if own := next((each for each in _REPORTS if re.search(each.command, template)), None):
        format = own.name
        own.read(done, report, checkout, tally)
    elif REPORT in template:
        format = _read_report(template, report, checkout, tally, done.ok)
    else:
        format = _read_output(template, done, checkout, tally)
    if done.ending is not Ending.EXITED and format != "status":
        tally.problems.append(f"The tests did not finish: the command {done.how}.")
    return tally.results(format)


def _read_report(template: str, report: Path, checkout: TestedTree, tally: Tally, succeeded: bool) -> str:
    format, read_any = "jest" if re.search(r"--(?:reporter[= ])?json\b", template) else "junit", False
    try:
        for text in report_texts(report):
            with suppress(OtherXmlError):
                if not (text := text.strip()):
                    tally.problems.append("The report is empty.")
                elif text.startswith("{"):
                    format = "jest"
                    read_jest(text, checkout, tally)
                else:
                    format = "junit"
                    read_junit(text, template, checkout, tally, succeeded=succeeded)
                read_any = True
        if not read_any:
            raise Unreadable("is not JUnit XML")
    except Unreadable as reason:
        tally.problems.append(f"The report {reason}.")
    return format


def _read_output(template: str, done: Completed, checkout: TestedTree, tally: Tally) -> str:
    stdout, stderr = (checkout.strip(text).replace("\r\n", "\n") for text in (done.stdout, done.stderr))
    formats = [output for output in _OUTPUTS if re.search(output.command, template)]
    formats += [output for output in _OUTPUTS if re.search(output.content, stdout, re.M)]
    formats += [_TAP] if NODE.search(template) and not stdout.strip() else []
    if not formats or re.search(formats[0].unless, template):
        return "status"
    formats[0].read(stdout, stderr, checkout, tally)
    return formats[0].name
