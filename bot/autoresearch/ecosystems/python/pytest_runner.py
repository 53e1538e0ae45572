"""pytest: which of a project's own arguments to keep, and how to narrow a command to some tests."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import PurePosixPath

from autoresearch.ecosystems.command_line import files_of, flags, options, quote, unless_reporting
from autoresearch.ecosystems.interface import TestRunner
from autoresearch.ecosystems.python.calls import RunnerCall, option_pairs
from autoresearch.ecosystems.python.manifest import PythonManifest
from autoresearch.ecosystems.results import REPORT, CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.shell_syntax import unquote
from autoresearch.values import unique

# `--maxfail=0` undoes a `-x` in the project's own options, which would leave tests unreached.
PYTEST = f"python -m pytest -q --continue-on-collection-errors --maxfail=0 --junitxml={REPORT}"

# pytest compiles -k recursively.
MAX_KEYWORDS = 200

# An unknown long option is taken to have a value. At worst a path is kept, and more tests run.
PYTEST_VALUED = (
    r"-[qvxsl]*[kmpcoWnr]|--(?!(?:quiet|verbose|exitfirst|showlocals|strict|strict-\w+|no-[\w-]+|disable-[\w-]+"
    r"|doctest-modules|continue-on-collection-errors|cache-clear|full-trace|runxfail|cov-branch)$)[\w-]+"
)
_KNOWN_VALUED = (
    r"-[kmpcoWnr]|--(?:ds|dc|ignore(?:-glob)?|deselect|import-mode|doctest-glob|asyncio-mode|override-ini|tb"
    r"|rootdir|confcutdir|basetemp|cov|cov-config|cov-report|junit-?xml|timeout|durations|maxfail)"
)
_KEPT = re.compile(
    r"-[cpo]|--(?:ds|dc|doctest-[\w-]+|import-mode|asyncio-mode|override-ini|no-?migrations|benchmark-(?:skip"
    r"|disable)|disable-socket|block-network|forked)"
)
_LEAVING_OUT = ("-m", "-k", "--ignore", "--ignore-glob", "--deselect")
_RISKY = re.compile(
    r"update|snapshot|regen|record|write|accept|bless|shard|split|group|live|remote|network|only"
)
_PLUGINS = {
    "pytest-cov": r"--cov\b",
    "pytest-django": r"--ds\b|DJANGO_SETTINGS_MODULE(?!=)|--reuse-db|--no-?migrations",
    "pytest-xdist": r"(?<!\S)-n ?(?:auto|logical|\d)|--numprocesses|--dist\b",
    "pytest-asyncio": r"asyncio[-_]mode",
    "pytest-timeout": r"(?<!\S)(?:--)?timeout\b",
}


def pytest_paths(test: RunnerCall) -> list[str]:
    return [value for option, value in option_pairs(test.arguments, _KNOWN_VALUED) if not option]


def pytest_options(tests: Sequence[RunnerCall], manifest: PythonManifest) -> Iterator[str]:
    """Those of the first call that bear on the results. Tests are left out only if every call does so."""
    project = manifest.project
    first, *others = (list(option_pairs(test.arguments, _KNOWN_VALUED)) for test in tests)
    conftests = "".join(project.read(path) for path in project.paths if path.endswith("conftest.py"))
    for option, value in (pair for pair in first if pair[0] and "$" not in pair[1]):
        if option in _LEAVING_OUT:
            is_negative = option.startswith("--") or value.startswith("not ")
            is_kept = is_negative and all((option, value) in other for other in others)
        else:
            is_own = option.startswith("--") and f'"{option}"' in conftests.replace("'", '"')
            is_switch = is_own and not value and not _RISKY.search(option)
            is_kept = bool(_KEPT.fullmatch(option)) or (is_switch and _takes_no_value(option, conftests))
        if is_kept and option.startswith("--"):
            yield f"{option}={value}" if value else option
        elif is_kept:
            yield from (option, value)


def _takes_no_value(option: str, conftests: str) -> bool:
    return "store_true" in conftests.partition(option)[2].partition("addoption")[0]


def pytest_plugins(command: str, manifest: PythonManifest) -> list[str]:
    """Those without which pytest would refuse or ignore the project's settings."""
    text = " ".join([command, *(manifest.pytest_settings or ()), *manifest.pytest_words("addopts")])
    return [name for name, sign in _PLUGINS.items() if re.search(sign, text, re.IGNORECASE)]


def _select(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = files_of(cases, checkout)
    if not files or "--pyargs" in words:
        return None
    groups = [group for group in options(words, PYTEST_VALUED) if group != ["--"]]
    # Otherwise the new paths could move the rootdir, and with it every id.
    kept = ["--rootdir=.", *chain(*groups), "--continue-on-collection-errors"]
    present = [case for case in cases if case.file in files]
    if len(files) == 1:
        return [*kept, *(quote(f"./{node}") for node in unique(map(_node_id, present)))]
    # Given node ids, pytest runs nothing at all if one of their files cannot be imported.
    keywords = unique(case.names[-1] if case.names else "" for case in present)
    if len(keywords) <= MAX_KEYWORDS and all(re.fullmatch(r"[\w.]+", keyword) for keyword in keywords):
        given = [unquote(" ".join(group)[2:]).lstrip("=") for group in groups if group[0].startswith("-k")]
        clauses = filter(None, [*given[-1:], " or ".join(keywords)])
        if not any("$" in clause for clause in given):
            kept += ["-k", quote(" and ".join(f"({clause})" for clause in clauses))]
    return [*kept, *(quote(f"./{file}") for file in files)]


def _node_id(case: CaseResult) -> str:
    """Without its parameters, which may differ from run to run."""
    return "::".join([case.file, *case.names])


def _select_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    own = [word for word in flags(words, PYTEST_VALUED, "-k") if word not in ("--", "--pyargs")]
    return ["--rootdir=.", *own, *unless_reporting(words, f"--junitxml={REPORT}"), quote(f"./{file}")]


PYTEST_RUNNER = TestRunner("pytest", r"py\.?test", _select, _select_file)
