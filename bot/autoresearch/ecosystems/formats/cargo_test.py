"""The text that `cargo test` prints."""

import fnmatch
import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from autoresearch.ecosystems.results import MAX_DEPTH, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree

HEADER = re.compile(
    r"  (?:Running (?:unittests )?(\S{1,200}) \([^()\n]{0,300}?([\w-]{1,64})-[0-9a-f]{16}\)|Doc-tests \S+)$",
    re.M,
)
START = re.compile(r"running (\d{1,9}) tests?$")
TEST = re.compile(r"test (.+?) (?:\.\.\.(?: (.*))?|has been running for over \d+ seconds)$")
MODE = re.compile(r" - (?:should panic|compile fail|compile)$")
DOCTEST = re.compile(r"(\S+) - (.*)\(line \d+\)$")
OUTPUT = re.compile(r"^---- (.+) stdout ----$", re.M)
COMPILER_ERROR = re.compile(r"^error(?:\[\w+\])?: ", re.M)
RESULTS = {"ok": CaseOutcome.PASS, "FAILED": CaseOutcome.FAIL, "ignored": CaseOutcome.SKIP}


@dataclass
class _Binary:
    root: str
    crate: str
    planned: int
    tests: dict[str, CaseOutcome | None] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    """The lines from "failures:" on."""
    finished: bool = False


def read_cargo(stdout: str, stderr: str, checkout: TestedTree, tally: Tally) -> None:
    packages = _packages(checkout)
    custom = {name for folder in packages for name in _custom_targets(checkout, folder)}
    binaries = list(_binaries(stdout, [h for h in HEADER.findall(stderr) if h[1] not in custom]))
    for binary in binaries:
        if not binary.finished or len(binary.tests) != binary.planned:
            tally.problems.append(f"The tests of {binary.root or 'a binary'} started and never finished.")
        _, *pieces = OUTPUT.split("\n".join(binary.failures))
        outputs = dict(zip(pieces[::2], pieces[1::2], strict=True))
        listed = {line.strip() for line in binary.failures}
        for name, outcome in binary.tests.items():
            case = _case(name, binary, checkout, packages)
            # Uncaptured output can come between a test's name and its result.
            if outcome is None and binary.finished:
                outcome = CaseOutcome.FAIL if name in listed else CaseOutcome.PASS
            if outcome in (CaseOutcome.PASS, CaseOutcome.SKIP):
                tally.cases.append(case.but(outcome=outcome))
                continue
            trace = outputs.get(name, "" if outcome else "The test started and never ended.")
            message = re.split(r"\n(?:stack backtrace:|note: run with|failures:)", trace, maxsplit=1)[0]
            tally.cases.append(checkout.failed(case, message, trace))
    everything = f"{stdout}\n{stderr}"
    programs = list(_programs(everything, binaries, checkout))
    tally.cases += programs
    if "error: could not compile" in everything and not binaries:
        first = COMPILER_ERROR.search(everything)
        tally.errors.append(checkout.error("build", everything[first.start() if first else 0 :]))
    elif not (binaries or programs):
        tally.problems.append("cargo test reported no tests.")


def _custom_targets(checkout: TestedTree, package: str) -> set[str]:
    """Those with `harness = false`, which print no list of tests."""
    tables = re.split(r"(?m)^\[", checkout.read(checkout.from_root(posixpath.join(package, "Cargo.toml"))))
    custom = (table for table in tables if re.search(r"(?m)^harness *= *false", table))
    return {name.replace("-", "_") for table in custom for name in re.findall(r'(?m)^name *= *"(.+)"', table)}


def _programs(output: str, binaries: list[_Binary], checkout: TestedTree) -> Iterator[CaseResult]:
    """A target that lists no tests is one test, judged by its exit status."""
    listed = {(binary.root, binary.crate) for binary in binaries}
    _, *pieces = HEADER.split(output)
    for root, crate, said in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if root and (root, crate) not in listed:
            file = checkout.locate(root)
            case = CaseResult(id=f"{crate}/{root}", outcome=CaseOutcome.PASS, file=file)
            yield checkout.failed(case, said) if "error: test failed" in said else case


