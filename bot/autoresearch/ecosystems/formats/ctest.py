"""CTest's JUnit report. It names no files, and calls a test skipped whose program was never built."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from xml.etree.ElementTree import Element

from autoresearch.ecosystems.cmake_lists import BUILD_FOLDER, LISTS, SOURCE_SUFFIXES, commands_in
from autoresearch.ecosystems.files import MAX_BYTES, Unreadable, read_plain
from autoresearch.ecosystems.formats.build_log import build_error
from autoresearch.ecosystems.formats.junit import OtherXmlError, fault_of, is_skipped, testcases_in
from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.repo.paths import join_path
from autoresearch.sandbox.commands import Completed

_MACRO = re.compile(
    r"^[ \t]*+(?:TYPED_)?TEST(?:_[FP])?\( *+(?:DISABLED_)?(\w++),\s*+(?:DISABLED_)?(\w++)", re.M
)
_TITLED = re.compile(r"""^[ \t]*+(?:TEST_CASE(?:_METHOD|_FIXTURE)?|SCENARIO)\([\w ,]*+"([^"\n]*+)""", re.M)
# As in `Instances/Suite.Name/0`.
_GOOGLE_NAME = re.compile(r"(?:\w++/)?(\w++)(?:/\w++)?\.(\w++)")
_ON_PURPOSE = re.compile(r"SKIP_|Disabled|$")
_TELLS_OF_FAILURE = re.compile(r"(?<![a-z])(?:fail(?:ed|ure)?|assertion|error)(?![a-z])", re.IGNORECASE)


class _TestFiles:
    def __init__(self, checkout: TestedTree) -> None:
        self._checkout = checkout
        self._paths = list(checkout.walk(checkout.folder, rf"\..*|node_modules|{BUILD_FOLDER}|CMakeFiles"))
        self._sources = [path for path in self._paths if path.endswith(SOURCE_SUFFIXES)]

    @cached_property
    def _declared(self) -> dict[tuple[str, ...], str]:
        """By GoogleTest's suite and name, or by the title that Catch2 and doctest use."""
        found: dict[tuple[str, ...], str] = {}
        for path in self._sources:
            text = self._checkout.read(path)
            for names in (*_MACRO.findall(text), *((title,) for title in _TITLED.findall(text))):
                found.setdefault(names, path)
        return found

    @cached_property
    def _by_program(self) -> dict[str, list[str]]:
        """The sources of each program, also under the names of the tests that run it."""
        found, programs = defaultdict(list), {}
        for path in self._sources:
            found[posixpath.splitext(posixpath.basename(path))[0]].append(path)
        for path in (path for path in self._paths if posixpath.basename(path) == LISTS):
            for command, words in commands_in(self._checkout.read(path)):
                named = [word for word in words if word not in ("NAME", "COMMAND")]
                if command == "add_test" and named[1:]:
                    programs[named[0]] = re.split(r"[/:]", named[1].rstrip(">"))[-1]
                elif command == "add_executable" and named:
                    files = (join_path(path, "..", word) for word in named[1:])
                    found[named[0]] = list(filter(self._checkout.has, files)) or found[named[0]]
        return found | {test: found[program] for test, program in programs.items() if found.get(program)}

    def case(self, name: str) -> CaseResult:
        case, google = CaseResult(id=name, outcome=CaseOutcome.PASS, names=(name,)), _GOOGLE_NAME.match(name)
        if google and (file := self._declared.get(google.groups())):
            return case.but(file=file, names=google.groups(), family=google[0] if google[0] != name else "")
        if file := self._declared.get((name.removeprefix("Scenario: "),)):
            return case.but(file=file)
        stems = (name, f"test_{name}", f"{name}_test")
        files = [path for stem in stems for path in self._by_program.get(stem, ()) if "test" in path.lower()]
        return case.but(file=files[0] if len(files) == 1 else "")


def _failure(case: CaseResult, element: Element, checkout: TestedTree) -> CaseResult:
    """A program prints its passes too, so the lines that tell of a failure go first."""
    lines = element.findtext("system-out", "").strip().split("\n")
    start = next((at for at, line in enumerate(lines) if _TELLS_OF_FAILURE.search(line)), 0)
    return checkout.failed(
        case, "\n".join(lines[start:]) or "The test's program failed, and printed nothing."
    )


def read_ctest(done: Completed, report: Path, checkout: TestedTree, tally: Tally) -> None:
    if not (report.exists() or done.ok):
        tally.cut_short_by(build_error(done, checkout))
        return
    try:
        elements = [element for _, element in testcases_in(read_plain(report, MAX_BYTES), tally)]
    except (Unreadable, OtherXmlError) as reason:
        tally.problems.append(f"The report {str(reason) or 'is not JUnit XML'}.")
        return
    if not elements:
        tally.problems.append("CTest found no tests.")
    files = _TestFiles(checkout)
    for element in elements:
        case = files.case(checkout.strip(element.get("name", "")))
        why = next((skip.get("message", "") for skip in element.iter("skipped")), "")
        if fault_of(element) is not None or element.get("status") == "fail":
            case = _failure(case, element, checkout)
        elif not _ON_PURPOSE.match(why):
            case = checkout.failed(case.but(ran=False), why)
            if "executable" in why:
                tally.problems.append(f"The program of the test {case.id} was not built.")
        elif is_skipped(element):
            case = case.but(outcome=CaseOutcome.SKIP)
        tally.cases.append(case)
