"""One test command on one checkout, and the results of running it."""

import shlex
import uuid
from collections.abc import Sequence
from copy import copy

from autoresearch.domain.stability import ChangedTest, TestChange
from autoresearch.ecosystems.reading import read_results
from autoresearch.ecosystems.registry import only
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Ending
from autoresearch.text.plaintext import clipped
from autoresearch.text.redaction import redact
from autoresearch.values import Value
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.scripts import patience

WHOLE = "(the test command)"
"""Stands for the command as a whole: it passes if it ran to its end, and its report explains its status."""


class SuiteRun(Value):
    cases: dict[str, CaseResult]
    errors: tuple[CaseResult, ...] = ()
    broken: str = ""
    """Why its results may not be all there are."""
    output: str = ""
    itemised: bool = True
    """False if the exit status is all that is known."""
    seconds: float = 0

    def outcome(self, test: str) -> CaseOutcome | None:
        return self.cases[test].outcome if test in self.cases else None

    def passed(self, test: str) -> bool:
        return self.outcome(test) is CaseOutcome.PASS

    @property
    def passing(self) -> list[str]:
        """The command as a whole counts as a test only where there are no others."""
        return [test for test in self.cases if self.passed(test) and (test != WHOLE or not self.itemised)]

    @property
    def failing(self) -> list[str]:
        return [test for test in self.cases if self.outcome(test) is CaseOutcome.FAIL]

    def why_not(self, test: CaseResult) -> CaseResult:
        """The test's failure or, if it has no result, whatever took it away."""
        if test.id in self.cases:
            return self.cases[test.id]
        error = next((e for e in self.errors if e.file == test.file), next(iter(self.errors), None))
        cause = error.message if error else self.cases[WHOLE].message or "The run ended without running it."
        return test.but(outcome=CaseOutcome.FAIL, message=cause, at=error.at if error else None)


def changed_test(case: CaseResult, shift: TestChange, **more: object) -> ChangedTest:
    path, line = case.at or (case.file, 0)
    return ChangedTest(
        id=redact(case.id), shift=shift, message=clipped(redact(case.message), 2000), path=path, line=line
    ).but(**more)


def _with_whole(run: SuiteRun, fault: str) -> SuiteRun:
    whole = CaseResult(
        id=WHOLE,
        outcome=CaseOutcome.FAIL if fault else CaseOutcome.PASS,
        message=fault and f"{fault}\n{run.output}",
    )
    return run.but(cases={**run.cases, WHOLE: whole})


class Suite:
    def __init__(
        self, checkout: Checkout, template: str, usual: SuiteRun | None = None, seconds: float | None = None
    ) -> None:
        """`usual` is how the command ran on the base. `seconds` shortens the settings' time limit."""
        self.checkout = checkout
        self.template = template
        self._usual = usual or SuiteRun(cases={}, itemised=False)
        self._patience = seconds

    def on(self, checkout: Checkout) -> "Suite":
        """The same command on another checkout, with what has been learnt about hangs."""
        other = copy(self)
        other.checkout = checkout
        return other

    def narrowed(self, cases: Sequence[CaseResult]) -> str | None:
        """The command for only these tests, if there is one."""
        if any(case.id == WHOLE for case in cases):
            return None
        return only(self.template, cases, self.checkout.tree)

    def run(self, cases: Sequence[CaseResult] = ()) -> SuiteRun:
        """Everything, or as little more than `cases` as the runner allows."""
        self.checkout.workspace.count_run()
        if failure := self.checkout.set_up():
            broken = f"`setup` {failure.how}."
            return _with_whole(SuiteRun(cases={}, broken=broken, output=failure.last_words), broken)
        report = self.checkout.room / f"report-{uuid.uuid4().hex}.xml"
        script = (cases and self.narrowed(cases)) or self.template
        done = self.checkout.run_within(script.replace("{report}", shlex.quote(str(report))), self._patience)
        if done.ending is Ending.TIMED_OUT:
            # The first run had all the time that the settings allow. Seeing the hang again need not.
            self._patience = patience(self._usual.seconds)
        results = read_results(self.template, done, report, self.checkout.tree)
        silent = self._usual.itemised and results.format == "status"
        problem = "The test command reported no results." if silent else results.problem
        run = SuiteRun(
            cases=results.cases,
            errors=results.errors,
            broken=problem if done.ending is Ending.EXITED else f"The test command {done.how}.",
            output=done.last_words.replace(f"{self.checkout.tree}/", ""),
            itemised=results.format != "status",
            seconds=done.seconds,
        )
        explained = done.ok or run.errors or run.failing
        return _with_whole(run, run.broken or ("" if explained else f"The test command {done.how}."))


def run_tests(
    checkout: Checkout,
    tree: Tree,
    template: str,
    cases: Sequence[CaseResult] = (),
    seconds: float | None = None,
) -> SuiteRun:
    checkout.hold(tree)
    return Suite(checkout, template, seconds=seconds).run(cases)
