"""The base's results: from the cache where that is safe, else by running it."""

import re
from collections.abc import Collection

from autoresearch.ecosystems.results import CaseOutcome
from autoresearch.errors import UnavailableError
from autoresearch.progress import say
from autoresearch.regression.base_cache import BaseCache
from autoresearch.text.plaintext import clipped
from autoresearch.text.redaction import redact
from autoresearch.workspace.suite import WHOLE, Suite, SuiteRun

_FAILS_FAST = re.compile(r"stopping after \d+ failure|(?<!\S)(?:--bail|--?failfast|--fail-fast)\b")


class NoBaselineError(UnavailableError):
    def __init__(self, run: SuiteRun) -> None:
        cause = run.broken or ("No test passed." if run.itemised else "The test command failed.")
        said = run.errors[0].message if run.errors else run.output
        last_line = clipped(redact(said.strip().rpartition("\n")[2]), 200)
        ending = last_line and f" Its output ends: {last_line.rstrip('.')}."
        super().__init__(
            f"Nothing could be compared, as the base's tests do not run. {cause}{ending}",
            "Mend the base branch, or set `regression.setup` and `regression.test`.",
        )


def any_test_passed(run: SuiteRun) -> bool:
    return any(run.passed(test) for test in run.cases if test != WHOLE or not run.itemised)


class Baseline:
    def __init__(self, suite: Suite, cache: BaseCache) -> None:
        self.suite = suite
        self._cache = cache
        remembered = cache.recall()
        self.from_cache = remembered is not None
        self.run = remembered or self._fresh()

    def _fresh(self) -> SuiteRun:
        say("Running the tests on the base")
        for _ in range(2):
            run = self.suite.run()
            failed = any(case.outcome is CaseOutcome.FAIL for case in run.cases.values())
            if failed and run.itemised and _FAILS_FAST.search(f"{self.suite.template}\n{run.output}"):
                raise UnavailableError(
                    "The base's tests stop at their first failure, so those after it cannot be compared.",
                    "Take the option that does this, such as -x, out of the test command.",
                )
            if not run.broken and any_test_passed(run):
                self._cache.keep(run)
                return run
        raise NoBaselineError(run)

    def confirm_failures(self, tests: Collection[str]) -> None:
        """A remembered failure may have been a flake, or the machine's fault, and would hide a regression."""
        if not (self.from_cache and tests):
            return
        cases = [self.run.cases[test] for test in tests if test in self.run.cases]
        if len(cases) == len(tests) and self.suite.narrowed(cases):
            again = self.suite.run(cases)
            if all(again.outcome(test) is self.run.outcome(test) for test in tests):
                return
        self.run, self.from_cache = self._fresh(), False
