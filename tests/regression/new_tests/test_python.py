"""A change's new tests on the base's code, with pytest and unittest."""

import json
import shutil

import pytest

from tests.support.calculator import CALCULATOR, PYTEST, SOURCE, TESTS, gate

CODE, OLD = CALCULATOR[SOURCE], CALCULATOR[TESTS]
FIXED = {SOURCE: CODE.replace("a / 2", "abs(a) / 2") + "\ndef triple(a):\n    return 3 * a\n"}
BITES = "\ndef test_negative():\n    assert half(-2) == 1\n"
IDLE = "\ndef test_idle():\n    assert add(1, 1) == 2\n"
TRIPLE = "\ndef test_triple():\n    assert triple(1) == 3\n"
IMPORTS = "from calc import add, half\n"
BOTH = {"test_negative": "assertion", "test_idle": "passes"}


@pytest.mark.parametrize("options", [(), ("--sandbox",)])
def test_one_run_tells_which_fail_without_the_change(project, tried, options):
    if options and not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    assert tried(FIXED | {TESTS: OLD + BITES, "tests/test_more.py": IMPORTS + IDLE}, *options) == (BOTH, 4)


def test_a_cached_base_is_set_up_for_them(project, tried):
    assert tried(FIXED) == ({}, 2)
    assert tried({"tests/test_more.py": IMPORTS + BITES + IDLE}) == (BOTH, 2)


@pytest.mark.parametrize(
    "edit",
    [
        {TESTS: None, "tests/test_moved.py": OLD},
        {TESTS: OLD.replace("test_add", "test_sum")},
        {TESTS: OLD.replace("add(2, 3) == 5", "add(3, 3) == 6")},
    ],
)
def test_a_moved_renamed_or_edited_test_is_not_new(project, tried, edit):
    assert tried(FIXED | edit) == ({}, 3)


def test_ids_that_vary_or_come_from_the_code_are_not_new(bare, tried):
    tests = """import os, pytest, calc
@pytest.mark.parametrize("x", [os.urandom(4).hex(), *calc.UNITS])
def test_x(x): pass
"""
    bare({"calc.py": "UNITS = ['m']", "test_a.py": tests}, PYTEST)
    assert tried({"calc.py": "UNITS = ['m', 'km']"}) == ({}, 2)


def test_a_test_that_the_base_could_not_load_is_not_new(bare, tried):
    bare(
        CALCULATOR | {"tests/test_more.py": "from calc import triple\n" + TRIPLE},
        f"{PYTEST} --continue-on-collection-errors",
    )
    assert tried(FIXED) == ({}, 2)


@pytest.mark.parametrize(
    ("imports", "more"),
    [
        ("from calc import add, triple, half\n", {}),
        ("from calc import (\n    add,\n    half,\n    triple as triple,\n)\n", {}),
        (IMPORTS + "from calc.more import triple\n", {"src/calc/more.py": "from . import triple"}),
        (IMPORTS + "import calc\ntriple = calc.triple\n", {}),
        (IMPORTS + "from helper import triple\n", {"tests/helper.py": "from calc import triple"}),
    ],
)
def test_a_new_import_fails_only_the_tests_that_use_it(project, tried, imports, more):
    shadows = "\ndef test_shadow():\n    triple = {}\n    assert not triple\n"
    results, _ = tried(FIXED | more | {"tests/test_more.py": imports + TRIPLE + BITES + IDLE + shadows})
    assert results == BOTH | {"test_triple": "did not load", "test_shadow": "passes"}


def test_a_file_that_does_not_load_costs_no_second_run_if_all_its_tests_are_explained(project, tried):
    files = {"tests/test_a.py": "from calc import triple\n" + TRIPLE, "tests/test_b.py": IMPORTS + IDLE}
    assert tried(FIXED | files) == ({"test_triple": "did not load", "test_idle": "passes"}, 3)


def test_a_conftest_that_imports_something_new_stops_only_its_users(project, tried):
    conftest = "import pytest\nfrom calc import triple\n@pytest.fixture\ndef three():\n    return triple(1)\n"
    tests = OLD + "\ndef test_three(three):\n    assert three == 3\n" + IDLE
    results, _ = tried(FIXED | {"tests/conftest.py": conftest, TESTS: tests})
    assert results == {"test_three": "did not load", "test_idle": "passes"}


def test_a_package_that_only_the_change_installs_leaves_the_result_unknown(bare, tried):
    settings = "regression:\n  setup: sh install.sh\n  test: PYTHONPATH=$PYTHONPATH:site " + PYTEST
    repo = bare(CALCULATOR | {"install.sh": "mkdir site"})
    repo.on_main({".github/autoresearch.yml": settings})
    tests = IMPORTS + "import faker\ndef test_top():\n    assert faker.ONE\n" + IDLE
    lazy = "def test_lazy():\n    import faker\n"
    files = {"tests/test_a.py": tests, "tests/test_b.py": lazy}
    results, _ = tried(files | {"install.sh": "mkdir site; echo ONE = 1 > site/faker.py"})
    assert results == {"test_top": None, "test_lazy": None, "test_idle": "passes"}


