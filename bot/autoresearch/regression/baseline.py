"""The base's results: from the cache where that is safe, else by running it."""

import platform
import re
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from autoresearch.domain.stability import RULES_VERSION
from autoresearch.errors import UnavailableError
from autoresearch.folders import write_cache_file
from autoresearch.progress import say
from autoresearch.text.masking import mask_secrets
from autoresearch.text.plaintext import clipped
from autoresearch.text.redaction import redact
from autoresearch.values import digest
from autoresearch.workspace.suite import Suite, SuiteRun
from autoresearch.workspace.workspace import Workspace

# Installed packages change without our knowing, so an entry is not believed for ever.
_BELIEVED_FOR_SECONDS = 7 * 24 * 3600
_SHELL_ONLY = re.compile(r"_|PWD|OLDPWD|SHLVL|TERM|TMUX|SSH_|WINDOW|COLUMNS|LINES|XDG_SESSION|PYTEST_CURRENT")
_FAILS_FAST = re.compile(r"stopping after \d+ failure|(?<!\S)(?:--bail|--?failfast|--fail-fast)\b")


class BaseCache:
    """Remembers the base's results by commit, command and environment."""

    def __init__(self, folder: Path | None, commit: str, template: str, workspace: Workspace) -> None:
        """With no folder, nothing is remembered."""
        env = {name: value for name, value in workspace.env.items() if not _SHELL_ONLY.match(name)}
        machine = [platform.system(), platform.machine(), type(workspace.executor).__name__, env]
        key = digest(RULES_VERSION, commit, template, workspace.settings.setup, machine)
        self._file = folder and folder / f"{key}.json"

    def recall(self) -> SuiteRun | None:
        with suppress(OSError, ValueError):
            if self._file and time.time() - self._file.stat().st_mtime < _BELIEVED_FOR_SECONDS:
                return SuiteRun.model_validate_json(self._file.read_bytes())
        return None

    def keep(self, run: SuiteRun) -> None:
        """Output and messages are left out: they could hold a secret, and failures are rerun anyway."""
        if self._file is None or run.broken:
            return
        cases = {name: case.but(message="") for name, case in run.cases.items()}
        bare = run.but(cases=cases, errors=tuple(error.but(message="") for error in run.errors), output="")
        ids = "\n".join(cases)
        if mask_secrets(ids) != ids:
            return  # a test's parameter is a secret, and its id is of no use masked
        write_cache_file(self._file, bare.model_dump_json().encode())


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


class Baseline:
    def __init__(self, suite: Suite, cache: BaseCache) -> None:
        self.suite = suite
        self._cache = cache
        remembered = cache.recall()
        self.from_cache = remembered is not None
        self.run = remembered or self._run_base()

    def _run_base(self) -> SuiteRun:
        say("Running the tests on the base")
        for _ in range(2):
            run = self.suite.run()
            if run.failing and run.itemised and _FAILS_FAST.search(f"{self.suite.template}\n{run.output}"):
                raise UnavailableError(
                    "The base's tests stop at their first failure, so those after it cannot be compared.",
                    "Take the option that does this, such as -x, out of the test command.",
                )
            if not run.broken and run.passing:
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
        self.run, self.from_cache = self._run_base(), False
