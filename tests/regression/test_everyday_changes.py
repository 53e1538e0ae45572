"""Refactorings that must get through, and the same kinds of edit with a fault behind them, which must not."""

import pytest

from tests.support.calculator import gate
from tests.support.runners import JEST_JUNIT, MODULES, needs, needs_modules

pytestmark = [needs("node"), needs("go"), needs("cargo"), needs("prove"), needs_modules]

PYTEST = {"calc.py": "def add(a, b):\n    return a + b\n", "test_steady.py": "def test_steady():\n    pass\n"}
JEST = f"{MODULES}/.bin/jest -i --json --outputFile={{report}}"
MOCHA = f"{MODULES}/.bin/mocha --reporter xunit --reporter-option output={{report}}"
JS = {
    "package.json": "{}",
    "calc.js": "exports.add = (a, b) => a + b",
    "test/steady.test.js": "it('is steady', () => {})",
}
ADDS = "require('assert').equal(require('../calc').add(1, 2), 3)"
NODE = "const { test, describe } = require('node:test');\n"
GO = {"go.mod": "module m.test/m\ngo 1.21\n", "a.go": "package m\nfunc Add(a, b int) int { return a + b }\n"}
GO_TEST = 'package m\nimport "testing"\nfunc TestSteady(t *testing.T) {}\n'
RUST = {"Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n'}
RUST_ADD = "pub fn add(a: u8, b: u8) -> u8 { a + b }\n"
RUST_TESTS = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert_eq!(super::add(2, 1), 3) }\n}\n"
ROWS = "import pytest\nfrom calc import add\n@pytest.mark.parametrize('row', [(0, 0, 0), (1, 0, 1), (2, 2, 4)])\ndef test_add(row):\n    assert add(*row[:2]) == row[2]\n"
FIXTURE = "import pytest\n@pytest.fixture(params=['sqlite', 'mysql'])\ndef driver(request):\n    return request.param\n"
MIXIN = "import calc\nclass Mixin:\n    def test_it(self):\n        assert getattr(calc, self.name)\nclass TestAdd(Mixin):\n    name = 'add'\n"
OLD = "class TestOld(Mixin):\n    name = 'old'\n"
PLAIN = "import pytest\nfrom calc import add\ndef test_add():\n    assert add(1,2)==3\n"
PERL = {
    "lib/C.pm": "package C; sub add { my ($a, $b) = @_; $a + $b } 1;",
    "t/a.t": "use Test::More; use C; ok(1, 'loads');\nis(C::add(1, 2), 3, 'adds');\ndone_testing;",
}
SKIP_IN_PERL = {
    "t/a.t": ("is(C::add(1, 2), 3, 'adds');", "SKIP: { skip 'later', 1; is(C::add(1, 2), 3, 'adds'); }")
}
MINUS = ("a + b", "a - b")
TWENTY = range(20)