def test_skips_are_unknown_and_errors_are_told_from_assertions(project, tried):
    tests = """import calc, pytest
@pytest.mark.skip
def test_never(): pass
@pytest.mark.skipif(not hasattr(calc, "triple"), reason="old")
def test_guarded(): pass
def test_throws(): calc.triple(1)
"""
    results, _ = tried(FIXED | {"tests/test_a.py": tests})
    assert results == {"test_never": None, "test_guarded": None, "test_throws": "error"}


@pytest.mark.parametrize(
    ("old", "new", "results"),
    [
        ("(2, 1)", "(-2, 1), (2, 1)", {"test_half[-2-1]": "assertion"}),
        ("([2], 1), ([4], 2)", "([-2], 1), ([2], 1), ([4], 2)", {"test_half[a0-1]": "assertion"}),
        ("([2], 1), ([4], 2)", "([6], 3), ([2], 1), ([4], 2)", {"test_half[a0-3]": "passes"}),
    ],
)
def test_a_new_case_counts_even_if_it_takes_an_older_id(bare, tried, old, new, results):
    tests = f"""{IMPORTS}import pytest
@pytest.mark.parametrize("a, b", [%s])
def test_half(a, b):
    assert half(a[0] if isinstance(a, list) else a) == b
"""
    bare(CALCULATOR | {TESTS: tests % old}, PYTEST)
    assert tried(FIXED | {TESTS: tests % new})[0] == results


@pytest.mark.parametrize("folder", ["tests/cases", "test-data", "samples"])
def test_cases_come_with_their_data(bare, tried, folder):
    tests = f"""{IMPORTS}import pathlib, pytest
@pytest.mark.parametrize("path", sorted(pathlib.Path("{folder}").iterdir()), ids=lambda path: path.stem)
def test_file(path):
    assert half(int(path.read_text())) == 1
"""
    bare(CALCULATOR | {TESTS: tests, f"{folder}/two.txt": "2"}, PYTEST)
    results, _ = tried(FIXED | {f"{folder}/minus.txt": "-2", f"{folder}/plus.txt": "+2"})
    assert results == {"test_file[minus]": "assertion", "test_file[plus]": "passes"}


def test_the_codes_own_data_stays_with_the_change(project, tried):
    tests = "def test_ships():\n    open('src/calc/units.json').close()\n"
    assert tried({"src/calc/units.json": "{}", "tests/test_a.py": tests})[0] == {"test_ships": "error"}