def _binaries(stdout: str, headers: list[tuple[str, str]]) -> Iterator[_Binary]:
    # cargo names each binary on standard error. Unless the streams were merged, only order pairs them up.
    separate = iter(headers)
    root = crate = ""
    binary = None
    for line in stdout.split("\n"):
        if header := HEADER.search(line):
            root, crate = header.groups("")
            line = line[: header.start()].rstrip()
        if binary and binary.failures and not (binary.finished or header):
            binary.failures.append(line)
            binary.finished = line.startswith("test result: FAILED")
        elif start := START.match(line):
            root, crate = next(separate, (root, crate))
            binary = _Binary(root, crate, planned=int(start[1]))
            yield binary
        elif binary and not binary.finished:
            _read_line(line, binary)


def _read_line(line: str, binary: _Binary) -> None:
    if line.startswith("test result: "):
        binary.finished = True
    elif line == "failures:":
        binary.failures.append(line)
    elif test := TEST.match(line):
        binary.tests[MODE.sub("", test[1])] = RESULTS.get((test[2] or "").partition(",")[0])


def _case(name: str, binary: _Binary, checkout: TestedTree, packages: dict[str, set[str]]) -> CaseResult:
    if doctest := DOCTEST.match(name):
        # The line number is left out, since it moves with every edit above it.
        path, item = posixpath.normpath(doctest[1]), doctest[2].strip()
        file = checkout.locate(path)
        return CaseResult(id=f"{path}::{item} (doc)", outcome=CaseOutcome.PASS, file=file)
    names = tuple(name.split("::", MAX_DEPTH))
    suite = f"{binary.crate}/{binary.root}::" if binary.root else ""
    sources = list(filter(None, map(checkout.locate, _sources(names, binary, packages))))
    defining = [path for path in sources if names[-1] in checkout.find(r"\bfn (\w+)", path)]
    # A macro can make a test of which no file has the name.
    file = next(iter(defining or sources), "")
    return CaseResult(id=suite + name, outcome=CaseOutcome.PASS, file=file, names=names)


def workspace_list(manifest: str, key: str) -> list[str]:
    """The folders that a Cargo.toml gives as its workspace's `members` or `exclude`."""
    try:
        found = tomllib.loads(manifest)["workspace"][key]
        return [posixpath.normpath(folder) for folder in found]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def _packages(checkout: TestedTree) -> dict[str, set[str]]:
    """The folder of each package in the workspace, with the names of its targets."""
    folders = [""]
    for pattern in (
        "*",
        "crates/*",
        *workspace_list(checkout.read(checkout.from_root("Cargo.toml")), "members"),
    ):
        found = [""]
        for part in pattern.split("/")[:MAX_DEPTH]:
            listed = ((top, sorted(checkout.entries(checkout.from_root(top)))) for top in found)
            found = [
                posixpath.join(top, name) for top, names in listed for name in fnmatch.filter(names, part)
            ]
        folders += found
    manifests = {folder: checkout.from_root(posixpath.join(folder, "Cargo.toml")) for folder in folders}
    return {
        folder: {name.replace("-", "_") for name in checkout.find(r'(?m)^name *= *"(.+)"', manifest)}
        for folder, manifest in manifests.items()
        if not folder or checkout.has(manifest)
    }


def _sources(names: tuple[str, ...], binary: _Binary, packages: dict[str, set[str]]) -> Iterator[str]:
    """Where a test could be. cargo gives paths within a package, and not where the package is."""
    # An integration test's binary is named after its file, and not after its package.
    for package in [folder for folder, targets in packages.items() if binary.crate in targets] or packages:
        root = posixpath.join(package, binary.root)
        for depth in range(len(names) - 1, 0, -1):
            module = posixpath.join(posixpath.dirname(root), *names[:depth])
            yield from (f"{module}.rs", f"{module}/mod.rs")
        yield root
