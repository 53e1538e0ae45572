"""The events of `go test -json`."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field

from pydantic import ConfigDict, ValidationError
from pydantic.alias_generators import to_pascal

from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import Value

ENDINGS = ("pass", "fail", "skip")
FRAMING = re.compile(r"^ *+(?:=== [A-Z]+ |--- [A-Z]+: ).*\n", re.M)
# Before Go 1.24, this is plain text among the events, and the compiler's words are on standard error.
NOT_BUILT = re.compile(r"FAIL\t(\S+) \[(?:build|setup) failed\]")
_TEST_FUNCTION = re.compile(r"(?!TestMain$)(?:Test|Example|Fuzz)(?![a-z])")
_ENDED_EARLY = "The test program ended before it had run every test."
WORKSPACE_MEMBER = (
    r'(?m)^[ \t]*+(?:use\b[ \t(]*+)?"?(\.[^\s")]*+|(?!use\b)\w[\w./-]*+)"?[ \t)]*+(?://.*)?\r?$'
)


class _Event(Value):
    model_config = ConfigDict(alias_generator=to_pascal)

    action: str
    package: str = ""
    test: str = ""
    output: str = ""
    import_path: str = ""
    failed_build: str = ""


@dataclass
class _GoRun:
    """One run of a test, or of a package."""

    output: list[str] = field(default_factory=list)
    ending: str = ""
    failed_build: str = ""


def read_go(stdout: str, stderr: str, checkout: TestedTree, tally: Tally) -> None:
    packages: dict[str, dict[str, list[_GoRun]]] = defaultdict(lambda: defaultdict(list))
    builds: dict[str, list[str]] = defaultdict(list)
    unbuilt = []
    for line in stdout.split("\n"):
        if line.startswith("{"):
            try:
                event = _Event.model_validate_json(line)
            except ValidationError:
                tally.problems.append("The output of go test is malformed or cut off.")
                continue
            if event.package:
                _apply(event, packages[event.package][event.test])
            else:
                builds[event.import_path].append(event.output)
        elif match := NOT_BUILT.match(line):
            unbuilt.append(match[1])
    compiler = checkout.error("", stderr)
    tally.errors += [compiler.but(id=package) for package in unbuilt]
    errors = {name: checkout.error("", "".join(output)) for name, output in builds.items()}
    for package, tests in sorted(packages.items()):
        whole = tests.pop("", [_GoRun()])[-1]
        cases = _cases(package, tests, checkout)
        tally.cases += cases
        if not whole.ending:
            tally.problems.append(f"The tests of {package} started and never finished.")
        elif whole.failed_build or any(map(NOT_BUILT.match, whole.output)):
            tally.errors.append(errors.get(whole.failed_build, compiler).but(id=package))
        else:
            _record_upset(package, whole, cases, checkout, tally)
    if not packages and not unbuilt:
        tally.problems.append("go test reported no packages.")


def _apply(event: _Event, runs: list[_GoRun]) -> None:
    if not runs or event.action in ("run", "start"):
        runs.append(_GoRun())
    run = runs[-1]
    if event.output:
        run.output.append(event.output)
    # A test that exits with status 0 is credited with its package's "ok", as though it had passed.
    if event.action in ENDINGS and not (
        event.test and run.output and run.output[-1].startswith(f"ok  \t{event.package}")
    ):
        run.ending, run.failed_build = event.action, event.failed_build


def _record_upset(
    package: str, whole: _GoRun, cases: list[CaseResult], checkout: TestedTree, tally: Tally
) -> None:
    """What went wrong with a package, beyond the failures of its tests."""
    output = "".join(whole.output)
    failed = any(case.outcome is CaseOutcome.FAIL for case in cases)
    ended_early = whole.ending != "skip" and not re.search(r"(?:PASS|FAIL)\n", output)
    if not failed and (ended_early or whole.ending == "fail"):
        tally.errors.append(checkout.error(package, f"{_ENDED_EARLY}\n{output}" if ended_early else output))
    elif ended_early:
        started = {case.names[0] for case in cases}
        # Subtests are named only as they start, so those after a panic cannot be asked for.
        tally.cases += [
            checkout.error(f"{case.family}/(later subtests)", _ENDED_EARLY, file=case.file).but(
                names=case.names, family=case.family
            )
            for case in cases[-1:]
            if case.family and case.outcome is CaseOutcome.FAIL
        ]
        tally.unreached += [
            checkout.error(f"{package}::{name}", _ENDED_EARLY, file=file).but(names=(name,))
            for name, file in _functions(package, checkout).items()
            if name not in started and _TEST_FUNCTION.match(name)
        ]


def _functions(package: str, checkout: TestedTree) -> dict[str, str]:
    """Each function in the package's test files, with its file."""
    folder = _folder(package, checkout)
    sources = [posixpath.join(folder, name) for name in checkout.entries(folder) if name.endswith("_test.go")]
    return {
        name: path for path in sorted(sources) for name in sorted(checkout.find(r"(?m)^func (\w+)\(", path))
    }


def _cases(package: str, tests: dict[str, list[_GoRun]], checkout: TestedTree) -> list[CaseResult]:
    folder, files = _folder(package, checkout), _functions(package, checkout)
    cases = []
    for test, runs in tests.items():
        function, slash, _ = test.partition("/")
        for run in runs:
            if function.startswith("Benchmark") and not run.ending:
                continue  # One that succeeds has no ending.
            case = CaseResult(
                id=f"{package}::{test}",
                outcome=CaseOutcome(run.ending or "fail"),
                file=files.get(function, ""),
                names=(function,),
                family=f"{package}::{function}" if slash else "",
            )
            if case.outcome is CaseOutcome.FAIL:
                unended = "" if run.ending else "The test started and never ended.\n"
                case = checkout.failed(case, unended + FRAMING.sub("", "".join(run.output)), folder=folder)
            cases.append(case)
    return cases


def _folder(package: str, checkout: TestedTree) -> str:
    """A package outside the tree's modules keeps its import path, which names no folder."""
    roots = map(checkout.from_root, {".", *checkout.find(WORKSPACE_MEMBER, checkout.from_root("go.work"))})
    modules = [
        (module, root)
        for root in roots
        for module in checkout.find(r'(?m)^module[ \t]+"?([^\s"]+)', posixpath.normpath(f"{root}/go.mod"))
        if f"{package}/".startswith(f"{module}/")
    ]
    module, root = max(modules, default=("", "."))
    folder = posixpath.normpath(f"{root}/{package.removeprefix(module)}")
    return "" if folder == "." else folder
