import pytest

from autoresearch.ecosystems.registry import only
from tests.support.runners import needs

PYTHON = """\
import pytest
def helper():
    assert 1 == 2
class TestA:
    def test_bad(self):
        helper()
@pytest.mark.parametrize("x", ["a.b::c", "it's {report} $HOME"])
def test_each(x): pass
@pytest.mark.xfail
def test_known(): assert 0
@pytest.fixture
def messy():
    yield
    raise OSError
def test_twice(messy): assert 0
"""


def test_pytest(project):
    file = "tests/v1.2/test_a.py"
    project.write({file: PYTHON, "tests/test_b.py": "import nope"})
    results = project.run(project.detected())
    odd = f"{file}::test_each[it's {{report}} $HOME]"
    assert project.outcomes(results) == {
        f"{file}::TestA::test_bad": "fail",
        f"{file}::test_each[a.b::c]": "pass",
        odd: "pass",
        f"{file}::test_known": "skip",
        f"{file}::test_twice": "fail",
    }
    bad = results.cases[f"{file}::TestA::test_bad"]
    assert (bad.message, bad.at, bad.names) == ("assert 1 == 2", (file, 3), ("TestA", "test_bad"))
    assert results.cases[odd].family == f"{file}::test_each"
    [error] = results.errors
    assert (error.file, error.message) == ("tests/test_b.py", "ModuleNotFoundError: No module named 'nope'")
    assert not results.problem

    template = (
        'A=b python -m pytest -q -W ignore::UserWarning tests --ignore=x.py -k "not zz" --junitxml={report}'
    )
    again = project.run(only(template, [bad, results.cases[odd]], project.tree))
    assert set(again.cases) == {bad.id, odd, f"{file}::test_each[a.b::c]"}
    lost = bad.but(id="tests/test_b.py::test_lost", file="tests/test_b.py", names=("test_lost",))
    again = project.run(only(template, [bad, lost], project.tree))
    assert (list(again.cases), len(again.errors)) == ([bad.id], 1)


def test_pytest_with_its_rootdir_below_the_tree(project):
    project.write({"sub/pytest.ini": "[pytest]", "sub/test_a.py": "def test_a(): pass"})
    template = "python -m pytest sub --junitxml={report}"
    [case] = project.run(template).cases.values()
    assert case.id == "sub/test_a.py::test_a"
    assert list(project.run(only(template, [case], project.tree)).cases) == [case.id]


@pytest.mark.parametrize("leave", ["os._exit(0)", "pytest.exit('', 0)"])
def test_pytest_exits_early(project, leave):
    project.write({"test_a.py": f"import os, pytest\ndef test_a(): {leave}"})
    assert project.run(project.detected()).problem


NODE = r"""const {test, describe, it} = require('node:test');
describe('sum #1', () => {
  it("it's {report} (a\\b)\n # SKIP", () => {});
  it('bad', () => {
    throw Error('no');
  });
});
test('same', () => { throw Error('first') });
test('same', () => {});
test('outer', async t => { await t.test('inner', () => {}) });
test('later', {todo: true}, () => { throw Error() });
"""


@needs("node")
def test_node(project):
    project.write(
        {
            "package.json": '{"scripts": {"test": "node --test --test-reporter spec"}}',
            "test/a.test.js": NODE,
            "test/b.test.js": "require('nope')",
            "test/c.test.js": "const test = require('node:test'); test('x', () => process.exit(0))",
        }
    )
    results = project.run(project.detected())
    odd = r"sum #1::it's {report} (a\b)\n # SKIP"
    assert project.outcomes(results) == {
        odd: "pass",
        "sum #1::bad": "fail",
        "same": "fail",
        "same #2": "pass",
        "outer::inner": "pass",
        "outer": "pass",
        "later": "skip",
    }
    bad = results.cases["sum #1::bad"]
    assert (bad.message, bad.file, bad.at) == ("no", "test/a.test.js", ("test/a.test.js", 5))
    assert [error.file for error in results.errors] == ["test/b.test.js", "test/c.test.js"]
    assert "Cannot find module 'nope'" in results.errors[0].message
    assert not results.problem

    chosen = [results.cases[name] for name in (odd, "outer::inner")]
    again = project.outcomes(project.run(only(project.detected(), chosen, project.tree)))
    assert (again[odd], again["outer::inner"], again.get("same", "skip")) == ("pass", "pass", "skip")


