import shlex

import pytest

from autoresearch.ecosystems.detection import detect
from autoresearch.ecosystems.project import Project
from autoresearch.ecosystems.registry import is_test_file, only
from autoresearch.ecosystems.results import CaseOutcome, CaseResult

CASE = CaseResult(id="a.test.js::a (1)::b", outcome=CaseOutcome.FAIL, file="a.test.js", names=("a (1)", "b"))


def detected(files):
    return detect(Project.root(files, files.__getitem__))


def test_only_ecosystems_with_tests_are_detected():
    files = {"go.mod": "", "Cargo.toml": "", "src/lib.rs": "", "package.json": "{}", "x/y/test_a.py": ""}
    assert detected(files) == []
    files |= {"a_test.go": "", "src/a.rs": "#[test]", "test/a.js": "import 'node:test'", "test_a.py": ""}
    assert [found.runner for found in detected(files)] == ["pytest", "node", "go", "cargo"]


def test_test_files():
    tests = ["a/conftest.py", "tests/data/a.json", "a_test.go", "a/b.spec.tsx", "a/__snapshots__/b.snap"]
    assert all(map(is_test_file, tests))
    assert not any(map(is_test_file, ["latest.js", "contest/a.py", "src/testing.py", "src/lib.rs"]))


@pytest.mark.parametrize(
    ("template", "words"),
    [
        (
            "npx jest src -t old --roots a b --json",
            ["npx", "jest", r"/a\.test\.js$", "--roots", "a", "b", "--json"],
        ),
        ("vitest run --globals src -c v.js", ["vitest", "run", "./a.test.js", "--globals", "-c", "v.js"]),
    ],
)
def test_only_in_javascript(project, template, words):
    project.write({"a.test.js": ""})
    pattern = r"--testNamePattern=^ ?(?:a \(1\)(?: | > )b)$"
    assert shlex.split(only(template, [CASE], project.tree)) == [*words, pattern]


@pytest.mark.parametrize(
    "template",
    ["make jest", "cd a && jest", "jest | tee a", "jest\nls", "jest 'a", "npm test", "npx jest a && jest"],
)
def test_only_refuses_what_it_does_not_know(project, template):
    project.write({"a.test.js": ""})
    assert only(template, [CASE], project.tree) is None


@pytest.mark.parametrize(
    "change", [{"names": ("a" * 100_000,)}, {"names": ("\0",)}, {"file": "../a.test.js"}]
)
def test_only_refuses_what_it_cannot_say(project, change):
    project.write({"a.test.js": ""})
    assert only("jest", [CASE.but(**change)], project.tree) is None
