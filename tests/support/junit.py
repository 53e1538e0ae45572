"""JUnit reports as pytest writes them, for a project of three test files."""

from xml.sax.saxutils import quoteattr

TESTS = {
    f"tests/test_{file}.py": "".join(f"def test_{file}{n}():\n    assert '{file}{n}'\n\n\n" for n in (1, 2))
    for file in "abc"
}
ALL = "a1 a2 b1 b2 c1 c2"
_MARKS = {
    "!": '<failure message="assert 0"/>',
    "~": "<skipped/>",
    "?": '<flakyFailure message="once"/>',
    "": "",
}


def suite(*cases):
    return f'<testsuites><testsuite name="pytest">{"".join(cases)}</testsuite></testsuites>'


def case(classname, name, inside=""):
    return f"<testcase classname={quoteattr(classname)} name={quoteattr(name)}>{inside}</testcase>"


def junit(tests):
    """`a1 a2! b1~ b2?` is a pass, a failure, a skip and a pass on a retry. XML is left as it is."""
    if tests.startswith("<"):
        return tests
    return suite(*(case(f"tests.test_{t[0]}", f"test_{t[:2]}", _MARKS[t[2:]]) for t in tests.split()))


def upload(run, **artifacts):
    for name, tests in artifacts.items():
        run.upload(f"junit-{name}", {"junit.xml": junit(tests)})
    return run
