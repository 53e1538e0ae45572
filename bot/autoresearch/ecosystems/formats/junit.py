"""JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from autoresearch.ecosystems.formats.node_ids import NodeIds
from autoresearch.ecosystems.results import MAX_DEPTH, MAX_GROUP_NAME, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import COLOUR, TestedTree

# Runners copy these from test output, though XML forbids them.
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


_REFERENCE = re.compile(r"&#(?:x0*+([0-9a-fA-F]{1,4})|0*+(\d{0,5}));")
_ROOTS = ("testsuites", "testsuite")
_RETRIES = ("flakyFailure", "flakyError", "rerunFailure", "rerunError")
_NOT_STARTED = re.compile("Unable to find|Required Files Missing|Fixture dependency failed")
JVM_SUFFIXES = (".java", ".kt", ".scala", ".groovy")
_LONGEST_PATH = 1_000
_NOT_RUN = ("notrun", "disabled", "skipped")


class OtherXmlError(Exception):
    """The text is some other kind of XML, such as a summary that lies among the reports."""


def fault_of(testcase: Element) -> Element | None:
    return next((child for child in testcase if child.tag in ("failure", "error")), None)


def is_skipped(testcase: Element) -> bool:
    return testcase.find("skipped") is not None or testcase.get("status") in _NOT_RUN


def read_junit(text: str, template: str, checkout: TestedTree, tally: Tally, *, succeeded: bool) -> None:
    """`succeeded` says whether the runner exited with status 0."""
    node_ids, testcases = NodeIds(template, checkout), list(testcases_in(text, tally))
    # Some runners put a failure that was expected beside a skip. It counts if nothing else failed the run.
    explained = succeeded or any(fault_of(each) is not None and not is_skipped(each) for _, each in testcases)
    for suites, element in testcases:
        if "name" not in element.attrib:
            # What pytest leaves of the test that it was stopped in.
            tally.problems.append("The report is cut off: the runner stopped in the middle of a test.")
            continue
        name, classname = checkout.strip(element.attrib["name"]), element.get("classname", "")
        case = (name and node_ids.case(classname, name)) or _plain_case(element, suites, checkout)
        fault, skipped = fault_of(element), is_skipped(element)
        case = _with_retries(case, element, suites, tally)
        if why := _never_started(element):
            tally.cases.append(checkout.failed(case.but(ran=False), why))
        elif fault is None or (skipped and explained) or element.find("skipped[@type='todo']") is not None:
            tally.cases.append(case.but(outcome=CaseOutcome.SKIP) if skipped else case)
        else:
            _record_fault(case, fault, checkout, tally)


def _never_started(testcase: Element) -> str:
    """CTest calls a test skipped whose program or fixture is missing."""
    why = next((skip.get("message", "") for skip in testcase.iter("skipped")), "")
    return why if testcase.get("status") == "notrun" and _NOT_STARTED.match(why) else ""


def _with_retries(case: CaseResult, element: Element, suites: list[str], tally: Tally) -> CaseResult:
    """pytest-rerunfailures lists each failed try as if it had passed, so the last one replaces those."""
    is_pytest = case.file.endswith(".py") or suites == ["pytest"]
    if is_pytest and tally.cases and tally.cases[-1].but(retried=False) == case:
        tally.cases.pop()
        return case.but(retried=True)
    return case.but(retried=True) if any(child.tag in _RETRIES for child in element) else case


def _record_fault(case: CaseResult, fault: Element, checkout: TestedTree, tally: Tally) -> None:
    summary, trace = fault.get("message", ""), fault.text or ""
    if summary in ("collection failure", "internal error") or case.names == (case.file,):
        marked = "\n".join(line[1:].strip() for line in trace.split("\n") if line.startswith("E  "))
        tally.errors.append(checkout.error(case.id, marked or trace or summary, trace, file=case.file))
        return
    previous = tally.cases[-1] if tally.cases else None
    # pytest lists a failed test a second time if its teardown fails too.
    if not (summary.startswith("failed on teardown") and previous and previous.id == case.id):
        ran = not summary.startswith("failed on setup")
        tally.cases.append(checkout.failed(case.but(ran=ran), summary or trace, trace))
    elif previous.outcome is not CaseOutcome.FAIL:
        tally.cases[-1] = checkout.failed(case, summary, trace)


def _plain_case(element: Element, suites: list[str], checkout: TestedTree) -> CaseResult:
    name, classname, file = (checkout.strip(element.get(key, "")) for key in ("name", "classname", "file"))
    # node calls every class "test", and nests suites instead.
    group = classname if classname not in ("", "test") else checkout.strip("::".join(suites))[:MAX_GROUP_NAME]
    file = next(filter(None, map(checkout.locate, (file, classname, *map(checkout.strip, suites)))), "")
    if file and _stands_for(file, classname, name):
        return CaseResult(id=file, outcome=CaseOutcome.PASS, file=file, names=(file,))
    if classname == name and name.strip():
        return _named_twice(name.strip(), checkout.strip(suites[-1]) if suites else "", file)
    # node gives a file that does not load as one test, named after it.
    if classname == "test" and not group and checkout.has(name):
        file = name
    name = name or "(unnamed)"
    return CaseResult(
        id=f"{group}::{name}" if group else name,
        outcome=CaseOutcome.PASS,
        file=file,
        names=tuple(name.split(" > ")),
    )


def _stands_for(file: str, classname: str, name: str) -> bool:
    """Whether it is no test, but a whole class or file, as when that does not load."""
    if file.endswith(JVM_SUFFIXES):
        return name in ("", classname, "initializationError", "classMethod")
    return classname in (name, "Test suite failed to run") and f"/{file}".endswith(f"/{name}")


def _named_twice(name: str, suite: str, file: str) -> CaseResult:
    """As by CTest, and by jest-junit, which calls the suite after the group that the name starts with."""
    names = (suite, name.removeprefix(f"{suite} ")) if suite and name.startswith(f"{suite} ") else (name,)
    return CaseResult(id=name, outcome=CaseOutcome.PASS, file=file, names=names)


def _allowed(text: str) -> str:
    """Without colours and the characters that XML forbids, however they are written."""

    def spelt_out(reference: re.Match[str]) -> str:
        character = chr(int(reference[1], 16) if reference[1] else int(reference[2] or 0))
        return character if FORBIDDEN.match(character) else reference[0]

    return FORBIDDEN.sub("", COLOUR.sub("", _REFERENCE.sub(spelt_out, text)))


def testcases_in(text: str, tally: Tally) -> Iterator[tuple[list[str], Element]]:
    """Each whole test case, with the names of the suites around it, up to any fault in the XML."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    open_elements: list[Element] = []
    found = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            raise expat.ExpatError("nested too deeply")
        if not open_elements and tag not in _ROOTS:
            raise OtherXmlError
        open_elements.append(builder.start(tag, attributes))

    def end(tag: str) -> None:
        builder.end(tag)
        element = open_elements.pop()
        if tag == "testcase":
            suites = [outer for outer in open_elements if outer.tag == "testsuite"]
            # mocha-junit-reporter names the file only on the suite.
            if suites and not element.get("file"):
                element.set("file", suites[-1].get("file", "")[:_LONGEST_PATH])
            found.append(([suite.get("name", "") for suite in suites], element))

    def refuse(root: str, *_: object) -> None:
        raise expat.ExpatError("a document type could define entities") if root in _ROOTS else OtherXmlError

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    try:
        parser.Parse(_allowed(text), True)
    except expat.ExpatError as error:
        tally.problems.append(f"The report is malformed or cut off ({error}).")
    # Suites are listed as they finish, and namesakes must come in the same order in every run.
    for names, element in sorted(found, key=lambda each: (each[1].get("file", ""), each[0])):
        yield [name[:MAX_GROUP_NAME] for name in names if name], element
