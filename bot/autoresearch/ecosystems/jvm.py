"""Java and its kin, with Maven or Gradle."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial

from autoresearch.ecosystems.command_line import quote
from autoresearch.ecosystems.formats.junit import JVM_SUFFIXES
from autoresearch.ecosystems.formats.jvm_reports import read_jvm_reports
from autoresearch.ecosystems.interface import (
    REPORTERS,
    TOOLS,
    Ecosystem,
    ReportFormat,
    SuiteCommands,
    TestRunner,
    Toolchain,
    version_file,
)
from autoresearch.ecosystems.project import Project, TestJob
from autoresearch.ecosystems.results import CaseResult
from autoresearch.ecosystems.scripts import ScriptCall
from autoresearch.ecosystems.tested_tree import TestedTree
from autoresearch.values import unique

_TEST_MODULES = r"[a-z0-9](?:Tests?|TestCase|Spec|IT)\.(?:java|kt|scala|groovy)$"
_SOURCE_SET = re.compile(r"(?:^|/)src/(test|\w+Test)/")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BUILD_SCRIPTS = ("build.gradle", "build.gradle.kts")
_MODULE = re.compile(r"<(?:module|subproject)>\s*+([^<\s]++)")
_IGNORE_FAILURES = "-Dmaven.test.failure.ignore"
_MAY_MATCH_NONE = "-Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"
_INIT_SCRIPT = f'-I "${REPORTERS}/run-all-tests.gradle"'
_ONLY = "-Dautoresearch.only="
_NOT_FOR_TESTS = re.compile(
    r"release|sign|gpg|deploy|publish|sonar|cover|jacoco|native|docker|skip|fast", re.I
)
_SKIPS_TESTS = re.compile(r"-D(?:skipTests|maven\.test\.skip)(?:=true)?")


def _runs_tests(program: str, goals: str, call: ScriptCall) -> bool:
    return (
        posixpath.basename(call.words[0]) in (program, f"{program}w")
        and any(re.fullmatch(goals, word) for word in call.words)
        and not any(map(_SKIPS_TESTS.fullmatch, call.words))
    )


def _maven_job(project: Project) -> TestJob | None:
    return project.test_job(partial(_runs_tests, "mvn", "test|package|verify|install"))


def _gradle_job(project: Project) -> TestJob | None:
    return project.test_job(partial(_runs_tests, "gradle", r"test|check|build|\w+Test"))


def _maven(project: Project) -> SuiteCommands:
    job = _maven_job(project)
    words = job.test.words if job else ()
    poms = "".join(project.read(path) for path in project.paths if posixpath.basename(path) == "pom.xml")
    goal = "test"
    if {"verify", "install"} & {*words} and "maven-failsafe-plugin" in poms:
        goal = "verify"
    elif "<modules>" in poms and re.search(r"test-jar|maven-shade-plugin|>maven-plugin<|moditect", poms):
        # One module needs what another has only once it is packaged.
        goal = "package"
    named = ",".join(re.findall(r"(?<!\S)(?:-P ?|--activate-profiles[ =])([\w.,-]++)(?!\S)", " ".join(words)))
    profiles = ",".join(name for name in named.split(",") if name and not _NOT_FOR_TESTS.search(name))
    start = f"mvn -B {goal}" + f" -P{profiles}" * bool(profiles)
    uncached = " -Dmaven.build.cache.enabled=false" * ("build-cache" in project.read(".mvn/extensions.xml"))
    # Surefire fetches its JUnit provider only once it has found a class of tests.
    setup = f"{start} '-Dtest=*Test*#noSuchTest' {_MAY_MATCH_NONE}" + " -DskipITs" * (goal == "verify")
    test = f"{start} --fail-at-end {_IGNORE_FAILURES}{uncached}"
    return SuiteCommands("maven", f"{setup} || true", test, job=job)


def _gradle(project: Project) -> SuiteCommands:
    job = _gradle_job(project)
    words = job.test.words if job else ()
    sets = {found[1] for path in project.paths if (found := _SOURCE_SET.search(path))}
    others = sets - {"test", "androidTest"}
    is_checked = "commonTest" in sets or (others and {"check", "build"} & {*words})
    tasks = " ".join(["check" if is_checked else "test", *sorted(others & {*words})])
    test = f"gradle {tasks} --continue --no-daemon {_INIT_SCRIPT}"
    return SuiteCommands("gradle", f"{test} {_ONLY}noSuchTest || true", test, job=job)


def _detect(project: Project) -> SuiteCommands | None:
    sources = (path for path in project.paths if path.endswith(JVM_SUFFIXES))
    if not any(
        re.search(_TEST_MODULES, path) or (_SOURCE_SET.search(path) and "androidTest" not in path)
        for path in sources
    ):
        return None
    has_gradle = not project.paths.isdisjoint((*_SETTINGS, *_BUILD_SCRIPTS))
    if "pom.xml" in project.paths and not (has_gradle and _gradle_job(project) and not _maven_job(project)):
        return _maven(project)
    return _gradle(project) if has_gradle else None


def _maven_modules(project: Project) -> set[str]:
    found, pending = {"."}, ["."]
    while pending:
        named = _MODULE.findall(project.read(f"{(folder := pending.pop())}/pom.xml"))
        new = {posixpath.normpath(f"{folder}/{name.removesuffix('pom.xml')}") for name in named} - found
        found, pending = found | new, [*pending, *new]
    return found


def _reaches(project: Project, folder: str) -> bool:
    """Gradle's settings are a program, so any folder with none of its own may be a part of the build."""
    below = project.at(folder).paths
    has_settings = not project.paths.isdisjoint(_SETTINGS)
    is_part = has_settings and below.isdisjoint(_SETTINGS) and not below.isdisjoint(_BUILD_SCRIPTS)
    return is_part or folder in _maven_modules(project)


