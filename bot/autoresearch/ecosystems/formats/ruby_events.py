"""The lines of JSON that reporters/ruby writes for RSpec, minitest and test-unit."""

import re
from collections import Counter
from pathlib import Path

from pydantic import ValidationError

from autoresearch.ecosystems.files import MAX_BYTES, Unreadable, read_plain
from autoresearch.ecosystems.results import MAX_DEPTH, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed
from autoresearch.values import Value

_ADDRESS = re.compile(r":0x[0-9a-f]{8,16}")


class _RubyEvent(Value):
    event: str
    names: tuple[str, ...] = ()
    file: str = ""
    place: str = ""
    message: str = ""
    trace: str = ""

    @property
    def order(self) -> tuple[str, list[int]]:
        """Tests run in a random order, and namesakes must be numbered alike in every run."""
        return self.file, [int(number) for number in re.findall(r"\d{1,9}", self.place)]


def _case(event: _RubyEvent, checkout: TestedTree) -> CaseResult:
    file = checkout.locate(checkout.strip(event.file).removeprefix("./"))
    names = tuple(_ADDRESS.sub("", checkout.strip(name)) for name in event.names[-MAX_DEPTH:])
    case = CaseResult(
        id="::".join(filter(None, (file, *names))), outcome=CaseOutcome(event.event), file=file, names=names
    )
    if case.outcome is not CaseOutcome.FAIL:
        return case
    return checkout.failed(
        case.but(ran=not event.message.startswith("LoadError")), event.message, event.trace
    )


def read_ruby_events(done: Completed, report: Path, checkout: TestedTree, tally: Tally) -> None:
    events = []
    try:
        for line in filter(None, read_plain(report, MAX_BYTES).split("\n")):
            events.append(_RubyEvent.model_validate_json(line))
    except Unreadable as reason:
        tally.problems.append(f"The report {reason}.")
    except ValidationError:
        tally.problems.append("The report is malformed or cut off.")
    results = (event for event in events if event.event in ("pass", "fail", "skip"))
    tally.cases += [_case(event, checkout) for event in sorted(results, key=lambda event: event.order)]
    for event in events:
        if event.event == "bundle":
            tally.lacking += event.names
        elif event.event == "needed":
            tally.problems.append(f"The tests need {', '.join(event.names)}, which could not be installed.")
        elif event.event == "error":
            error = checkout.error("(loading the tests)", event.message, f"{event.message}\n{event.trace}")
            tally.cut_short_by(error)
    counts = Counter(event.event for event in events)
    if tally.errors:
        return
    if counts["start"] > counts["finish"]:
        tally.problems.append("The runner stopped before its last test.")
    elif not done.ok and not tally.cases:
        tally.cut_short_by(checkout.error("(loading the tests)", done.last_words))
    elif not done.ok and CaseOutcome.FAIL in {case.outcome for case in tally.cases}:
        # Failing tests alone leave the status at 0, so something else went wrong too.
        tally.problems.append(f"The test command {done.how}, so some tests may not have run.")
