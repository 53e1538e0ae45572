"""Recognises the commands that run Python's tests, behind whatever launches them."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.scripts import ASSIGNMENT, ScriptCall

_PYTHON = re.compile(r"python[\d.]*|py|\$\{?PYTHON\w*\}?")
# For each launcher, its options that take the next word.
_LAUNCHERS = {
    ("uv", "run"): r"-[pw]|--(?:(?:only-|no-)?group|(?:no-)?extra|with[\w-]*|python|package|project|directory"
    r"|resolution|env-file|prerelease)",
    ("poetry", "run"): "",
    ("pdm", "run"): "",
    ("pipenv", "run"): "",
    ("coverage", "run"): r"--(?:source|rcfile|include|omit|data-file|context|concurrency)",
    ("uvx",): r"-p|--(?:with|python|from)",
    ("xvfb-run",): r"-s|--server-args",
    ("env",): r"-u",
    ("time",): "",
}
_TEST_SCRIPT = re.compile(r"(?:run[-_]?tests?|tests?|test_\w+|quicktest|load_tests)\.py")
_USES_UNITTEST = re.compile(r"\bunittest\b|\bdjango\b")
_USES_PYTEST = re.compile(r"\bimport pytest\b|\bpytest\.main\b")


@dataclass(frozen=True)
class RunnerCall:
    runner: str
    """pytest, unittest or django."""
    entry: tuple[str, ...]
    """What Python is to run: a script, or `-m` and a module."""
    arguments: tuple[str, ...]
    call: ScriptCall


def option_pairs(words: Sequence[str], valued: str) -> Iterator[tuple[str, str]]:
    """Each option and its value. A positional argument is the value of no option."""
    rest = enumerate(words)
    for at, word in rest:
        if not word.startswith("-"):
            yield "", word
        elif re.fullmatch(valued, word):
            yield (
                word,
                "" if words[at + 1 : at + 2] and words[at + 1].startswith("-") else next(rest, (0, ""))[1],
            )
        elif word.startswith("--"):
            yield word.partition("=")[0], word.partition("=")[2]
        else:
            yield word[:2], word[2:].strip()


def _after_options(words: Sequence[str], valued: str) -> Sequence[str]:
    at = 0
    while at < len(words) and (words[at].startswith("-") or ASSIGNMENT.match(words[at])):
        at += 2 if re.fullmatch(valued, words[at]) else 1
    return words[at:]


def strip_launchers(words: Sequence[str]) -> Sequence[str]:
    """From the module, script or program that does the work."""
    for _ in _LAUNCHERS:
        if not words:
            break
        # As in `${PREFIX}pytest`, where the variable may name a folder.
        words = [re.sub(r"^\$\{\w++\}(?=\w)", "", words[0]), *words[1:]]
        name = posixpath.basename(words[0])
        launcher = next((key for key in _LAUNCHERS if (name, *words[1:2])[: len(key)] == key), None)
        if _PYTHON.fullmatch(name):
            words = _after_options(words[1:], r"-[WX]")
        elif launcher:
            words = _after_options(words[len(launcher) :], _LAUNCHERS[launcher])
        else:
            break
    return words


def program_of(call: ScriptCall) -> str:
    return "".join(map(posixpath.basename, strip_launchers(call.words)[:1]))


def runner_call(call: ScriptCall, root: Project) -> RunnerCall | None:
    words, program = tuple(strip_launchers(call.words)), program_of(call)
    if program in ("pytest", "py.test"):
        lists_only = {"--version", "--collect-only", "--co", "--help"}.intersection(words)
        return None if lists_only else RunnerCall("pytest", ("-m", "pytest"), words[1:], call)
    if program == "unittest":
        return RunnerCall("unittest", ("-m", "unittest"), words[1:], call)
    if program in ("django", "django-admin", "django-admin.py") and words[1:2] == ("test",):
        return RunnerCall("django", ("-m", "django", "test"), words[2:], call)
    if not (program.endswith(".py") and (script := root.at(call.folder).read(words[0]))):
        return None
    path = posixpath.normpath(words[0])
    path = f"./{path}" if path.startswith("-") else path
    if words[1:2] == ("test",) and "django" in script and program != "setup.py":
        return RunnerCall("django", (path, "test"), words[2:], call)
    if _TEST_SCRIPT.fullmatch(program) and _USES_UNITTEST.search(script) and not _USES_PYTEST.search(script):
        return RunnerCall("django" if "django" in script else "unittest", (path,), words[1:], call)
    return None