def test_doctests_run_on_the_old_code(bare, tried, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS")
    bare(CALCULATOR, PYTEST.replace("-p no:doctest", "--doctest-modules"))
    code = FIXED[SOURCE]
    for line, example in {
        "a + b": "add(1, 1)\n    2",
        "abs(a)": "half(-2)\n    1.0",
        "3 *": "triple(1)\n    3",
    }.items():
        code = code.replace(f"    return {line}", f'    """\n    >>> {example}\n    """\n    return {line}')
    results, _ = tried({SOURCE: code})
    assert results == {"calc.add": "passes", "calc.half": "assertion", "calc.triple": "did not load"}


def test_a_test_keeps_the_state_that_those_before_it_leave(bare, tried):
    tests = "SEEN = []\ndef test_first():\n    SEEN.append(1)\n"
    bare({"test_a.py": tests}, PYTEST)
    assert tried({"test_a.py": tests + "def test_next():\n    assert SEEN\n"})[0] == {"test_next": "passes"}


def test_a_hang_on_the_base_is_narrowed_to_its_test(bare, tried, monkeypatch):
    monkeypatch.setattr(
        "autoresearch.regression.new_tests.base_suite.timeout_for", lambda seconds: 1 + 3 * seconds
    )
    bare(CALCULATOR | {SOURCE: CODE + "def stop():\n    while True: pass\n"}, PYTEST)
    tests = "from calc import *\ndef test_stops():\n    stop()\n" + IDLE
    results, _ = tried({SOURCE: CODE + "def stop(): pass\n", "tests/test_a.py": tests})
    assert results == {"test_stops": "error", "test_idle": "passes"}


def test_with_no_runs_left_the_verdict_stands(project, tried, cli):
    files = FIXED | {"tests/test_more.py": IMPORTS + BITES}
    assert tried(files, "--max-runs", "2") == ({"test_negative": None}, 2)
    assert "max_runs" in gate(cli("regression", "--full", "--max-runs", "2"))["new_tests"][0]["reason"]


def test_unittest_and_a_set_up_method_that_needs_the_change(bare, tried):
    case = "class %s(unittest.TestCase):\n    def setUp(self):\n        self.x = %s\n    def test_%s(self):\n        self.assertEqual(self.x, %s)\n"
    tests = "import unittest\nfrom calc import *\n" + case % ("Old", "add(1, 2)", "old", 3)
    bare(
        {"calc.py": CODE, "test_calc.py": tests},
        'python "$AUTORESEARCH_REPORTERS/unittest_junit.py" {report} -m unittest',
    )
    tests += "from calc import triple\n" + case % ("New", "triple(1)", "triple", 3)
    tests += case % ("Fix", "half(-2)", "negative", 1) + case % ("Idle", "1", "idle", 1)
    assert tried({"calc.py": FIXED[SOURCE], "test_calc.py": tests})[0] == BOTH | {
        "test_triple": "did not load"
    }


def test_new_cases_are_run_though_an_older_test_needs_the_change(bare, tried):
    tests = (
        IMPORTS
        + "import pytest\n@pytest.mark.parametrize('a', [%s])\ndef test_half(a):\n    assert half(a) > 0\n"
    )
    bare(CALCULATOR | {TESTS: tests % "2" + IDLE}, PYTEST)
    edited = IDLE.replace("add(1, 1) == 2", "triple(1) == 3")
    results, _ = tried(FIXED | {TESTS: "from calc import triple\n" + tests % "2, -2, 4" + edited})
    assert results == {"test_half[-2]": "assertion", "test_half[4]": "passes"}


def test_a_setting_of_the_runner_that_the_base_lacks_is_no_failure(bare, tried):
    bare(CALCULATOR, f"{PYTEST} --strict-markers")
    tests = "import pytest\n@pytest.mark.slow\ndef test_slow(): pass\n"
    assert tried({"pytest.ini": "[pytest]\nmarkers = slow", "tests/test_a.py": tests})[0] == {
        "test_slow": None
    }


def test_a_package_with_the_name_of_a_new_module_is_not_the_changes_own(bare, tried):
    repo = bare(CALCULATOR | {"install.sh": "mkdir site"})
    settings = f"regression:\n  setup: sh install.sh\n  test: PYTHONPATH=$PYTHONPATH:site {PYTEST}"
    repo.on_main({".github/autoresearch.yml": settings})
    files = {"src/calc/faker.py": "", "tests/test_a.py": "import faker\ndef test_a():\n    assert faker\n"}
    assert tried(files | {"install.sh": "mkdir site; touch site/faker.py"})[0] == {"test_a": None}


def test_an_inherited_test_is_new_in_each_class(bare, tried):
    base = f"{IMPORTS}class Checks:\n    def test_old(self): pass\n"
    heir = "from test_base import Checks\nclass TestHeir(Checks): pass\n"
    bare(CALCULATOR | {"tests/test_base.py": base, "tests/test_heir.py": heir}, PYTEST)
    base += "    def test_negative(self):\n        assert half(-2) == 1\n"
    assert tried(FIXED | {"tests/test_base.py": base})[0] == {"test_negative": "assertion"}


def test_a_test_that_moves_to_another_suite_is_not_new(bare, tried):
    stays, moves = "def test_stays(): pass\n", "def test_moves():\n    assert 1\n"
    repo = bare({"a/test_a.py": stays + moves, "b/test_b.py": stays})
    suites = [{"folder": folder, "test": PYTEST} for folder in "ab"]
    repo.on_main({".github/autoresearch.yml": json.dumps({"regression": {"suites": suites}})})
    assert tried({"a/test_a.py": stays, "b/test_b.py": stays + moves})[0] == {}


def test_uncommitted_tests_are_tried_with_their_untracked_data(project, cli):
    tests = f"{IMPORTS}def test_read():\n    assert add(int(open('tests/one.dat').read()), 1) == 2\n"
    project.write({"tests/test_a.py": tests, "tests/one.dat": "1"})
    assert [test["fails_on_base"] for test in gate(cli("regression"))["new_tests"]] == [False]


def test_a_test_file_of_an_unusual_name_comes_whole(bare, tried):
    bare({"calc.py": CODE, "checks.py": OLD}, f"{PYTEST} checks.py")
    tests = OLD + "def two():\n    return 2\ndef test_two():\n    assert half(two()) == 1\n"
    assert tried({"checks.py": tests})[0] == {"test_two": "passes"}


def test_a_helper_that_does_not_load_still_serves_the_tests_that_need_nothing_new(project, tried):
    helper = "from calc import triple\ndef three():\n    return triple(1)\ndef two():\n    return 2\n"
    tests = "from helper import three, two\ndef test_three():\n    three()\ndef test_two():\n    two()\n"
    results, _ = tried(FIXED | {"tests/helper.py": helper, "tests/test_a.py": tests})
    assert results == {"test_three": "did not load", "test_two": "passes"}
