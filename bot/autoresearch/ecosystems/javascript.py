"""JavaScript and TypeScript, with Jest, Vitest or node's own runner."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from pydantic import Field, ValidationError
from tree_sitter import Node

from autoresearch.ecosystems.command_line import (
    RunnerCommand,
    escape_pattern,
    files_of,
    flags,
    invocation,
    names_folder,
    quote,
    unique,
    unless_reporting,
    without,
)
from autoresearch.ecosystems.interface import (
    TEST_FOLDER,
    TRIPWIRE,
    Ecosystem,
    SuiteCommands,
    TestRunner,
    insert,
)
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.results import MAX_GROUP_NAME, REPORT, CaseResult
from autoresearch.ecosystems.scripts import ASSIGNMENT
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import Value

REPORTING = {
    "jest": f"--ci --json --outputFile={REPORT}",
    "vitest": f"--run --reporter=json --outputFile={REPORT}",
}
REDIRECTING = ("--reporter", "--outputFile", "--test-reporter", "--test-reporter-destination")
# These would wait for ever, be given twice, or rewrite the snapshots that they should check.
UNWANTED = re.compile(r"--(?:watch|watchAll|ui|run|ci|json|update|updateSnapshot)(?:=.*)?|-u|watch|run")
JS_VALUED = (
    r"-[cwr]|--(?!(?:ci|json|run|globals|coverage|verbose|silent|runInBand|forceExit|passWithNoTests"
    r"|detectOpenHandles|no-[\w-]+)$)[\w.-]+"
)
JEST_LISTS = r"--(?:\w+Patterns|\w*[pP]rojects|roots|reporters|testMatch|setupFiles\w*|coverageReporters)"
RUNS_MEMBERS = re.compile(r"--workspaces?\b| -ws\b|\bpnpm -r\b|\b(?:workspaces|lerna|turbo|nx|recursive)\b")
NODE_VALUED = r"-[rC]|--(?:require|import|[\w-]*loader|conditions|env-file|test-(?!only|force-exit)[\w-]+)"


class _Manifest(Value):
    scripts: dict[str, object] = Field({})
    dependencies: dict[str, object] = Field({})
    development: dict[str, object] = Field({}, alias="devDependencies")
    optional: dict[str, object] = Field({}, alias="optionalDependencies")
    workspaces: object = None


def script_of(package_json: str) -> str:
    """Its `test` script, unless that is npm's placeholder."""
    try:
        script = str(_Manifest.model_validate_json(package_json).scripts.get("test", ""))
    except ValidationError:
        return ""
    return "" if "no test specified" in script else script


def _detect(project: Project) -> SuiteCommands | None:
    paths, read = project.paths, project.read
    sources = (path for path in sorted(paths) if path.endswith(JAVASCRIPT.suffixes))
    tests = [path for path in sources if TEST_FOLDER.search(path) or re.search(JAVASCRIPT.test_modules, path)]
    try:
        manifest = _Manifest.model_validate_json(read("package.json") if "package.json" in paths else "{}")
    except ValidationError:
        return None
    script = script_of(read("package.json") if "package.json" in paths else "") or _implied_script(
        manifest, tests, read
    )
    if not script or not tests:
        return None
    manager, setup = _installer(paths)
    if not (manifest.dependencies or manifest.development or manifest.optional or manifest.workspaces):
        setup = ""
    call = invocation(script, JAVASCRIPT.runners)
    if call and "pretest" not in manifest.scripts and (test := _direct(call, ".yarnrc.yml" in paths)):
        return SuiteCommands(call.runner.name, setup, test)
    # The script's other steps may build what the tests need, so it has to run whole.
    last = invocation(script.rpartition("&&")[2], JAVASCRIPT.runners)
    if last and last.runner.name in REPORTING:
        separator = " --" if manager == "npm" else ""
        return SuiteCommands(
            last.runner.name, setup, f"{manager} test{separator} {REPORTING[last.runner.name]}"
        )
    return SuiteCommands(manager, setup, f"{manager} test")


def _reaches(project: Project, folder: str) -> bool:
    """A package with a test script of its own is a suite of its own, unless the root's script calls it."""
    root = script_of(project.read("package.json"))
    return (
        not script_of(project.read(f"{folder}/package.json"))
        or names_folder(root, folder)
        or bool(RUNS_MEMBERS.search(root))
    )


def _implied_script(manifest: _Manifest, tests: list[str], read: Callable[[str], str]) -> str:
    for runner in ("vitest", "jest"):
        if runner in manifest.development or runner in manifest.dependencies:
            return runner
    return "node --test" if any("node:test" in read(path) for path in tests) else ""


def _installer(paths: set[str]) -> tuple[str, str]:
    if "pnpm-lock.yaml" in paths:
        return "pnpm", "pnpm install --frozen-lockfile"
    if "yarn.lock" in paths:
        return "yarn", f"yarn install {'--immutable' if '.yarnrc.yml' in paths else '--frozen-lockfile'}"
    if paths & {"package-lock.json", "npm-shrinkwrap.json"}:
        return "npm", "npm ci --no-audit --no-fund"
    return "npm", "npm install --no-package-lock --no-audit --no-fund"


def _direct(call: RunnerCommand, plug_and_play: bool) -> str:
    """The script as a command of its own, which can later be narrowed to some tests."""
    environment = [word for word in call.head if ASSIGNMENT.match(word)]
    words = [word for word in without(call.arguments, REDIRECTING) if not UNWANTED.fullmatch(word)]
    program = [word for word in call.head if word not in (*environment, "cross-env", "npx")]
    if program == ["node"]:
        return " ".join([*environment, "node", "--test-reporter=tap", *words])
    if call.runner.name not in REPORTING or (len(program) > 1 and program[0] != "node"):
        return ""
    if program == [call.runner.name]:
        program = [f"yarn {call.runner.name}" if plug_and_play else f"node_modules/.bin/{call.runner.name}"]
    return " ".join([*environment, *program, *words, REPORTING[call.runner.name]])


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


def _tripwire(data: bytes, node: Node, marker: str) -> bytes:
    # Within `eval` it is hidden from type checkers and bundlers, and serves both kinds of module.
    files = '(typeof require === "function" ? require("fs") : process.getBuiltinModule("fs"))'
    script = json.dumps(f'{files}.writeFileSync({marker}, ""); throw new Error("{TRIPWIRE}")')
    is_expression = node.parent and node.parent.type == "arrow_function"
    return insert(data, node.start_byte, f"eval({script})" + (' ? eval("") : ' if is_expression else "; "))


JAVASCRIPT: Ecosystem = Ecosystem(
    "JavaScript, TypeScript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    test_modules=r"(?:^|/)(?:test|test-[^/]*|[^/]*[._-]test|[^/]*\.spec|(?:test|__tests__)/[^/]+)\.[cm]?[jt]sx?$",
    test_support=r"\.snap$",
    detect=_detect,
    reaches=_reaches,
    manifests=("package.json",),
    runners=(
        TestRunner("jest", r"jest(?:\.js)?", _select_jest, _jest_file),
        TestRunner("vitest", r"vitest(?:\.js)?", _select_vitest, _vitest_file),
        TestRunner("node", "node", _select_node, _node_file, flag="--test"),
    ),
    tripwire=_tripwire,
)
