"""Runs a project's own entry point to unittest or Django, and writes its results as JUnit XML.

unittest_junit.py REPORT [--only=FILE[::CLASS::TEST]]... (SCRIPT | -m MODULE) [ARGUMENT]...

It watches the result object of each outermost suite, so the project's own runner and settings stay in use.
"""

from __future__ import annotations

import importlib
import os
import re
import runpy
import sys
import traceback
import unittest
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

# Tests may change the folder.
START = Path.cwd()
TOP = next((folder for folder in (START, *START.parents) if (folder / ".git").exists()), START)
_FIXTURE = re.compile(r"(setUp|tearDown)(?:Class|Module) \((.+)\)")
_SET_UP = {"setUp", "asyncSetUp", "_pre_setup"}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LONGEST_PARAMETERS = 200
_FILES: dict[str, str] = {}


class TestAddress(NamedTuple):
    file: str
    """Or the module's name, if that is not in the checkout."""
    group: str
    name: str
    """Empty for a whole module."""

    def is_in(self, selection: set[str]) -> bool:
        if not self.name:
            return not self.file.endswith(".py") or self.file in {s.partition("::")[0] for s in selection}
        node = "::".join(filter(None, (self.file, self.group, self.name.partition("[")[0])))
        return self.file in selection or node in selection


def _relative(path: str | None) -> str:
    if path and path not in _FILES:
        real = (START / path).resolve()
        home = next((folder for folder in (START, TOP) if folder in real.parents), None)
        _FILES[path] = real.relative_to(home).as_posix() if home and real.is_file() else ""
    return _FILES[path] if path else ""


def _file_of(module: str) -> str:
    """A module that could not be imported is looked for on the path."""
    loaded = getattr(sys.modules.get(module), "__file__", None)
    if loaded:
        return _relative(loaded) or module
    stems = (Path(root, *module.split(".")) for root in sys.path)
    files = (_relative(f"{stem}{end}") for stem in stems for end in (".py", "/__init__.py"))
    return next(filter(None, files), module)


def address_of(test: Any) -> TestAddress:
    kind = type(test)
    # The loader stands these in for a module that fails or skips as it is imported.
    if kind.__module__ == "unittest.loader":
        return TestAddress(_file_of(test._testMethodName), "", "")
    if hasattr(test, "_dt_test"):
        return TestAddress(_relative(test._dt_test.filename) or "doctest", "", test.id())
    name, prefix = test.id(), f"{kind.__module__}.{kind.__qualname__}."
    name = name[len(prefix) :] if name.startswith(prefix) else name
    return TestAddress(_file_of(kind.__module__), kind.__name__, name)


def _tests_in(suite: Any) -> list[Any]:
    if not isinstance(suite, unittest.BaseTestSuite):
        return [suite] if hasattr(suite, "id") else []
    return [test for member in suite for test in _tests_in(member)]


def _narrow(suite: Any, selection: set[str]) -> None:
    for member in suite:
        if isinstance(member, unittest.BaseTestSuite):
            _narrow(member, selection)
    suite._tests = [m for m in suite._tests if not hasattr(m, "id") or address_of(m).is_in(selection)]


def _load(file: str) -> Any:
    """The tests of a file that the entry point's own labels or patterns leave out."""
    path = (START / file).with_suffix("")
    root = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    sys.path.append(str(root))
    module = importlib.import_module(".".join(path.relative_to(root).parts))
    return unittest.defaultTestLoader.loadTestsFromModule(module)


def _fault(tag: str, message: str, trace: str = "") -> ElementTree.Element:
    element = ElementTree.Element(tag, message=_NOT_IN_XML.sub("", message))
    element.text = _NOT_IN_XML.sub("", trace)
    return element


def _failure(error: Any, stage: str = "") -> ElementTree.Element:
    """The stages are named as pytest names them."""
    frames = traceback.extract_tb(error[2])
    summary = "".join(traceback.format_exception_only(error[0], error[1])).strip()
    if not stage and any(frame.name in _SET_UP for frame in frames):
        stage = "failed on setup"
    trace = "".join(traceback.format_exception(*error))
    if stage == "collection failure":
        return _fault("error", stage, f"{trace}E   {trace.strip().splitlines()[-1]}")
    return _fault("failure", f"{stage} with {summary}" if stage else summary, trace)


