"""One test command on one checkout, and the results of running it."""

import re
import shlex
import uuid
from collections.abc import Sequence
from copy import copy

from pydantic import Field

from autoresearch.domain.stability import ChangedTest, TestChange
from autoresearch.ecosystems.reading import read_results
from autoresearch.ecosystems.registry import only
from autoresearch.ecosystems.results import REPORT, CaseOutcome, CaseResult
from autoresearch.repo.tree import Tree
from autoresearch.sandbox.commands import Ending
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact
from autoresearch.values import Value
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.limits import check_disk, how_it_ended
from autoresearch.workspace.scripts import timeout_for

WHOLE = "(the test command)"
"""Stands for the command as a whole: it passes if it ran to its end, and its report explains its status."""
_SEVERAL_STEPS = re.compile(r"[;\n]")


class SuiteRun(Value):
    cases: dict[str, CaseResult]
    errors: tuple[CaseResult, ...] = ()
    broken: str = ""
    """Why its results may not be all there are."""
    remedy: str = ""
    """The setting to raise, if a limit stopped it."""
    output: str = ""
    itemised: bool = True
    """False if the exit status is all that is known."""
    seconds: float = 0
    timed_out: bool = Field(False, exclude=True)
    only_report_failed: bool = Field(False, exclude=True)
    """Whether the command succeeded, and what is `broken` is its report."""
    lacking: tuple[str, ...] = ()
    """Declared packages that could not be installed."""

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

    @property
    def green(self) -> bool:
        return bool(self.passing) and not (self.failing or self.errors)

    def why_not(self, test: CaseResult) -> CaseResult:
        """For a test that has no result: whatever took it away, as its failure."""
        error = next((e for e in self.errors if e.file == test.file), next(iter(self.errors), None))
        cause = error.message if error else self.cases[WHOLE].message or "The run ended without running it."
        at, file = (error.at, test.file or error.file) if error else (None, test.file)
        return test.but(outcome=CaseOutcome.FAIL, message=cause, at=at, file=file, ran=False)


def changed_test(case: CaseResult, shift: TestChange, **more: object) -> ChangedTest:
    path, line = case.at or (case.file, 0)
    return ChangedTest(
        id=redact(case.id), shift=shift, message=clip(redact(case.message), 2000), path=path, line=line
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
        self,
        checkout: Checkout,
        template: str,
        usual: SuiteRun | None = None,
        seconds: float | None = None,
        first: Sequence[str] = (),
    ) -> None:
        """`usual` is how the command ran on the base. `seconds` shortens the settings' time limit.

        `first` are steps to take before each run, such as a build.
        """
        self._first = first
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
        """Everything, or as little more than `cases` as the runner allows. It starts from a clean state."""
        run, unreached = self._run_once((cases and self.narrowed(cases)) or self.template)
        wanted, results = {case.family or case.id for case in cases}, dict(run.cases)
        while unreached := [c for c in unreached if c.id not in results and (c.id in wanted or not wanted)]:
            more, still = self._run_once(script) if (script := self.narrowed(unreached)) else (None, [])
            if more is None or more.broken or more.errors or (still and more.cases.keys() <= results.keys()):
                results |= {case.id: case for case in unreached}
                break
            results, unreached = more.cases | results, [case for case in still if case in unreached]
        return run.but(cases=results)

    def _run_once(self, script: str) -> tuple[SuiteRun, list[CaseResult]]:
        """With the tests that a crash kept from starting."""
        checkout, settings = self.checkout, self.checkout.workspace.settings
        checkout.workspace.count_run()
        checkout.reset()
        if failure := checkout.set_up():
            check_disk(checkout, (), failure.last_words)
            how, remedy = how_it_ended(failure, settings)
            run = SuiteRun(cases={}, broken=f"`setup` {how}.", remedy=remedy, output=failure.last_words)
            return _with_whole(run, run.broken), []
        report = checkout.room / f"report-{uuid.uuid4().hex}.xml"
        if self._first and not (built := checkout.run_within("\n".join(self._first), None)).ok:
            run = SuiteRun(cases={}, broken=f"The build {built.how}.", output=built.last_words)
            return _with_whole(run, run.broken), []
        done = checkout.run_within(script.replace(REPORT, shlex.quote(str(report))), self._patience)
        how, remedy = how_it_ended(done, settings, self._patience)
        if done.ending is Ending.TIMED_OUT:
            # The first run had all the time that the settings allow. Seeing the hang again need not.
            self._patience = timeout_for(self._usual.seconds)
        results = read_results(self.template, done, report, checkout.tree)
        silent = self._usual.itemised and results.format == "status"
        problem = "The test command reported no results." if silent else results.problem
        if problem and not done.ok and not results.cases and _SEVERAL_STEPS.search(self.template.strip()):
            problem += " The command runs under `bash -e`, so it ends at the first step that fails."
        run = SuiteRun(
            cases=results.cases,
            errors=results.errors,
            broken=problem if done.ending is Ending.EXITED else f"The test command {how}.",
            remedy=remedy,
            output=done.last_words.replace(f"{checkout.tree}/", ""),
            itemised=results.format != "status",
            seconds=done.seconds,
            timed_out=done.ending is Ending.TIMED_OUT,
            only_report_failed=bool(problem) and done.ok,
            lacking=results.lacking,
        )
        failures = [*run.errors, *(run.cases[test] for test in run.failing)]
        if failures or run.broken or not done.ok:
            check_disk(checkout, failures, "" if failures else run.output)
        fault = run.broken or ("" if done.ok or failures else f"The test command {how}.")
        return _with_whole(run, fault or self._new_fault_around_tests(run)), list(results.unreached)

    def _new_fault_around_tests(self, run: SuiteRun) -> str:
        """A file or package can fail while its tests pass, as when a teardown or a leak check does."""
        known = {error.id for error in self._usual.errors}
        new = [error for error in run.errors if error.id not in known]
        steady = [run.cases[test] for test in run.passing if self._usual.passed(test)] if new else []
        for error in new:
            if any(
                (error.file and case.file == error.file) or case.id.startswith(f"{error.id}::")
                for case in steady
            ):
                return f"{error.id} fails outside its tests.\n{error.message}"
        return ""


def run_tests(
    checkout: Checkout,
    tree: Tree,
    template: str,
    cases: Sequence[CaseResult] = (),
    seconds: float | None = None,
) -> SuiteRun:
    checkout.reset(tree)
    return Suite(checkout, template, seconds=seconds).run(cases)
