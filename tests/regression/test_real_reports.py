"""Reports as real runners write them. Each is tried on a change that breaks a test, and on one that does not."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.calculator import (
    CALCULATOR,
    SETTINGS,
    SOURCE,
    STABLE,
    outcome,
)
from tests.support.runners import JEST_JUNIT, MODULES, needs, needs_modules


def check(cli, repo, broken, name):
    """The file `value` holds what the test expects, until it is broken."""
    repo.commit({"value": "2"} if broken else {"a.txt": "a"})
    assert outcome(cli("regression")) == ((1, "UNSTABLE", {"regression": [name]}) if broken else STABLE)


ONE = "require('assert').equal(require('fs').readFileSync('value', 'utf8'), '1')"


@needs_modules
def test_colours_as_character_references(cli, bare, broken):
    test = f"it('is \\x1b[32mgreen\\x1b[0m', () => {{}}); it('is one', () => {ONE});"
    mocha = f"{MODULES}/.bin/mocha --reporter xunit --reporter-option output={{report}} && grep -q '&#x1B;' {{report}}"
    check(cli, bare({"test/a.js": test, "value": "1"}, mocha), broken, "is one")


@needs_modules
def test_a_case_with_an_empty_name(cli, bare, broken):
    files = {
        "package.json": "{}",
        "a.test.js": f"test('', () => {{}}); test('is one', () => {ONE});",
        "value": "1",
    }
    check(cli, bare(files, f"JEST_JUNIT_TITLE={{title}} {JEST_JUNIT}"), broken, "is one")


PYTHON = {
    "test_a.py": "def test_é():\n    assert open('value').read() == '1'\ndef test_b():\n    pass\n",
    "value": "1",
}


def test_a_summary_among_the_reports(cli, bare, broken):
    summary = '<?xml version="1.0" encoding="UTF-8"?>\n<failsafe-summary result="null"><completed>2</completed></failsafe-summary>'
    test = "mkdir {report} && cp failsafe-summary.xml {report} && python -m pytest --junitxml={report}/TEST-a.xml"
    check(cli, bare(PYTHON | {"failsafe-summary.xml": summary}, test), broken, "test_é")


def test_a_report_in_utf_16(cli, bare, broken):
    test = "python -m pytest --junitxml=out || true; sed s/utf-8/utf-16/ out | iconv -f utf-8 -t utf-16 > {report}"
    check(cli, bare(PYTHON, test), broken, "test_é")


CATCH = """#include <catch2/catch_test_macros.hpp>
#include <fstream>
TEST_CASE("is one") { CHECK(std::ifstream("value").get() == '1'); }
TEST_CASE("may fail", "[!mayfail]") { CHECK(1 == 2); }
"""
TOOLS = Path(__file__).parents[2] / ".tools"


@pytest.fixture(scope="module")
def catch2(tmp_path_factory):
    if not (shutil.which("g++") and (TOOLS / "include/catch2").exists()):
        pytest.skip("g++ or Catch2 is not installed")
    program = tmp_path_factory.mktemp("catch2") / "tests"
    libraries = [
        f"-I{TOOLS}/include",
        f"-L{TOOLS}/lib",
        f"-Wl,-rpath,{TOOLS}/lib",
        "-lCatch2Main",
        "-lCatch2",
    ]
    subprocess.run(
        ["g++", "-std=c++17", "-xc++", "-", *libraries, "-o", program], input=CATCH, text=True, check=True
    )
    return program


def test_a_failure_that_is_expected(cli, bare, broken, catch2):
    check(cli, bare({"value": "1"}, f"{catch2} -r junit -o {{report}}"), broken, "is one")


@needs("prove")
def test_what_prove_prints(cli, bare, broken):
    files = {
        "t/a.t": "use Test::More tests => 2; ok 1; open my $f, 'value'; is <$f>, 1, 'is one';",
        "t/b.t": "use Test::More; ok 1, 'is one'; done_testing;",
        "t/later.t": "use Test::More skip_all => 'not yet';",
        "value": "1",
    }
    check(cli, bare(files, "prove -v"), broken, "is one")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("a + b", "a - b", "assert -1 == 5"), ("def add", "import gone\ndef add", "gone")],
)
def test_pytests_colours_do_not_reach_a_message(cli, repo, old, new, said):
    repo.on_main(
        {**CALCULATOR, ".github/autoresearch.yml": SETTINGS.replace("--junit", "--color=yes --junit")}
    )
    repo.edit(SOURCE, old, new)
    run = cli("regression", "--format", "json")
    assert (run.status, said in run.out, "#x1B" in run.out) == (1, True, False)