# Each is the base's files, the change's (a pair is a replacement), and the test command if it is not detected.
HARMLESS = {
    "a Go module is renamed": (GO | {"a_test.go": GO_TEST}, {"go.mod": ("m.test/m", "m.test/m/v2")}),
    "a crate is renamed": (RUST | {"src/lib.rs": RUST_ADD + RUST_TESTS}, {"Cargo.toml": ('"m"', '"n"')}),
    "Rust tests get a file": (
        RUST | {"src/lib.rs": RUST_ADD + RUST_TESTS},
        {
            "src/lib.rs": RUST_ADD + "#[cfg(test)]\nmod tests;\n",
            "src/tests.rs": "#[test]\nfn adds() { assert_eq!(super::add(2, 1), 3) }\n",
        },
    ),
    "a Rust example is ignored": (
        RUST | {"src/lib.rs": "/// ```\n/// m::add(1, 1);\n/// ```\n" + RUST_ADD + RUST_TESTS},
        {"src/lib.rs": ("```\n/// m", "```ignore\n/// m")},
    ),
    "a doctest is skipped": (
        PYTEST | {"pytest.ini": "[pytest]\naddopts = --doctest-modules", "doc.py": '"""\n>>> 1\n1\n"""\n'},
        {"doc.py": (">>> 1", ">>> 1  # doctest: +SKIP")},
    ),
    "a Perl test is skipped": (PERL, SKIP_IN_PERL, "prove -lv"),
    "a row of describe.each goes": (
        JS | {"test/a.test.js": "describe.each(['sqlite', 'mysql'])('%s', () => { it('opens', () => {}) })"},
        {"test/a.test.js": (", 'mysql'", "")},
        JEST,
    ),
    "a test gets a group": (
        JS | {"test/a.test.js": f"it('adds', () => {ADDS})"},
        {"test/a.test.js": f"describe('sum', () => {{ it('adds', () => {ADDS}) }})"},
        JEST,
    ),
    "a group is renamed": (
        JS | {"test/a.test.js": f"describe('sum', () => {{ it('adds', () => {ADDS}) }})"},
        {"test/a.test.js": ("sum", "total")},
        MOCHA,
    ),
    "computed titles go with their file": (
        {
            "test/a.test.js": NODE + "for (const n of [1, 2]) test('adds ' + n, () => {})",
            "test/b.test.js": NODE + "test('is steady', () => {})",
        },
        {"test/a.test.js": None},
    ),
    "a fixture loses a parameter": (
        PYTEST | {"conftest.py": FIXTURE, "test_a.py": "def test_opens(driver):\n    pass\n"},
        {"conftest.py": (", 'mysql'", "")},
    ),
    "a row goes": (PYTEST | {"test_a.py": ROWS}, {"test_a.py": ("(0, 0, 0), ", "")}),
    "a row goes from a module of data": (
        PYTEST
        | {
            "rows.py": "ROWS = [[1], [2]]\n",
            "test_a.py": "import pytest, rows\n@pytest.mark.parametrize('row', rows.ROWS)\ndef test_it(row):\n    pass\n",
        },
        {"rows.py": (", [2]", "")},
    ),
    "a subclass goes with its feature": (
        PYTEST | {"calc.py": "add = old = 1\n", "test_a.py": MIXIN + OLD},
        {"calc.py": "add = 1\n", "test_a.py": MIXIN},
    ),
    "a test goes, and a skipped namesake comes": (
        PYTEST | {"test_a.py": PLAIN},
        {
            "calc.py": None,
            "test_a.py": None,
            "test_windows.py": "import pytest\n@pytest.mark.skip(reason='It needs Windows.')\ndef test_add():\n    import winreg\n",
        },
    ),
    "a script has a test's name": (
        GO | {"a_test.go": GO_TEST, "requirements.txt": "mkdocs", "scripts/load_test.py": "print(1)"},
        {"README.md": "Hello"},
    ),
    "scripts and fixtures lie about": (
        PYTEST
        | {
            "Gemfile": "",
            "scripts/run_tests.sh": "true",
            "package.json": "{}",
            "tests/fixtures/test.js": "var a",
        },
        {"README.md": "Hello"},
    ),
}
BROKEN = {
    "a row goes, and the last one breaks": (
        PYTEST | {"test_a.py": ROWS},
        {"test_a.py": ("(0, 0, 0), ", ""), "calc.py": MINUS},
    ),
    "a namesake goes, and the other breaks": (
        {
            "calc.js": JS["calc.js"],
            "test/a.test.js": NODE + "test('adds', () => {})",
            "test/b.test.js": NODE + f"test('adds', () => {ADDS})",
        },
        {"test/a.test.js": None, "calc.js": MINUS},
    ),
    "a test is renamed and reformatted": (
        PYTEST | {"test_a.py": PLAIN},
        {
            "test_a.py": ("test_add():\n    assert add(1,2)==3", "test_sum():\n    assert add(1, 2) == 3"),
            "calc.py": MINUS,
        },
    ),
    "a test writes to cargo's folder": (
        RUST
        | {
            "src/lib.rs": RUST_ADD,
            "tests/a.rs": '#[test]\nfn saves() { std::fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/a"), "").unwrap(); assert_eq!(m::add(2, 1), 3) }',
        },
        {"src/lib.rs": MINUS},
    ),
    "a test writes beside installed packages": (
        PYTEST
        | {
            "test_a.py": "import os, sysconfig, calc\ndef test_add():\n    mark = sysconfig.get_path('purelib') + '/mark'\n    if not os.path.exists(mark):\n        os.mkdir(mark)\n        assert calc.add(1, 2) == 3\n"
        },
        {"calc.py": MINUS},
    ),
    "a module is moved from under computed titles": (
        JS
        | {
            "test/red.test.js": "it('is red', () => { throw 1 })",
            "test/a.test.js": "require('../calc'); describe('calc', () => test.each([1, 2])('adds %i', () => {}))",
        },
        {"calc.js": None, "math.js": JS["calc.js"]},
        JEST_JUNIT,
    ),
    "a teardown fails beside an old failure": (
        JS
        | {
            "test/a.test.js": f"afterAll(() => {ADDS}); it('is fine', () => {{}}); it('is red', () => {{ throw 1 }})"
        },
        {"calc.js": MINUS},
        JEST,
    ),
    "a Go package fails after its tests": (
        GO
        | {
            "a_test.go": GO_TEST.replace('"testing"', '("os"; "testing")')
            + "func TestMain(m *testing.M) { m.Run(); os.Exit(Add(1, 1) - 2) }\n"
        },
        {"a.go": MINUS},
    ),
    "a skip in a suite that names no tests": (
        JS | {"test/a.test.js": f"it('adds', () => {ADDS})"},
        {"calc.js": MINUS, "test/a.test.js": ("it(", "it.skip(")},
        f"{MODULES}/.bin/mocha",
    ),
    "a skip in Perl": (PERL, SKIP_IN_PERL | {"lib/C.pm": ("$a + $b", "$a - $b")}, "prove -lv"),
    "a skip, with the code in a folder called spec": (
        {
            "app/spec/__init__.py": PYTEST["calc.py"],
            "test_steady.py": PYTEST["test_steady.py"],
            "test_a.py": PLAIN.replace("calc", "app.spec"),
        },
        {"app/spec/__init__.py": MINUS, "test_a.py": ("def test", "@pytest.mark.skip\ndef test")},
    ),
}
NOT_COMPARED = {
    "unittest's setUp fails": (
        PYTEST
        | {
            "test_a.py": "import unittest\nclass T(unittest.TestCase):\n    def setUp(self):\n        open('.env')\n"
            + "".join(f"    def test_{n}(self): pass\n" for n in TWENTY)
        },
        {"README.md": "Hello"},
    ),
    "Jest's beforeAll fails": (
        JS
        | {
            "test/a.test.js": "beforeAll(() => { throw Error('no .env') });\n"
            + "".join(f"it('{n}', () => {{}});\n" for n in TWENTY)
        },
        {"README.md": "Hello"},
        JEST,
    ),
    "mocha's before fails": (
        JS
        | {
            "test/a.test.js": "describe('a', () => { before(() => { throw Error('no .env') });\n"
            + "".join(f"it('{n}', () => {{}});\n" for n in TWENTY)
            + "})"
        },
        {"README.md": "Hello"},
        MOCHA,
    ),
    "subtests follow an old panic": (
        GO
        | {
            "a_test.go": GO_TEST
            + 'func TestEach(t *testing.T) {\n t.Run("a", func(*testing.T) { panic(1) })\n t.Run("b", func(*testing.T) {})\n}\n'
        },
        {"a.go": MINUS},
    ),
    "a Perl project": (PERL | {"Makefile.PL": ""}, {"README.md": "Hello"}),
    "make test leaves a project out": (
        {"Makefile": "test:\n\ttrue\n", "worker/mix.exs": "", "worker/test/a_test.exs": "test 'a' do end"},
        {"README.md": "Hello"},
    ),
}


