"""CMake projects with no settings, built and run for real."""

import pytest

from tests.support.calculator import STABLE, gate, outcome
from tests.support.runners import needs

pytestmark = needs("cmake")

SOURCE, LIST = "calc.c", "tests/CMakeLists.txt"
ADDS = (
    "add_executable(adder test_add.c)\ntarget_link_libraries(adder calc)\nadd_test(NAME adds COMMAND adder)\n"
)
STAYS = "add_test(NAME stays COMMAND true)\n"
CALC = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.21)
project(calc C)
option(CALC_BUILD_TESTS "Build the tests" OFF)
add_library(calc calc.c)
if(CALC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
""",
    SOURCE: "int add(int a, int b) { return a + b; }\n",
    LIST: ADDS + STAYS,
    "tests/test_add.c": "int add(int, int);\nint main(void) { return add(1, 2) != 3; }\n",
}


def test_a_broken_test_is_named_with_its_file(cli, bare, broken):
    bare(CALC).edit(SOURCE, "a + b", "a - b" if broken else "b + a")
    run = cli("regression")
    assert outcome(run) == ((1, "UNSTABLE", {"regression": ["adds"]}) if broken else STABLE)
    assert [test["path"] for test in gate(run)["tests"]] == ["tests/test_add.c"] * broken


def test_a_compile_error_is_a_regression_in_the_compilers_words(cli, bare):
    bare(CALC).edit(SOURCE, "a + b", "a + c")
    test = gate(run := cli("regression"))["tests"][0]
    assert (run.status, test["path"], test["line"], "undeclared" in test["message"]) == (1, SOURCE, 1, True)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({LIST: STAYS, "tests/test_add.c": None}, 0),
        ({LIST: f"{ADDS}{STAYS}set_tests_properties(adds PROPERTIES DISABLED TRUE)\n"}, 0),
        ({LIST: ADDS.replace("adder test", "adder EXCLUDE_FROM_ALL test") + STAYS}, 1),
        ({"CMakeLists.txt": CALC["CMakeLists.txt"].replace("enable_testing()", "")}, 1),
    ],
    ids=["deleted", "disabled", "no longer built", "none are found"],
)
def test_a_test_that_no_longer_runs(cli, bare, change, status):
    bare(CALC).commit(change)
    found, _, classes = outcome(cli("regression"))
    assert (found, "adds" in classes["regression" if status else "removed"]) == (status, True)


def test_a_project_in_which_ctest_finds_nothing_is_not_stable(cli, bare):
    bare(CALC | {LIST: f"if(WIN32)\n{ADDS}endif()\n"}).edit(SOURCE, "a + b", "a - b")
    run = cli("regression")
    assert (run.status, "found no tests" in gate(run)["reason"]) == (3, True)


def test_each_commit_of_a_bisection_has_its_own_build(cli, bare):
    """CMake never takes a copied file away again."""
    copies = "file(GLOB data *.dat)\nfile(COPY ${data} DESTINATION .)\nadd_test(NAME tidy COMMAND test ! -e a.dat)\n"
    repo = bare(CALC | {LIST: copies})
    repo.commit({"a.txt": "a"})
    repo.commit({"tests/a.dat": "a"})
    culprit = repo.git("rev-parse", "HEAD").strip()
    repo.commit({"b.txt": "b"})
    [test] = gate(cli("regression", "--reruns", "2"))["tests"]
    assert culprit[:7] in str(test["first_bad"])
