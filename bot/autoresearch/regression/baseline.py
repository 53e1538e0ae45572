"""The base's results: from the cache where that is safe, else by running it."""

import platform
import re
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autoresearch.domain.stability import RULES_VERSION
from autoresearch.ecosystems.results import CaseResult
from autoresearch.errors import UnavailableError
from autoresearch.folders import write_cache_file
from autoresearch.progress import say
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.stored_baseline import StoredBaseline, key_of
from autoresearch.regression.trials import Trial
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clip
from autoresearch.text.redaction import redact
from autoresearch.values import digest
from autoresearch.workspace.suite import WHOLE, Suite, SuiteRun

# Installed packages change without our knowing, so an entry is not believed for ever.
BELIEVED_FOR_SECONDS = 7 * 24 * 3600
_SHELL_ONLY = re.compile(r"_|PWD|OLDPWD|SHLVL|TERM|TMUX|SSH_|WINDOW|COLUMNS|LINES|XDG_SESSION|PYTEST_CURRENT")
_FAILS_FAST = re.compile(
    r"stopping after \d+ failure|(?<!\S)(?:--bail|--?failfast|--fail-fast)\b"
    r"|\A.*\bcargo test\b(?!.*--no-fail-fast)"
)
_CAUSE = re.compile(r"(?:Error|Exception)\b[^:]{0,40}: |Cannot find |undefined: |not found")


def storable(run: SuiteRun) -> SuiteRun | None:
    """Output and messages are left out: they could hold a secret, and failures are rerun anyway."""
    ids = "\n".join(run.cases)
    # If a test's parameter is a secret, its id is of no use masked.
    if run.broken or run.lacking or not run.passing or mask_secrets(ids) != ids:
        return None
    cases = {name: case.but(message="") for name, case in run.cases.items()}
    return run.but(cases=cases, errors=tuple(error.but(message="") for error in run.errors), output="")


class BaseCache:
    """Remembers the base's results by commit, command and environment."""

    def __init__(self, folder: Path | None, suite: Suite, stored: StoredBaseline | None = None) -> None:
        """With no folder, nothing is remembered. `stored` is from another machine that is like this one."""
        self._stored = stored.runs.get(key_of(suite)) if stored else None
        checkout, workspace = suite.checkout, suite.checkout.workspace
        env = {name: value for name, value in workspace.env.items() if not _SHELL_ONLY.match(name)}
        machine = [platform.system(), platform.machine(), type(workspace.executor).__name__, env]
        key = digest(RULES_VERSION, checkout.commit, suite.template, checkout.plan.setup, machine)
        self._file = folder and folder / f"{key}.json"

    def recall(self) -> SuiteRun | None:
        if self._stored:
            say("Using the stored results of the base")
            return self._stored
        with suppress(OSError, ValueError):
            if self._file and time.time() - self._file.stat().st_mtime < BELIEVED_FOR_SECONDS:
                return SuiteRun.model_validate_json(self._file.read_bytes())
        return None

    def keep(self, run: SuiteRun) -> None:
        if self._file and (bare := storable(run)):
            write_cache_file(self._file, bare.model_dump_json().encode())


class NoBaselineError(UnavailableError):
    def __init__(self, run: SuiteRun, *, stops_early: bool = False) -> None:
        if stops_early:
            problem = "The base's tests stop at their first failure, so those after it cannot be compared."
            remedy = (
                "Remove the fail-fast option, such as -x, from the test command. For cargo, add "
                "`--no-fail-fast`."
            )
        elif run.remedy:
            problem, remedy = (
                f"Nothing could be compared, as the base did not finish. {run.broken}",
                run.remedy,
            )
        else:
            cause = run.broken or ("No test passed." if run.itemised else "The test command failed.")
            problem = f"Nothing could be compared, as the base's tests do not run. {cause}{last_words(run)}"
            remedy = (
                "Fix `regression.setup` or `regression.test` in .github/autoresearch.yml on the base branch. "
                "To try other commands first, run `autoresearch regression --setup COMMAND --test COMMAND`."
            )
        super().__init__(problem, remedy)


def last_words(run: SuiteRun) -> str:
    failures = [*run.errors, *(run.cases[test] for test in run.failing if test != WHOLE)]
    said = gist_of(failures[0]) if failures else clip(redact(run.output.strip().rpartition("\n")[2]), 200)
    return said and f" {'The runner says' if failures else 'Its output ends'}: {said.rstrip('.')}."


def why_unusable(run: SuiteRun) -> str:
    """Empty if the run shows that its command works."""
    if run.passing and not run.broken:
        return ""
    return (run.broken or ("No test passed." if run.itemised else "It failed.")) + last_words(run)


def gist_of(failure: CaseResult) -> str:
    """The line of its message that names the cause."""
    lines = [line.strip() for line in redact(failure.message).split("\n") if line.strip()]
    named = [line for line in lines if _CAUSE.search(line)]
    return clip(named[-1] if named else " ".join(lines[:2]), 200).rstrip(".")


def _stops_early(template: str, run: SuiteRun) -> bool:
    return bool(run.failing and run.itemised and _FAILS_FAST.search(f"{template}\n{run.output}"))


class Baseline:
    def __init__(self, suite: Suite, cache: BaseCache) -> None:
        self.suite = suite
        self._cache = cache
        self.problem: NoBaselineError | None = None
        """Why `run` cannot be compared with."""
        remembered = cache.recall()
        self._from_cache = remembered is not None
        self.run = remembered or self._run_base()

    @property
    def trial(self) -> Trial:
        return Trial(self.suite, self.run, self._unchanged)

    @cached_property
    def _unchanged(self) -> TestEdits:
        return TestEdits(self.suite.checkout.files, self.suite.checkout.files)

    def _run_base(self) -> SuiteRun:
        say("Running the tests on the base")
        run = self.suite.run()
        if (run.broken or not run.passing) and not run.remedy:
            run = self.suite.run()
        if _stops_early(self.suite.template, run):
            self.problem = NoBaselineError(run, stops_early=True)
        elif run.broken or not (run.passing or (run.itemised and set(run.failing) - {WHOLE})):
            self.problem = NoBaselineError(run)
        else:
            self._cache.keep(run)
        return run

    def confirmed(self, failing: Collection[str], *, errors: bool, unknown: bool) -> SuiteRun:
        """A remembered failure may have been a flake, or the machine's fault, and would hide a regression.

        `failing` are the tests that fail on the change, and `errors` says whether files fail to load there.
        `unknown` says whether a test fails there that the base should have too, and has no result for.
        """
        if unknown and self._from_cache:
            return self.afresh()
        doubted = [self.run.cases[test] for test in failing if not self.run.passed(test)]
        errors = errors and bool(self.run.errors)
        if not (self._from_cache and (doubted or errors)):
            return self.run
        if not errors and self.trial.can_run_alone(doubted):
            _, again = self.trial.run(doubted, alone=True)
            if all(case.id in again and again[case.id].outcome is case.outcome for case in doubted):
                return self.run
        return self.afresh()

    def afresh(self) -> SuiteRun:
        """The base's results from this machine as it is now."""
        if self._from_cache:
            self.run, self._from_cache = self._run_base(), False
        if self.problem:
            raise self.problem
        return self.run
