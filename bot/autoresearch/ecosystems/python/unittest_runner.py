"""unittest and Django, whose entry points run inside reporters/unittest_junit.py."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.interface import REPORTERS, TestRunner
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.python.calls import RunnerCall, option_pairs
from autoresearch.ecosystems.results import REPORT, CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import unique

_REPORTER = f'"${REPORTERS}/unittest_junit.py"'
UNITTEST = f"python {_REPORTER} {REPORT}"
_VALUED = {
    "unittest": r"-[sptk]|--(?:start-directory|pattern|top-level-directory|durations)",
    "django": r"-[ptkv]|--(?:settings|pythonpath|pattern|top-level-directory|testrunner|(?:exclude-)?tag"
    r"|verbosity|parallel|shuffle|durations|configuration)",
}
_KEPT = re.compile(
    r"-[spt]|--(?:start-directory|pattern|top-level-directory|settings|pythonpath|configuration|testrunner)"
)


def _pairs(test: RunnerCall) -> list[tuple[str, str]]:
    pairs = option_pairs(test.arguments, _VALUED[test.runner])
    return [(option, value) for option, value in pairs if "$" not in value]


def _labels(test: RunnerCall) -> list[str]:
    return [value for option, value in _pairs(test) if not option and value != "discover"]


def unittest_paths(test: RunnerCall, project: Project) -> list[str]:
    """The files and folders to which it is confined, from where it runs. A label may name a module."""
    given = [value for option, value in _pairs(test) if option in ("-s", "--start-directory")]
    labels = _labels(test)[:1] if "discover" in test.arguments else _labels(test)
    here = project.top.at(test.call.folder)

    def path_of(label: str) -> str:
        stem, roots = label.replace(".", "/"), (".", posixpath.dirname(test.entry[0]), "src")
        places = (posixpath.join(root, end) for root in roots for end in (label, stem, f"{stem}.py"))
        return next(
            (p for p in map(posixpath.normpath, places) if here.at(p).paths or p in here.paths), label
        )

    return [path_of(label) for label in (*given, *labels)]


def unittest_arguments(tests: Sequence[RunnerCall], *, labels: bool) -> Iterator[str]:
    """The entry point of the first call, with those of its arguments that bear on the results."""
    first = tests[0]
    yield from first.entry
    for option, value in _pairs(first):
        is_left_out_by_all = option == "--exclude-tag" and all((option, value) in _pairs(t) for t in tests)
        if not option:
            yield from [value] * labels
        elif (_KEPT.fullmatch(option) and "xmlrunner" not in value) or is_left_out_by_all:
            yield from (option, value)
    if first.entry[-1] == "test":
        yield "--noinput"


def _only(words: list[str], selection: list[str]) -> list[str]:
    """The reporter does the selecting, so the entry point need not take labels."""
    return [*words[:1], *(quote(f"--only={each}") for each in unique(selection)), *words[1:]]


def _select(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    if not all(case.file for case in cases):
        return None
    return _only(words, ["::".join([case.file, *case.names]) for case in cases])


def _select_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    return _only(words, [str(file)])


UNITTEST_RUNNER = TestRunner("unittest", r"python[\d.]*", _select, _select_file, subcommand=_REPORTER)
