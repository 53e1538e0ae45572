"""Narrows the command of a JavaScript runner to some tests, or to one file."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from autoresearch.ecosystems.command_line import (
    escape_pattern,
    files_of,
    flags,
    quote,
    unless_reporting,
    without,
)
from autoresearch.ecosystems.interface import REPORTERS, TestRunner
from autoresearch.ecosystems.results import MAX_GROUP_NAME, REPORT, CaseResult
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import unique

JS_VALUED = (
    r"-[cwr]|--(?!(?:ci|json|run|globals|coverage|verbose|silent|runInBand|forceExit|passWithNoTests"
    r"|detectOpenHandles|typecheck|logHeapUsage|colors?|expand|no-[\w-]+)$)[\w.-]+"
)
JEST_LISTS = r"--(?:\w+Patterns|\w*[pP]rojects|roots|reporters|testMatch|setupFiles\w*|coverageReporters)"
NODE_VALUED = r"-[rC]|--(?:require|import|[\w-]*loader|conditions|env-file|test-(?!only|force-exit)[\w-]+)"
MOCHA_REPORTER = f'--reporter "${REPORTERS}/mocha.cjs" -O output={REPORT}'
MOCHA_REPORTING = ("-R", "--reporter", "-O", "--reporter-option", "--reporter-options")
BUN_REPORTER = f"--reporter=junit --reporter-outfile={REPORT}"
_MOCHA_VALUED = (
    r"-[rRsutOjn]|--(?:require|reporter[\w-]*|slow|ui|timeouts?|jobs|node-option|config|package|opts|file"
    r"|extension|ignore|exclude|globals?|retries|compilers|import|[\w-]*loader)"
)
# Steps that run no tests themselves.
_BUILD_STEPS = (
    r"(?:(?:\w++=[^\s&]*+ )*+(?:npm|npx|pnpm|yarn|bun|node|bash|sh|make|rm|mkdir|cp|mv) "
    r"(?![^&]*(?:jest|vitest|mocha|(?<![^ -])test ))(?:[^&|;\n#'\"`(]|'[^']*+'|\"[^\"`(\\]*+\")*+&& *+)++"
)
_BUN_VALUED = r"-r|--(?:preload|timeout|conditions|env-file|reporter[\w-]*|tsconfig-override)"


def _select_jest(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = files_of(cases, checkout)
    if not files:
        return None
    paths = files if "--runTestsByPath" in words else [f"/{escape_pattern(file)}$" for file in files]
    return [*map(quote, paths), *_by_title(words, cases, JEST_LISTS)]


def _select_vitest(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = files_of(cases, checkout)
    return ["run", *(quote(f"./{file}") for file in files), *_by_title(words, cases, "")] if files else None


def _by_title(words: list[str], cases: Sequence[CaseResult], lists: str) -> list[str]:
    kept = flags(words, JS_VALUED, "-t", "--testNamePattern", lists=lists)
    titles = unique("(?: | > )".join(map(escape_pattern, case.names)) or ".*" for case in cases)
    return [*kept, quote(f"--testNamePattern=^ ?(?:{'|'.join(titles)})$")]


def _select_node(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    """Every file stays in the run, since node does not say which file a passing test is in."""
    if not all(case.names for case in cases):
        return None
    # A subtest runs only if the tests around it do.
    names = unique(name for case in cases for name in case.names)
    patterns = (escape_pattern(name) + ("" if len(name) == MAX_GROUP_NAME else "$") for name in names)
    # In TAP, a control character looks the same as a backslash and a letter.
    pattern = re.sub(r"\\\\([bfnrtv])?", lambda it: r"[\s\S]{1,2}" if it[1] else it[0], "|".join(patterns))
    return [quote(f"--test-name-pattern=^(?:{pattern})"), *without(words, ("--test-name-pattern",))]


def _jest_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    report = unless_reporting(words, "--json", f"--outputFile={REPORT}")
    return [quote(f"./{file}"), *flags(words, JS_VALUED, lists=JEST_LISTS), *report, "--runTestsByPath"]


def _vitest_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    report = unless_reporting(words, "--reporter=json", f"--outputFile={REPORT}")
    return ["run", quote(f"./{file}"), *flags(words, JS_VALUED), *report]


def _node_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    tap = () if "--test-reporter" in " ".join(words) else ("--test-reporter=tap",)
    return [*tap, *flags(words, NODE_VALUED), quote(f"./{file}")]


def _unfiltered(words: list[str]) -> list[str]:
    kept = without(words, ("-g", "--grep", "-f", "--fgrep"))
    return [word for word in kept if word not in ("-i", "--invert")]


def _select_mocha(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    """Every file stays in the run, since any of them may hold hooks and globals for the others."""
    # Other reporters do not give a test's whole title.
    if not (all(case.names for case in cases) and REPORTERS in " ".join(words)):
        return None
    titles = "|".join(unique(escape_pattern(" ".join(case.names)) for case in cases))
    # mocha reads only the first line of a pattern.
    pattern = re.sub(r"\s++", r"\\s+", titles)
    return [*_unfiltered(words), quote(rf"--grep=^\s*(?:{pattern})$")]


def _mocha_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    """mocha adds the files that its settings name. The reporter takes them out again."""
    kept = flags(_unfiltered(words), _MOCHA_VALUED, "--spec", *MOCHA_REPORTING)
    return [quote(f"./{file}"), *kept, MOCHA_REPORTER + quote(f",only={file}")]


def _select_bun(words: list[str], cases: Sequence[CaseResult], checkout: TestedTree) -> list[str] | None:
    files = files_of(cases, checkout)
    return [*(quote(f"./{file}") for file in files), *flags(words, _BUN_VALUED)] if files else None


def _bun_file(words: list[str], file: PurePosixPath, _: str) -> list[str]:
    return [quote(f"./{file}"), *flags(words, _BUN_VALUED), *unless_reporting(words, BUN_REPORTER)]


def run_alone(file: PurePosixPath, source: str) -> str:
    """By the library that the file imports. Wrappers such as borp only start node's own runner."""
    library = re.search(r"""(?:from |\()["'](node:test|ava|tape?)["']""", source)
    programs = {"node:test": "node --test --test-reporter=tap", "ava": "npx --no-install ava --tap"}
    return f"{programs.get(library[1], 'node')} {quote(f'./{file}')}" if library else ""


_RUNNERS = (
    TestRunner("jest", r"jest(?:\.js)?", _select_jest, _jest_file),
    TestRunner(
        "jest",
        r"(?:react|kcd)-scripts|craco|react-app-rewired|rescripts|tsdx|dts",
        _select_jest,
        _jest_file,
        subcommand="test",
    ),
    TestRunner(
        "vitest",
        r"vitest(?:\.m?js)?|cli-wrapper\.js",
        _select_vitest,
        _vitest_file,
        skip_types=rf'NODE_OPTIONS="$NODE_OPTIONS --require \"${REPORTERS}/skip_typecheck.cjs\""',
        type_assertions=r"expectTypeOf|assertType|@ts-expect-error",
    ),
    TestRunner("mocha", r"(?:_|ts-)?mocha(?:\.js)?", _select_mocha, _mocha_file),
    TestRunner("node", "node|tsx", _select_node, _node_file, flag="--test"),
    TestRunner("bun", "bun", _select_bun, _bun_file, subcommand="test"),
)
RUNNERS = tuple(replace(runner, build_steps=_BUILD_STEPS) for runner in _RUNNERS)