class SuiteRecorder:
    """Its `add` methods are those of unittest's result object."""

    def __init__(self, tests: list[Any]) -> None:
        # By identity, since tests that differ can be equal.
        self.planned = {id(test): (type(test), address_of(test)) for test in tests}
        self.faults: dict[int, ElementTree.Element | None] = {}
        self.others: list[tuple[TestAddress, ElementTree.Element | None]] = []
        """Subtests, and failures around a class or a module."""
        self._tests = tests

    def _address(self, test: Any) -> TestAddress:
        if id(test) not in self.planned:
            self._tests.append(test)
            self.planned[id(test)] = (type(test), address_of(test))
        return self.planned[id(test)][1]

    def _record(self, test: Any, fault: ElementTree.Element | None) -> None:
        self._address(test)
        earlier = self.faults.get(id(test))
        if earlier is None or (earlier.tag == "skipped" and fault is not None):
            self.faults[id(test)] = fault

    def _under(self, fixture: str) -> list[int]:
        return [
            key
            for key, (kind, _) in self.planned.items()
            if fixture in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}")
        ]

    def _fixture(self, test: Any) -> re.Match[str] | None:
        return None if isinstance(test, unittest.TestCase) else _FIXTURE.fullmatch(test.id())

    def _subtest(self, subtest: Any, fault: ElementTree.Element | None) -> None:
        address = self._address(subtest.test_case)
        parameters = _ADDRESS.sub("", subtest._subDescription()[1:-1])[:_LONGEST_PARAMETERS]
        self.others.append((address._replace(name=f"{address.name}[{parameters}]"), fault))

    def addSuccess(self, test: Any) -> None:
        self._record(test, None)

    def addError(self, test: Any, err: Any) -> None:
        fixture = self._fixture(test)
        keys = self._under(fixture[2]) if fixture else []
        if not fixture:
            self._record(test, _failure(err, "" if self._address(test).name else "collection failure"))
        elif keys and fixture[1] == "setUp":
            for key in keys:
                self.faults.setdefault(key, _failure(err, "failed on setup"))
        else:
            file = self.planned[keys[0]][1].file if keys else fixture[2]
            self.others.append((TestAddress(file, "", test.id()), _failure(err, "collection failure")))

    addFailure = addError

    def addSkip(self, test: Any, reason: str) -> None:
        skip, fixture = _fault("skipped", str(reason)), self._fixture(test)
        if fixture:
            for key in self._under(fixture[2]):
                self.faults.setdefault(key, skip)
        elif hasattr(test, "_subDescription"):
            self._subtest(test, skip)
            self._record(test.test_case, None)
        else:
            self._record(test, skip)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self._record(test, _fault("skipped", "expected failure"))

    def addUnexpectedSuccess(self, test: Any) -> None:
        self._record(test, _fault("failure", "The test is marked as an expected failure, and it passed."))

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        self._subtest(subtest, _failure(err) if err else None)
        if err:
            self._record(test, _failure(err))

    def watch(self, result: Any) -> None:
        depth = 0

        def both(ours: Any, theirs: Any) -> Any:
            def method(*arguments: Any, **named: Any) -> Any:
                nonlocal depth
                # One of their methods may call another.
                if not depth:
                    ours(*arguments, **named)
                depth += 1
                try:
                    return theirs(*arguments, **named)
                finally:
                    depth -= 1

            return method

        for name in dir(self):
            if name.startswith("add") and hasattr(result, name):
                setattr(result, name, both(getattr(self, name), getattr(result, name)))
        result.failfast = False

    def write_to(self, report: ElementTree.Element, *, is_cut_off: bool) -> None:
        ended = [(address, self.faults[k]) for k, (_, address) in self.planned.items() if k in self.faults]
        for address, fault in (*ended, *self.others):
            module = re.sub(r"\.py$", "", address.file).replace("/", ".")
            group = ".".join(filter(None, (module, address.group))) if address.name else ""
            name = _NOT_IN_XML.sub("", address.name or module)
            case = ElementTree.SubElement(report, "testcase", classname=group, name=name)
            case.extend([] if fault is None else [fault])
        if is_cut_off:
            # This is what pytest leaves when it is stopped.
            ElementTree.SubElement(report, "testcase")


def watch_suites(path: Path, selection: set[str]) -> None:
    report, is_running = ElementTree.Element("testsuite", name="unittest"), False
    missing = {file for file in selection if "::" not in file}

    def watched(run: Any) -> Any:
        def method(suite: Any, result: Any, *arguments: Any, **named: Any) -> Any:
            nonlocal is_running
            if is_running:
                return run(suite, result, *arguments, **named)
            if selection:
                _narrow(suite, selection)
                suite.addTests(map(_load, sorted(missing - {address_of(t).file for t in _tests_in(suite)})))
                missing.clear()
            recorder, is_running, has_ended = SuiteRecorder(_tests_in(suite)), True, False
            recorder.watch(result)
            process = os.getpid()
            try:
                outcome = run(suite, result, *arguments, **named)
                has_ended = not result.shouldStop
                return outcome
            finally:
                is_running = False
                if os.getpid() == process:
                    recorder.write_to(report, is_cut_off=not has_ended)
                    path.write_bytes(ElementTree.tostring(report, encoding="utf-8"))

        return method

    for kind, name in ((unittest.BaseTestSuite, "__call__"), (unittest.TestSuite, "run")):
        setattr(kind, name, watched(getattr(kind, name)))


def main(report: str, *words: str) -> None:
    selection = set()
    while words[0].startswith("--only="):
        selection.add(words[0].partition("=")[2])
        words = words[1:]
    watch_suites(START / report, selection)
    # Django's workers do not report the subtests that pass.
    os.environ["DJANGO_TEST_PROCESSES"] = "1"
    if words[0] == "-m":
        sys.argv, sys.path[0] = list(words[1:]), str(START)
        runpy.run_module(words[1], run_name="__main__", alter_sys=True)
    else:
        script = START / words[0]
        sys.argv, sys.path[0] = [str(script), *words[1:]], str(script.resolve().parent)
        runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