def _wrapper(program: str, project: Project) -> str:
    """A wrapper downloads the version that the project pins. Where it cannot, the machine's own has to do."""
    home = next((above for above in project.upwards() if f"{program}w" in above.paths), None)
    if home is None:
        return ""
    wrapper, link = f'"$PWD"/{quote(home.from_root(f"{program}w"))}', f'"${TOOLS}/bin/{program}"'
    return (
        f'if (cd {quote(f"./{home.folder}")} && bash ./{program}w --version); then mkdir -p "${TOOLS}/bin"; '
        f"""printf '#!/usr/bin/env bash\\nexec bash %q "$@"\\n' {wrapper} >{link}; chmod +x {link}; fi"""
    )


def _classes(cases: Sequence[CaseResult]) -> list[str]:
    """Empty if any has no plain name. A method's name in a report need not be the one in its source."""
    names = unique(case.id.partition("::")[0] for case in cases)
    is_plain = all(re.fullmatch(r"[\w.$]+", name) for name in names) and all(
        c.names and c.file for c in cases
    )
    return names if is_plain else []


def _select_maven(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    names = _classes(cases)
    # Failsafe's tests would be run by Surefire, without what is started for them.
    if not names or {"verify", "install"} & {*words} or any(word.startswith("-Dtest=") for word in words):
        return None
    names = unique([*(name.partition("$")[0] for name in names), *names])
    return [*words, quote(f"-Dtest={','.join(names)}"), _MAY_MATCH_NONE]


def _select_gradle(words: list[str], cases: Sequence[CaseResult], _: TestedTree) -> list[str] | None:
    names = _classes(cases)
    return [*words, quote(_ONLY + ",".join(names))] if names and _INIT_SCRIPT in " ".join(words) else None


_MAVEN = TestRunner(
    "maven",
    "mvnw?",
    _select_maven,
    flag=_IGNORE_FAILURES,
    discard_build=r"find . \( -path '*/target/classes' -o -path '*/target/test-classes' \) -prune "
    "-exec rm -rf {} +",
)
_TOOLCHAIN = Toolchain(
    "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0",
    lambda project: {"distribution": "temurin"} | version_file("java-version-file", ".java-version")(project),
    version_input="java-version",
    version_command="java --version",
    usual_version="21",
)
JVM = Ecosystem(
    "Java",
    suffixes=JVM_SUFFIXES,
    test_modules=_TEST_MODULES,
    detect=_detect,
    manifests=("pom.xml", *_BUILD_SCRIPTS, *_SETTINGS),
    reaches=_reaches,
    programs={program: partial(_wrapper, program) for program in ("mvn", "gradle")},
    runners=(_MAVEN, TestRunner("gradle", "gradlew?", _select_gradle)),
    reports=(
        ReportFormat(
            "junit",
            rf"(?s)\A(?!.*\{{report\}}).*?(?:{re.escape(_IGNORE_FAILURES)}(?!\S)|{re.escape(_INIT_SCRIPT)})",
            read_jvm_reports,
        ),
    ),
    toolchains=(_TOOLCHAIN,),
    declares_plainly=False,
    beside_make="mvnw?|gradlew?",
)