GO = """package a
import "testing"
func TestGood(t *testing.T) {}
func TestSkip(t *testing.T) { t.Skip() }
func TestEach(t *testing.T) {
    t.Run("a b", func(t *testing.T) { t.Fatal("no") })
}
"""


@needs("go")
def test_go(project):
    project.write(
        {
            "go.mod": "module example.test/m\ngo 1.21\n",
            "a/a_test.go": GO,
            "b/b.go": "package b\nfunc F() { x() }",
            "b/b_test.go": "package b",
            "c/c_test.go": 'package c\nimport ("syscall"; "testing")\nfunc TestExit(t *testing.T) { syscall.Exit(0) }',
            "d/d_test.go": 'package d\nimport "testing"\nfunc TestPanic(t *testing.T) { panic("boom") }\nfunc TestLost(t *testing.T) {}',
            "e/e.go": "package e",
        }
    )
    results = project.run(project.detected())
    assert project.outcomes(results) == {
        "example.test/m/a::TestGood": "pass",
        "example.test/m/a::TestSkip": "skip",
        "example.test/m/a::TestEach": "fail",
        "example.test/m/a::TestEach/a_b": "fail",
        "example.test/m/c::TestExit": "fail",
        "example.test/m/d::TestPanic": "fail",
    }
    bad = results.cases["example.test/m/a::TestEach/a_b"]
    assert (bad.message, bad.file, bad.at) == ("a_test.go:6: no", "a/a_test.go", ("a/a_test.go", 6))
    assert [(error.id, error.file) for error in results.errors] == [("example.test/m/b", "b/b.go")]
    assert [case.id for case in results.unreached] == ["example.test/m/d::TestLost"]
    assert "example.test/m/c" in results.problem

    again = project.run(only(project.detected(), [bad], project.tree))
    assert (set(again.cases), again.errors, again.problem) == ({bad.id, bad.family}, (), "")


RUST = """/// ```
/// assert!(true);
/// ```
pub fn f() {}
#[cfg(test)]
mod t {
    #[test] fn bad() { assert_eq!(1, 2) }
    #[test] #[ignore = "why"] fn later() {}
    #[test] #[should_panic] fn panics() { panic!() }
}
"""


@needs("cargo")
def test_cargo(project):
    project.write(
        {
            "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"',
            "src/lib.rs": RUST,
            "tests/e.rs": "#[test] fn leaves() { std::process::exit(0) }",
        }
    )
    results = project.run(f"RUST_TEST_THREADS=1 {project.detected()}")
    assert project.outcomes(results) == {
        "m/src/lib.rs::t::bad": "fail",
        "m/src/lib.rs::t::later": "skip",
        "m/src/lib.rs::t::panics": "pass",
        "e/tests/e.rs::leaves": "fail",
        "src/lib.rs::f (doc)": "pass",
    }
    bad = results.cases["m/src/lib.rs::t::bad"]
    assert (bad.file, bad.at) == ("src/lib.rs", ("src/lib.rs", 7))
    assert bad.message.endswith("right: 2")
    assert "tests/e.rs" in results.problem

    for template in (project.detected(), "cargo test --no-fail-fast t:: -- --test-threads 1"):
        again = project.run(only(template, [bad], project.tree))
        assert (list(again.cases), again.problem) == ([bad.id], "")

    project.write({"src/lib.rs": "pub fn f() { x() }"})
    broken = project.run(project.detected())
    assert ([error.at for error in broken.errors], broken.problem) == ([("src/lib.rs", 1)], "")
