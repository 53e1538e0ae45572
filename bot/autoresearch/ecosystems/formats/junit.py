"""JUnit XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from autoresearch.ecosystems.formats.node_ids import NodeIds
from autoresearch.ecosystems.results import MAX_DEPTH, MAX_GROUP_NAME, CaseOutcome, CaseResult, Tally
from autoresearch.ecosystems.tested_tree import COLOUR, TestedTree

# Runners copy these from test output, though XML forbids them.
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_junit(text: str, template: str, checkout: TestedTree, tally: Tally) -> None:
    node_ids = NodeIds(template, checkout)
    for suites, element in _testcases(text, tally):
        name, classname = element.get("name", ""), element.get("classname", "")
        if not name:
            # What pytest leaves of the test that it was stopped in.
            tally.problems.append("The report is cut off: the runner stopped in the middle of a test.")
            continue
        case = node_ids.case(classname, name) or _plain_case(element, suites, checkout)
        fault = next((child for child in element if child.tag in ("failure", "error")), None)
        if fault is None:
            skipped = element.find("skipped") is not None or element.get("status") in ("notrun", "disabled")
            tally.cases.append(case.but(outcome=CaseOutcome.SKIP) if skipped else case)
        elif element.find("skipped[@type='todo']") is not None:
            tally.cases.append(case.but(outcome=CaseOutcome.SKIP))
        else:
            _record_fault(case, fault, checkout, tally)


def _record_fault(case: CaseResult, fault: Element, checkout: TestedTree, tally: Tally) -> None:
    summary, trace = fault.get("message", ""), fault.text or ""
    if summary in ("collection failure", "internal error") or case.names == (case.file,):
        marked = "\n".join(line[1:].strip() for line in trace.split("\n") if line.startswith("E  "))
        tally.errors.append(checkout.error(case.id, marked or trace or summary, trace, file=case.file))
        return
    previous = tally.cases[-1] if tally.cases else None
    # pytest lists a failed test a second time if its teardown fails too.
    if not (summary.startswith("failed on teardown") and previous and previous.id == case.id):
        tally.cases.append(checkout.failed(case, summary or trace, trace))
    elif previous.outcome is not CaseOutcome.FAIL:
        tally.cases[-1] = checkout.failed(case, summary, trace)


def _plain_case(element: Element, suites: list[str], checkout: TestedTree) -> CaseResult:
    name, classname, file = (checkout.strip(element.get(key, "")) for key in ("name", "classname", "file"))
    # node calls every class "test", and nests suites instead.
    group = classname if classname not in ("", "test") else checkout.strip("::".join(suites))[:MAX_GROUP_NAME]
    file = next(filter(checkout.has, (file, classname)), "")
    return CaseResult(
        id=f"{group}::{name}" if group else name,
        outcome=CaseOutcome.PASS,
        file=file,
        names=tuple(name.split(" > ")),
    )


def _testcases(text: str, tally: Tally) -> Iterator[tuple[list[str], Element]]:
    """Each whole test case, with the names of the suites around it, up to any fault in the XML."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    open_elements: list[Element] = []
    found = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_elements) > MAX_DEPTH:
            raise expat.ExpatError("nested too deeply")
        if not open_elements and tag not in ("testsuites", "testsuite"):
            raise expat.ExpatError("not JUnit XML")
        open_elements.append(builder.start(tag, attributes))

    def end(tag: str) -> None:
        builder.end(tag)
        element = open_elements.pop()
        if tag == "testcase":
            suites = (outer for outer in open_elements if outer.tag == "testsuite")
            found.append(([suite.get("name", "") for suite in suites], element))

    def refuse(*_: object) -> None:
        raise expat.ExpatError("a document type could define entities")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    try:
        parser.Parse(FORBIDDEN.sub("", COLOUR.sub("", text)), True)
    except expat.ExpatError as error:
        tally.problems.append(f"The report is malformed or cut off ({error}).")
    for names, element in found:
        yield [name[:MAX_GROUP_NAME] for name in names if name], element
