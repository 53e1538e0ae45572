"""Tells from the settings' commands, without running them, which test files they reach."""

import re
import shlex
from dataclasses import dataclass

from autoresearch.ecosystems.command_line import invocation
from autoresearch.ecosystems.detection import detect, is_reached
from autoresearch.ecosystems.interface import Ecosystem, SuiteCommands
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import ECOSYSTEMS, TEST_MODULE, ecosystem_of
from autoresearch.ecosystems.scripts import ScriptCall, calls_in
from autoresearch.repo.paths import is_within
from autoresearch.sandbox.shell_syntax import unquote

_RUNS_TESTS = re.compile(r"test|spec|check|verify|\b[tn]ox\b|\bprove\b|\brake\b")
_LEAVES_OUT = re.compile(r"--(?:ignore|exclude|deselect|testPathIgnorePatterns)\b")


@dataclass(frozen=True)
class _TestCall:
    folder: str
    language: Ecosystem | None
    only: list[str]
    """The files and folders that it is given, if any."""
    left_out: list[str]


class CommandReach:
    """It errs towards saying that a file is reached: a runner's own settings are not read."""

    def __init__(self, root: Project, scripts: list[str]) -> None:
        self._root, self._detected = root, detect(root)
        calls = [call for script in scripts for call in calls_in(script, ScriptCall((), ".", {}), root.read)]
        known = [found for call in calls if (found := self._by_runner(call))]
        others = (
            call for call in calls if _RUNS_TESTS.search(" ".join(call.words)) and not self._by_runner(call)
        )
        # A call of make or of a script says nothing more than the runners that it was found to start.
        self._calls = known + [
            _TestCall(call.folder, language, [], [])
            for call in others
            if (language := self._language_of(call.words[0]))
            or not any(is_within(k.folder, call.folder) for k in known)
        ] or [_TestCall(calls[-1].folder if calls else ".", None, [], [])]

    def _language_of(self, program: str) -> Ecosystem | None:
        """Of a package manager or an interpreter."""
        users = {
            s.language
            for s in self._detected
            if program in f"{s.setup} {s.test}".split() and program != "make"
        }
        return next((each for each in ECOSYSTEMS if program in each.programs or each.name in users), None)

    def _by_runner(self, call: ScriptCall) -> _TestCall | None:
        for language in ECOSYSTEMS:
            if found := invocation(shlex.join(call.words), language.runners):
                here, only, left_out = self._root.at(call.folder), list[str](), list[str]()
                words = list(map(unquote, found.arguments))
                for before, word in zip(["", *words], words, strict=False):
                    option, _, value = word.rpartition("=")
                    path = here.from_root(value.removesuffix("/..."))
                    if _LEAVES_OUT.match(option or before):
                        left_out.append(path)
                    elif not word.startswith("-") and self._has_tests(path):
                        only.append(path)
                # A build folder, from which CTest is often started, belongs to the project around it.
                home = next((above.folder for above in here.upwards() if above.paths), call.folder)
                return _TestCall(home, language, only, left_out)
        return None

    def _has_tests(self, path: str) -> bool:
        return any(
            map(
                TEST_MODULE.search,
                [path] if path in self._root.paths else (f"{path}/{p}" for p in self._root.at(path).paths),
            )
        )

    def includes(self, path: str, project: str) -> bool:
        """`project` is the folder of the file's manifest."""
        return any(self._includes(call, path, project) for call in self._calls)

    def _includes(self, call: _TestCall, path: str, project: str) -> bool:
        if call.language not in (None, ecosystem_of(path)) or any(is_within(path, p) for p in call.left_out):
            return False
        if call.only:
            return any(is_within(path, given) for given in call.only)
        if not (call.language and is_within(project, call.folder)):
            return is_within(path, call.folder)
        suite = SuiteCommands("", "", "", folder=call.folder, language=call.language.name)
        return is_reached(self._root, project, call.language, [suite])