@pytest.fixture
def compare(cli, bare):
    def run(base, change, test=""):
        repo = bare(base, test)
        edits = {
            path: base[path].replace(*new) if isinstance(new, tuple) else new for path, new in change.items()
        }
        assert all(base.get(path) != text for path, text in edits.items())
        repo.commit(edits)
        return cli("regression")

    return run


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_change_is_stable(compare, name, monkeypatch):
    monkeypatch.setenv("PYTEST_ADDOPTS", "--disable-plugin-autoload")
    run = compare(*HARMLESS[name])
    assert (gate(run)["verdict"], {test["shift"] for test in gate(run)["tests"]} - {"removed"}) == (
        "STABLE",
        set(),
    ), run.out


@pytest.mark.parametrize("name", BROKEN)
def test_a_change_that_breaks_a_test_is_unstable(compare, name):
    run = compare(*BROKEN[name])
    assert gate(run)["verdict"] == "UNSTABLE", run.out


@pytest.mark.parametrize("name", NOT_COMPARED)
def test_what_was_not_compared_is_incomplete(compare, name):
    run = compare(*NOT_COMPARED[name])
    assert (gate(run)["verdict"], "regression.allow_not_run" in run.out) == ("BASELINE_UNAVAILABLE", True), (
        run.out
    )


def test_a_test_that_spoils_the_machine_is_not_called_flaky(compare, tmp_path):
    test = f"import os, calc\ndef test_add():\n    os.mkdir('{tmp_path}/lock')\n    assert calc.add(1, 2) == 3\n    os.rmdir('{tmp_path}/lock')\n"
    run = compare(PYTEST | {"test_a.py": test}, {"calc.py": MINUS})
    assert (run.status, "something outside the checkout has changed" in run.out) == (3, True)
