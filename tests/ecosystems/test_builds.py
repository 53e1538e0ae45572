"""What is detected for Ruby, CMake, Maven and Gradle, and how their builds' results are read."""

import pytest

from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import only
from autoresearch.ecosystems.results import CaseOutcome, CaseResult

TESTED = "project(calc C)\nenable_testing()\nadd_test(NAME a COMMAND a)\n"
CMAKE = {"CMakeLists.txt": TESTED}
MAVEN = {"pom.xml": "<project/>", "src/test/java/a/ATest.java": ""}
GRADLE = {"build.gradle.kts": "", "src/test/kotlin/a/ATest.kt": ""}
MVN = "mvn -B test -Dmaven.test.failure.ignore"


def suites(files):
    return detect(Project.root(files, files.__getitem__))


def workflow(script):
    return {".github/workflows/ci.yml": f"on: push\njobs: {{a: {{steps: [{{run: '{script}'}}]}}}}"}


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"CMakeLists.txt": "project(a)\n# add_test(a a)\nadd_library(a a.c)"}, []),
        ({"CMakeLists.txt": f"{TESTED}pybind11_add_module(a a.cpp)", "a.cpp": ""}, []),
        ({"CMakeLists.txt": "project(a)\nadd_subdirectory(deps/b)", "deps/b/CMakeLists.txt": TESTED}, []),
        ({"CMakeLists.txt": "project(a)", "test/CMakeLists.txt": TESTED}, ["ctest in test"]),
        (CMAKE | {"test/CMakeLists.txt": TESTED.replace("calc", "b") + "find_package(calc)"}, ["ctest in ."]),
        (CMAKE | {"Makefile": "test:\n\t./run-tests\n"}, ["ctest in .", "make in ."]),
        (CMAKE | {"Makefile": "test:\n\tcmake -B b\n\tcd b && ctest\n"}, ["ctest in ."]),
        (CMAKE | {"Makefile": "test:\n\t./run-tests\n"} | workflow("make test"), ["make in ."]),
        (
            CMAKE | {"Makefile": "test:\n\t./run-tests\n"} | workflow("cd b; cmake ..; make test"),
            ["ctest in ."],
        ),
        ({"pom.xml": "", "src/main/java/A.java": ""}, []),
        (MAVEN | GRADLE | workflow("./gradlew build"), ["gradle in ."]),
        (
            {f"{folder}/{path}": text for folder in "ab" for path, text in MAVEN.items()}
            | {"pom.xml": "<modules><module>a</module></modules>"},
            ["maven in .", "maven in b"],
        ),
        ({"Gemfile": "gem 'jekyll'", "test/helper.rb": ""}, []),
    ],
)
def test_which_suites_are_found(files, found):
    assert [f"{suite.runner} in {suite.folder}" for suite in suites(files)] == found


OPTIONS = """project(a)
option(A_BUILD_TESTS "" OFF)
option(A_FUZZ_TESTS "" OFF)
option(A_UTILS "" OFF)
option(A_TLS "" OFF)
option(A_FAST "" OFF)
if(A_UTILS)
  add_test(b b)
endif()
if(A_TLS)
  find_package(OpenSSL REQUIRED)
  add_test(c c)
endif()
"""


@pytest.mark.parametrize(
    ("files", "part"),
    [
        ({"CMakeLists.txt": OPTIONS}, "-build -DA_BUILD_TESTS=ON -DA_UTILS=ON &&"),
        (
            {"CMakeLists.txt": OPTIONS} | workflow("cmake -B b -DA_FAST=ON -DCMAKE_C_COMPILER=clang"),
            "-DA_UTILS=ON -DA_FAST=ON &&",
        ),
        ({"CMakeLists.txt": f"{TESTED}add_custom_target(tests DEPENDS a)"}, "--target all tests &&"),
        (
            MAVEN | {"pom.xml": "maven-failsafe-plugin"} | workflow("mvn verify -Pit,sign"),
            "verify -Pit --fail",
        ),
        (GRADLE | {"src/slowTest/java/B.java": ""} | workflow("./gradlew build"), "gradle check "),
        (
            dict.fromkeys(["Gemfile", "bin/rails", "config/application.rb", "test/a_test.rb"], ""),
            "rails test",
        ),
        ({"Rakefile": "Rake::TestTask.new(:spec) # minitest", "spec/a_spec.rb": ""}, "} rake spec"),
    ],
)
def test_the_command_follows_the_project(files, part):
    [suite] = suites(files)
    assert part in suite.test


def test_a_rerun_still_builds(tmp_path):
    [suite] = suites(CMAKE)
    cases = [CaseResult(id=name, outcome=CaseOutcome.FAIL) for name in ("a.b", "c")]
    assert only(suite.test, cases, tmp_path) == rf"{suite.test} -R '^(a\.b|c)$'"


def test_googletests_cases_are_found_in_their_files(project):
    project.write(
        {"a.cc": "TEST(Sum, Adds) {}\nTEST_P(Sum, DISABLED_Each) {}", "b.cc": 'TEST_CASE("it adds") {}'}
    )
    cases = "".join(f'<testcase name="{name}"/>' for name in ("Sum.Adds", "All/Sum.Each/0", "it adds"))
    project.report.write_text(f"<testsuite>{cases}</testsuite>")
    results = project.printed("ctest --output-junit {report}")
    assert [case.file for case in results.cases.values()] == ["a.cc", "a.cc", "b.cc"]


@pytest.mark.parametrize(
    ("printed", "status", "problem"),
    [
        ("[ERROR] COMPILATION ERROR :\n[ERROR] b/B.java:[3,1] cannot find symbol", 1, "cannot find symbol"),
        ("[ERROR] The forked VM terminated without properly saying goodbye.", 0, "did not finish"),
    ],
)
def test_one_modules_report_does_not_excuse_anothers_failure(project, printed, status, problem):
    report = '<testsuite><testcase classname="a.ATest" name="adds"/></testsuite>'
    project.write({"a/target/surefire-reports/TEST-a.ATest.xml": report})
    results = project.printed(MVN, printed, status=status)
    assert (list(results.cases), problem in results.problem) == (["a.ATest::adds"], True)
