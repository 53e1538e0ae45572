"""The TAP that tape prints, in which a comment names a test, and each point is one of its assertions."""

import re

from autoresearch.ecosystems.formats.tap import POINT, read_tap
from autoresearch.ecosystems.results import MAX_GROUP_NAME, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree

_HEADING = re.compile(r"^# (.*+)$", re.MULTILINE)
_PLAN = re.compile(r"^1\.\.\d++$", re.MULTILINE)
_FAILURE = re.compile(r"^not ok \d++(?!.* # (?:TODO|SKIP))", re.MULTILINE)


def read_tape(stdout: str, stderr: str, checkout: TestedTree, tally: Tally) -> None:
    whole = Tally()
    read_tap(stdout, stderr, checkout, whole)
    tally.problems += whole.problems
    first, *pieces = _HEADING.split(_PLAN.split(stdout)[0])
    tests = list(zip(["(unnamed)", *pieces[::2]], [first, *pieces[1::2]], strict=True))
    for number, (title, said) in enumerate(tests, 1):
        name = title.removeprefix("SKIP ")[:MAX_GROUP_NAME]
        case = CaseResult(id=name, outcome=CaseOutcome.PASS, names=(name,))
        points = [line for line in said.split("\n") if POINT.match(line)]
        if failure := _FAILURE.search(said):
            tally.cases.append(checkout.failed(case, said[failure.start() :]))
        elif 1 < number == len(tests) and not _PLAN.search(stdout):
            tally.cases.append(checkout.failed(case, f"The test started and never ended.\n{stderr}"))
        elif any(" # SKIP" not in line for line in points):
            tally.cases.append(case)
        elif points or title.startswith("SKIP "):
            tally.cases.append(case.but(outcome=CaseOutcome.SKIP))
