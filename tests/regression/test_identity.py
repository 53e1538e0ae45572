"""A test stays itself through moves, renames and ids that vary."""

import pytest

from tests.support.calculator import (
    CALCULATOR,
    SOURCE,
    STABLE,
    TESTS,
    break_add,
    gate,
    outcome,
)
from tests.support.runners import needs

NODE = "const { test } = require('node:test'); const assert = require('assert'); const m = require('../m');\n"


def verdict_for(broken):
    return (1, "UNSTABLE") if broken else (0, "STABLE")


@pytest.mark.parametrize("value", ["str(uuid.uuid4())", "__file__", "time.time()", "sys.prefix"])
def test_a_parameter_that_varies(cli, project, broken, value):
    header = f"import pytest, sys, time, uuid\n@pytest.mark.parametrize('key', [{value}])\ndef test_add(key):"
    project.on_main({TESTS: CALCULATOR[TESTS].replace("def test_add():", header)})
    break_add(project) if broken else project.write({"a.txt": "a"})
    status, verdict, classes = outcome(cli("regression"))
    assert (status, verdict, list(classes)) == (*verdict_for(broken), ["regression"] * broken)


@needs("node")
@pytest.mark.parametrize(
    "title", ["`adds at ${Date.now()}`", "`adds ${crypto.randomUUID().replace(/\\d/g, 'x')}`"]
)
def test_a_title_that_varies(cli, bare, broken, title):
    test = (
        f"const crypto = require('crypto'); test({title}, () => assert.equal(m.x, 1)); test('b', () => {{}});"
    )
    repo = bare({"m.js": "exports.x = 1", "test/a.test.js": NODE + test})
    repo.commit({"m.js": "exports.x = 2" if broken else "exports.x = 1;"})
    status, verdict, classes = outcome(cli("regression"))
    assert (status, verdict, list(classes)) == (*verdict_for(broken), ["regression"] * broken)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/unit/test_sums.py", CALCULATOR[TESTS]),
        (TESTS, CALCULATOR[TESTS].replace("test_add", "test_sum")),
        (
            "tests/test_new.py",
            "from calc import *\nclass TestAll:\n  def test_sum(self):\n    assert add(2, 3) == 5\n  def test_half(self):\n    assert half(3) == 1.5\n",
        ),
    ],
    ids=["moved", "renamed", "both, and into a class"],
)
def test_a_test_that_is_moved_or_renamed(cli, project, broken, path, text):
    project.write({TESTS: None} | {path: text})
    if broken:
        break_add(project)
    run = cli("regression")
    status, verdict, classes = outcome(run)
    assert (status, verdict, list(classes)) == (*verdict_for(broken), ["regression"] * broken)
    assert gate(run)["counts"]["passed"] == 2 - broken


@needs("go")
def test_a_go_package_that_is_moved(cli, bare, broken):
    files = {
        "a.go": "package a\nconst X = 1\n",
        "a_test.go": 'package a\nimport "testing"\nfunc TestX(t *testing.T) {\n if X != 1 { t.Fail() }\n}\n',
    }
    repo = bare(
        {"go.mod": "module m.test/m\ngo 1.21\n"} | {f"a/{name}": text for name, text in files.items()}
    )
    repo.git("mv", "a", "b")
    repo.write({"b/a.go": f"package a\nconst X = {1 + broken}\n"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": ["TestX"]}) if broken else STABLE)


CASES = "import pytest\nfrom calc import add\n@pytest.mark.parametrize('case', [(1, 1, 2), (2, 0, 2)])\ndef test_sum(case):\n    assert add(*case[:2]) == case[2]\n"


def test_a_failing_case_that_is_put_first_is_new_coverage(cli, project):
    project.on_main({"tests/test_cases.py": CASES})
    project.edit("tests/test_cases.py", "[(1", "[(1, 1, 3), (1")
    assert outcome(cli("regression")) == (0, "STABLE", {"new coverage": ["test_sum[case0]"]})


@pytest.mark.parametrize("breaks", [1, 2])
def test_a_new_case_does_not_excuse_an_old_one(cli, project, breaks):
    project.on_main({"tests/test_cases.py": CASES})
    project.edit("tests/test_cases.py", "[(1", "[(0, 0, 0), (1")
    project.edit(SOURCE, "a + b", f"a + b + (a == {breaks} and b < 3)")
    assert outcome(cli("regression"))[:2] == (1, "UNSTABLE")


def test_an_old_failure_that_changes_places_is_still_old(cli, project):
    project.on_main({"tests/test_cases.py": CASES.replace("(2, 0, 2)", "(2, 0, 3)")})
    project.edit("tests/test_cases.py", "(1, 1, 2), (2, 0, 3)", "(2, 0, 3), (1, 1, 2)")
    assert outcome(cli("regression")) == (0, "STABLE", {"pre-existing": ["test_sum[case0]"]})


@needs("node")
@pytest.mark.parametrize("reporter", ["tap", "junit --test-reporter-destination={report}"])
def test_two_tests_of_one_name_stay_two(cli, bare, broken, reporter):
    tests = {f"test/{n}.test.js": NODE + f"test('works', () => assert(m.{n}));" for n in "ab"}
    repo = bare(tests | {"m.js": "exports.a = 0; exports.b = 1"}, f"node --test --test-reporter={reporter}")
    repo.commit({"m.js": f"exports.a = 1; exports.b = {int(not broken)}"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": ["works #2"]}) if broken else STABLE)
