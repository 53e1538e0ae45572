"""Changing a test command so that it runs only some tests."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

from autoresearch.ecosystems.results import MAX_GROUP_NAME, CaseResult
from autoresearch.ecosystems.shell import invocation, options, quote, unquote, without
from autoresearch.ecosystems.tested_tree import TestedTree

# Linux allows 128 kB for one argument, which is how a shell is given its script.
MAX_BYTES = 100_000
# pytest compiles -k recursively.
MAX_KEYWORDS = 200

# An unknown long option is taken to have a value. At worst a path is kept, and more tests run.
PYTEST_VALUED = (
    r"-[qvxsl]*[kmpcoWnr]|--(?!(?:quiet|verbose|exitfirst|showlocals|strict|strict-\w+|no-[\w-]+|disable-[\w-]+"
    r"|doctest-modules|continue-on-collection-errors|cache-clear|full-trace|runxfail|cov-branch)$)[\w-]+"
)
JS_VALUED = (
    r"-[cwr]|--(?!(?:ci|json|run|globals|coverage|verbose|silent|runInBand|forceExit|passWithNoTests"
    r"|detectOpenHandles|no-[\w-]+)$)[\w.-]+"
)
JEST_LISTS = r"--(?:\w+Patterns|\w*[pP]rojects|roots|reporters|testMatch|setupFiles\w*|coverageReporters)"
GO_VALUED = (
    r"--?(?!(?:json|v|x|a|race|msan|asan|short|cover|failfast|fullpath|trimpath|benchmem|work)$)[\w.]+"
)
CARGO_VALUED = (
    r"-[pjFZ]|--(?:package|exclude|features|jobs|target|target-dir|manifest-path|profile|config|color"
    r"|message-format|test|bin|example|bench|test-threads|skip|format)"
)

Selector = Callable[[list[str], Sequence[CaseResult], TestedTree], list[str] | None]


def only(template: str, cases: Sequence[CaseResult], tree: Path) -> str | None:
    """The template, narrowed to these tests or a few more. None if that cannot be done."""
    call = invocation(template)
    if not call or not cases:
        return None
    arguments = SELECTORS[call.runner](call.arguments, cases, TestedTree(tree))
    if arguments is None:
        return None
    command = " ".join([*call.head, *arguments])
    return command if len(command.encode()) <= MAX_BYTES and "\0" not in command else None


def _pytest(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = _files(cases, checkout)
    if not files or "--pyargs" in words:
        return None
    groups = [group for group in options(words, PYTEST_VALUED) if group != ["--"]]
    # Otherwise the new paths could move the rootdir, and with it every id.
    kept = ["--rootdir=.", *chain(*groups), "--continue-on-collection-errors"]
    present = [case for case in cases if case.file in files]
    if len(files) == 1:
        return [*kept, *(quote(f"./{node}") for node in _unique(map(_node_id, present)))]
    # Given node ids, pytest runs nothing at all if one of their files cannot be imported.
    keywords = _unique(case.names[-1] if case.names else "" for case in present)
    if len(keywords) <= MAX_KEYWORDS and all(re.fullmatch(r"[\w.]+", keyword) for keyword in keywords):
        given = [unquote(" ".join(group)[2:]).lstrip("=") for group in groups if group[0].startswith("-k")]
        clauses = filter(None, [*given[-1:], " or ".join(keywords)])
        if not any("$" in clause for clause in given):
            kept += ["-k", quote(" and ".join(f"({clause})" for clause in clauses))]
    return [*kept, *(quote(f"./{file}") for file in files)]


def _node_id(case: CaseResult) -> str:
    """A number for a repeat, or an escape that the report added, is no part of what pytest knows."""
    return "::".join([case.file, *case.names]) if "#" in case.id else case.id


def _jest(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = _files(cases, checkout)
    if not files:
        return None
    paths = files if "--runTestsByPath" in words else [f"/{_escape(file)}$" for file in files]
    return [*map(quote, paths), *_by_title(words, cases, JEST_LISTS)]


def _vitest(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = _files(cases, checkout)
    return ["run", *(quote(f"./{file}") for file in files), *_by_title(words, cases, "")] if files else None


def _by_title(words: list[str], cases: Sequence[CaseResult], lists: str) -> list[str]:
    kept = chain(*options(without(words, ("-t", "--testNamePattern")), JS_VALUED, lists=lists))
    titles = _unique("(?: | > )".join(map(_escape, case.names)) or ".*" for case in cases)
    return [*kept, quote(f"--testNamePattern=^ ?(?:{'|'.join(titles)})$")]


def _node(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    """Every file stays in the run, since node does not say which file a passing test is in."""
    if not all(case.names for case in cases):
        return None
    # A subtest runs only if the tests around it do.
    names = _unique(name for case in cases for name in case.names)
    patterns = (_escape(name) + ("" if len(name) == MAX_GROUP_NAME else "$") for name in names)
    # In TAP, a control character looks the same as a backslash and a letter.
    pattern = re.sub(r"\\\\([bfnrtv])?", lambda it: r"[\s\S]{1,2}" if it[1] else it[0], "|".join(patterns))
    return [quote(f"--test-name-pattern=^(?:{pattern})"), *without(words, ("--test-name-pattern",))]


def _go(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    packages = _unique(case.id.partition("::")[0] for case in cases)
    if not all(re.fullmatch(r"\w[\w.~+/-]*", package) for package in packages):
        return None
    if {"-args", "command-line-arguments"} & {*words, *packages} or not all(case.names for case in cases):
        return None
    functions = "|".join(_unique(_escape(case.names[0]) for case in cases))
    kept = chain(*options(without(words, ("-run", "--run")), GO_VALUED))
    # A rerun answered from go's cache would prove nothing.
    return [*packages, *kept, "-count=1", quote(f"-run=^({functions})$")]


def _cargo(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    names = _unique("::".join(case.names) for case in cases)
    # A doctest cannot be chosen without its line number.
    if not all(re.fullmatch(r"\w[\w:#]*", name) for name in names):
        return None
    kept = [word for word in chain(*options(words, CARGO_VALUED)) if word != "--exact"]
    return [*kept, *([] if "--" in kept else ["--"]), "--exact", *map(quote, names)]


def _files(cases: Sequence[CaseResult], checkout: TestedTree) -> list[str]:
    """Those that this tree has, or none if any test's file is unknown."""
    files = _unique(case.file for case in cases)
    return list(filter(checkout.has, files)) if all(files) else []


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _escape(text: str) -> str:
    """Python's `re.escape` adds backslashes that other languages can refuse."""
    return re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", text)


SELECTORS: dict[str, Selector] = {
    "pytest": _pytest,
    "jest": _jest,
    "vitest": _vitest,
    "node": _node,
    "go": _go,
    "cargo": _cargo,
}
