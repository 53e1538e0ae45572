"""The JUnit reports that Maven and Gradle leave in each module."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import Element

from autoresearch.ecosystems.files import MAX_BYTES, Unreadable, read_plain
from autoresearch.ecosystems.formats.build_log import build_error
from autoresearch.ecosystems.formats.junit import (
    JVM_SUFFIXES,
    OtherXmlError,
    fault_of,
    is_skipped,
    testcases_in,
)
from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.sandbox.commands import Completed

_REPORT = re.compile(r"(?:^|/)(?:(?:surefire|failsafe)-reports|test-results)/(?:[^/]++/)?TEST-[^/]*\.xml$")
# Here a file that looks like a report is a test's data.
_DATA = re.compile(r"(?:^|/)(?:test-classes|resources)/")
# Surefire 2 counts a crash among the failures that it was told to ignore.
_CRASH = re.compile(
    r"The forked VM terminated without properly saying goodbye|There was an? [a-z ]{0,30} fork"
)
_WHOLE_CLASS = ("", "classMethod", "initializationError", "executionError")
_METHOD = re.compile(r"([^(\[{]++)(?:\([^)]*+\)|\{[^}]*+\})?(\[.*)?", re.DOTALL)
_LIBRARY_FRAME = re.compile(
    r"\s*+at (?:app//)?(?:org\.(?:junit|opentest4j|gradle|apache\.maven)|java\.|jdk\.)"
)


class _ClassFiles:
    def __init__(self, paths: list[str]) -> None:
        self._by_stem = defaultdict(list)
        for path in (path for path in paths if path.endswith(JVM_SUFFIXES)):
            self._by_stem[posixpath.splitext(posixpath.basename(path))[0]].append(path)

    def of(self, classname: str, report: str) -> str:
        """Of namesakes, the one in its package and in the module that wrote the report."""
        *package, name = classname.partition("$")[0].split(".")

        def closeness(path: str) -> tuple[bool, int]:
            is_in_package = posixpath.dirname(path).endswith("/".join(package))
            return is_in_package, len(posixpath.commonpath([path, report]))

        return max(self._by_stem.get(name, ()), key=closeness, default="")


def _fresh_reports(paths: list[str], done: Completed, checkout: TestedTree) -> Iterator[tuple[str, str]]:
    """A report that is in the repository, or that set-up left, says nothing about this run."""
    left = MAX_BYTES
    for path in sorted(path for path in paths if _REPORT.search(path) and not _DATA.search(path)):
        if checkout.on_disk(path).lstat().st_ctime > done.started_at:
            text = read_plain(checkout.on_disk(path), left)
            left -= len(text)
            yield path, text


def _record(element: Element, group: str, file: str, checkout: TestedTree, tally: Tally) -> None:
    name, fault = checkout.strip(element.get("name", "")), fault_of(element)
    method = _METHOD.fullmatch(name)
    own = method[1] if method else name
    case = CaseResult(
        id=f"{group}::{own}{(method and method[2]) or ''}",
        outcome=CaseOutcome.SKIP if is_skipped(element) else CaseOutcome.PASS,
        file=file,
        names=(*group.rpartition(".")[2].split("$"), own),
        family=f"{group}::{own}" if method and method[2] else "",
    )
    if fault is not None:
        lines = (fault.text or fault.get("message", "")).split("\n")
        trace = "\n".join(line for line in lines if not _LIBRARY_FRAME.match(line))
        case = checkout.failed(case, trace, folder=posixpath.dirname(file))
    if name not in (*_WHOLE_CLASS, group):
        tally.cases.append(case)
    elif fault is not None:
        tally.errors.append(case.but(id=group, names=(), ran=False))
    elif file:
        # A class that is turned off as a whole stands in for its tests.
        tally.cases.append(case.but(id=file, names=()))


def read_jvm_reports(done: Completed, _: Path, checkout: TestedTree, tally: Tally) -> None:
    """The command ignores failing tests, so any status but 0 means that the build did not get through."""
    paths = list(checkout.walk(checkout.folder, r"\..*|node_modules|classes"))
    files = _ClassFiles(paths)
    try:
        for path, text in _fresh_reports(paths, done, checkout):
            with suppress(OtherXmlError):
                for _suites, element in testcases_in(text, tally):
                    # A class may go by a display name, and its report never does.
                    named = posixpath.basename(path)[len("TEST-") : -len(".xml")]
                    group = element.get("classname", "")
                    group = group if files.of(group, path) or not files.of(named, path) else named
                    _record(element, group, files.of(group, path), checkout, tally)
    except Unreadable as reason:
        tally.problems.append(f"The report {reason}.")
    if crash := _CRASH.search(done.stdout + done.stderr):
        tally.problems.append(f"The tests did not finish. {crash[0]}.")
    elif not done.ok:
        tally.cut_short_by(build_error(done, checkout))
    elif not (tally.cases or tally.errors):
        tally.problems.append("The build ran no tests.")
