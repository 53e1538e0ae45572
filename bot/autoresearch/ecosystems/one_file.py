"""Changing a test command so that it runs one file, whose tests are not known yet, and reports on each."""

import re
from itertools import chain
from pathlib import PurePosixPath

from autoresearch.ecosystems.results import REPORT
from autoresearch.ecosystems.selection import CARGO_VALUED, GO_VALUED, JEST_LISTS, JS_VALUED, PYTEST_VALUED
from autoresearch.ecosystems.shell import invocation, options, quote, without

_SUFFIXES = {"pytest": r"\.py", "go": r"\.go", "cargo": r"\.rs"}
_SCRIPT = r"\.[cm]?[jt]sx?"
_NODE_VALUED = r"-[rC]|--(?:require|import|[\w-]*loader|conditions|env-file|test-(?!only|force-exit)[\w-]+)"
_CARGO_TARGETS = re.compile(r"--(?:lib|bins?|tests?|doc|examples?|bench(?:es)?|all-targets|quiet)(?:=.*)?|-q")


def _arguments(runner: str, words: list[str], file: PurePosixPath, source: str) -> list[str]:
    target, said = quote(f"./{file}"), " ".join(words)

    def kept(valued: str, *dropped: str, lists: str = "") -> list[str]:
        return list(chain(*options(without(words, dropped), valued, lists=lists)))

    def reporting(*more: str) -> tuple[str, ...]:
        return () if REPORT in said else more

    match runner:
        case "pytest":
            own = [word for word in kept(PYTEST_VALUED, "-k") if word not in ("--", "--pyargs")]
            return ["--rootdir=.", *own, *reporting(f"--junitxml={REPORT}"), target]
        case "jest":
            report = reporting("--json", f"--outputFile={REPORT}")
            return [target, *kept(JS_VALUED, lists=JEST_LISTS), *report, "--runTestsByPath"]
        case "vitest":
            return ["run", target, *kept(JS_VALUED), *reporting("--reporter=json", f"--outputFile={REPORT}")]
        case "node":
            tap = () if "--test-reporter" in said else ("--test-reporter=tap",)
            return [*tap, *kept(_NODE_VALUED), target]
        case "go":
            names = "|".join(re.findall(r"(?m)^func (Test\w*)\(", source))
            own = kept(GO_VALUED, "-run", "--run")
            return [quote(f"./{file.parent}"), *own, "-json", "-count=1", quote(f"-run=^({names})$")]
        case _:
            groups = (
                group for group in options(words, CARGO_VALUED) if not _CARGO_TARGETS.fullmatch(group[0])
            )
            return ["--test", quote(file.stem), *chain(*groups)]


def only_file(template: str, path: str, source: str) -> str | None:
    """None unless the command starts a known runner for that file's language."""
    call, file = invocation(template), PurePosixPath(path)
    if not call or not re.fullmatch(_SUFFIXES.get(call.runner, _SCRIPT), file.suffix):
        return None
    return " ".join([*call.head, *_arguments(call.runner, call.arguments, file, source)])
