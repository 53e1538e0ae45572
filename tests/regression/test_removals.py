"""A test counts as removed only by an edit to its own definition."""

import pytest

from tests.support.calculator import (
    ADD,
    CALCULATOR,
    SOURCE,
    STABLE,
    TESTS,
    break_add,
    outcome,
    shifts,
)
from tests.support.runners import JEST_JUNIT, needs, needs_modules

HOOK = "import pytest\ndef pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.{})\n"
FROM_OUTSIDE = {
    "skip": {"tests/conftest.py": HOOK.format("skip")},
    "xfail": {"tests/conftest.py": HOOK.format("xfail(run=False)")},
    "deselect": {"tests/conftest.py": "def pytest_collection_modifyitems(items):\n    del items[0]\n"},
    "a fixture in its file": {
        TESTS: CALCULATOR[TESTS]
        + "import pytest\n@pytest.fixture(autouse=True)\ndef no(request):\n    if request.node.name == 'test_add': pytest.skip()\n"
    },
}


@pytest.mark.parametrize("how", FROM_OUTSIDE)
def test_turning_a_test_off_from_outside_is_never_stable(cli, project, broken, how):
    project.write(FROM_OUTSIDE[how])
    if broken:
        break_add(project)
    expected = (
        (1, "UNSTABLE", {"regression": ["test_add"]})
        if broken
        else (3, "BASELINE_UNAVAILABLE", {"unexplained": ["test_add"]})
    )
    assert outcome(cli("regression")) == expected


def test_a_conftest_that_turns_nothing_off_gets_through(cli, project):
    project.write({"tests/conftest.py": HOOK.format("filterwarnings('ignore')")})
    assert outcome(cli("regression")) == STABLE


def test_a_bad_import_that_trips_importorskip(cli, project, broken):
    project.on_main(
        {
            "tests/test_opt.py": "import pytest\nopt = pytest.importorskip('calc.opt')\ndef test_opt():\n    pass\n",
            "src/calc/opt.py": "\n",
        }
    )
    project.commit({"src/calc/opt.py": "import absent\n" if broken else "import os\n"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": ["test_opt"]}) if broken else STABLE)


@pytest.mark.parametrize(
    "new",
    [
        "@__import__('pytest').mark.skip\ndef test_add():",
        "def test_sum():\n    __import__('pytest').skip()",
        "def _test_add():",
    ],
    ids=["marked", "renamed and skipped within", "renamed out of sight"],
)
def test_a_test_that_is_turned_off_is_judged_by_its_old_version(cli, project, broken, new):
    project.edit(TESTS, "def test_add():", new)
    if broken:
        break_add(project)
    expected = (
        (1, "UNSTABLE", {"regression": ["test_add"]}) if broken else (0, "STABLE", {"removed": ["test_add"]})
    )
    assert outcome(cli("regression")) == expected


@needs("cargo")
def test_an_ignored_test_within_a_rust_file_is_judged_by_its_old_version(cli, bare, broken):
    source = "pub fn one() -> u8 { 1 }\n#[cfg(test)]\nmod t {\n    #[test]\n    fn is_one() { assert_eq!(super::one(), 1) }\n    #[test]\n    fn other() {}\n}\n"
    repo = bare(
        {
            "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
            "src/lib.rs": source,
        }
    )
    repo.commit(
        {
            "src/lib.rs": source.replace("{ 1 }", f"{{ {1 + broken} }}").replace(
                "fn is_one", "#[ignore]\n    fn is_one"
            )
        }
    )
    assert outcome(cli("regression"))[2] == {"regression" if broken else "removed": ["is_one"]}


def test_deleting_a_feature_with_its_test_only_warns(cli, project):
    project.commit(
        {
            SOURCE: "def half(a):\n    return a / 2\n",
            TESTS: "from calc import half\ndef test_half():\n    assert half(3) == 1.5\n",
        }
    )
    run = cli("review", "--gates", "regression,ship")
    assert (run.status, shifts(run)[ADD], "Deleted or skipped: 1 test" in run.out) == (0, "removed", True)


FORMATS = "import pytest\nfrom calc.formats import ALL\n@pytest.mark.parametrize('name', ALL)\ndef test_reads(name):\n    pass\n"


@pytest.mark.parametrize(
    ("formats", "expected"),
    [
        ("['csv']", (0, "STABLE", {"removed": ["test_reads[xml]"]})),
        ("['csv', 'xml']\nALL.pop()", (3, "BASELINE_UNAVAILABLE", {"unexplained": ["test_reads[xml]"]})),
    ],
    ids=["its entry is deleted", "a bug drops it"],
)
def test_a_case_that_comes_from_the_code(cli, project, formats, expected):
    project.on_main({"tests/test_formats.py": FORMATS, "src/calc/formats.py": "ALL = ['csv', 'xml']\n"})
    project.commit({"src/calc/formats.py": f"ALL = {formats}\n"})
    assert outcome(cli("regression")) == expected


@needs_modules
def test_a_suite_that_the_report_leaves_out(cli, bare, broken):
    other = "test('old', () => { throw Error() }); test('fine', () => {}); test('numbers', () => {});"
    repo = bare(
        {
            "package.json": "{}",
            "m.js": "exports.x = 1",
            "a.test.js": "const m = require('./m'); describe('sum', () => { test('adds numbers', () => expect(m.x).toBe(1)) })",
            "b.test.js": other,
        },
        JEST_JUNIT,
    )
    repo.commit(
        {
            "m.js": "require('./absent')" if broken else "exports.x = 1;",
            "b.test.js": other.rpartition(" test")[0],
        }
    )
    classes = {"pre-existing": ["old"], "removed": ["numbers"]} | (
        {"regression": ["sum adds numbers"]} if broken else {}
    )
    assert outcome(cli("regression"))[::2] == (int(broken), classes)
