from dataclasses import replace

import pytest

from autoresearch.commands.debug.arguments import DebugArguments
from autoresearch.ecosystems.registry import only_file
from autoresearch.ecosystems.results import CaseResult
from autoresearch.errors import UsageError
from autoresearch.review.verify.proof.answers import Experiment
from autoresearch.review.verify.proof.rules import (
    ExperimentRun,
    Observations,
    Reach,
    Seen,
    conclude,
    read_reach,
    read_run,
)
from autoresearch.review.verify.proof.scrutiny import leniency, objection
from autoresearch.review.verify.proof.set_up import is_set_up
from tests.support.debuggers import experiment

PASS, FAIL, OTHER, BROKEN = map(ExperimentRun, Seen)
PROOF = Observations((FAIL,) * 3, Reach.SHOWN, base=(PASS,) * 3)
DISPROOF = Observations((PASS,) * 3, Reach.SHOWN)


@pytest.mark.parametrize(
    ("found", "conclusion"),
    [
        (PROOF, "proven"),
        (replace(PROOF, base=(), fixed=(PASS,) * 3), "proven"),
        (replace(PROOF, base=(BROKEN,), new_code=True, fixed=(PASS,) * 3), "proven"),
        (replace(PROOF, base=(BROKEN,), fixed=(PASS,) * 3), "inconclusive"),
        (replace(PROOF, base=(FAIL,), new_code=True, fixed=(PASS,) * 3), "inconclusive"),
        (replace(PROOF, base=(PASS, OTHER), new_code=True, fixed=(PASS,) * 3), "inconclusive"),
        (replace(PROOF, base=()), "inconclusive"),
        (replace(PROOF, base=(), fixed=(PASS, FAIL)), "inconclusive"),
        (replace(PROOF, candidate=(FAIL, FAIL, PASS)), "inconclusive"),
        (replace(PROOF, candidate=(OTHER,) * 3), "inconclusive"),
        (replace(PROOF, candidate=(BROKEN,) * 3), "inconclusive"),
        (replace(PROOF, reach=Reach.MISSED), "inconclusive"),
        (DISPROOF, "disproven"),
        (replace(DISPROOF, candidate=(PASS, PASS, FAIL)), "inconclusive"),
        (replace(DISPROOF, leniency="It asserts nothing."), "inconclusive"),
        *((replace(DISPROOF, reach=reach), "inconclusive") for reach in Reach if reach is not Reach.SHOWN),
    ],
)
def test_the_conclusion_follows_from_the_runs(found, conclusion):
    assert conclude(found).conclusion == conclusion


@pytest.mark.parametrize(
    ("results", "trouble", "seen"),
    [
        (["pass"], "", Seen.PASSED),
        (["pass"], "It exceeded the time limit.", Seen.BROKEN),
        ([], "", Seen.BROKEN),
        (["pass", "skip"], "", Seen.BROKEN),
        (["Error: it is\n lost", "1 subtest failed", "pass"], "", Seen.PREDICTED),
        (["it is lost", "KeyError"], "", Seen.OTHER),
        ([""], "", Seen.OTHER),
        (["ImportError: it is lost"], "", Seen.BROKEN),
        (['failed on setup with "it is lost"'], "", Seen.BROKEN),
    ],
)
def test_reading_a_run(results, trouble, seen):
    cases = [CaseResult(id="t", outcome=r if r in ("pass", "skip") else "fail", message=r) for r in results]
    assert read_run(cases, trouble, "is lost").seen is seen


@pytest.mark.parametrize(
    ("marked", "plain", "wired", "alone", "reach"),
    [
        (True, PASS, OTHER, False, Reach.SHOWN),
        (False, PASS, OTHER, True, Reach.MISSED),
        (True, PASS, PASS, True, Reach.UNNOTICED),
        (True, PASS, BROKEN, True, Reach.ON_LOADING),
        (True, FAIL, FAIL, True, Reach.SHOWN),
        (True, FAIL, FAIL, False, Reach.UNNOTICED),
    ],
)
def test_reading_a_tripwire(marked, plain, wired, alone, reach):
    assert read_reach(marked, plain, wired, alone) is reach


PY, JS, GO, RS = "tests/test_a.py", "a.test.js", "a_test.go", "tests/a.rs"


@pytest.mark.parametrize(
    ("path", "source", "said"),
    [
        (PY, "assert half(1) == half(1.0), 'assert False'  # assert 0", ""),
        (PY, "assert 0 == half(0)", ""),
        (PY, "assert open(tmp / 'out.txt').read() == 'a'", ""),
        (JS, "const a = require('./a.js'); assert.equal(fs.readFileSync(a.out()).toString(), 'a')", ""),
        (PY, "self.assertTrue(False)", "does not depend"),
        (PY, "x = half(1)\nassert x == x", "does not depend"),
        (PY, "assert half(1) == 2 or True", "does not depend"),
        (JS, "half(1); expect(true).toBe(false)", "does not depend"),
        (RS, 'fn a() { assert!(false, "lost"); }', "does not depend"),
        (PY, "assert '//' not in inspect.getsource(half)", "source text"),
        (PY, "assert '//' not in Path(calc.__file__).read_text()", "source text"),
        (JS, "assert(!calc.half.toString().includes('floor'))", "source text"),
        (GO, 'func a() { os.ReadFile("calc.go") }', "source text"),
        (RS, 'const A: &str = include_str!("../src/lib.rs");', "source text"),
        (PY, "assert mail('ann@corp.com')", "could not be shown"),
        ("tests/conftest.py", "", "not named"),
        ("src/calc/more.py", "", "not named"),
        ("test/a_test.rb", "", "Only tests in"),
    ],
)
def test_what_is_not_worth_running(path, source, said):
    found = objection(Experiment(**experiment(test_path=path, test_source=source)), {"half"})
    assert said in found if said else not found


@pytest.mark.parametrize("predicted", ["", "AssertionError", "assert", "Error:", "failed"])
def test_a_prediction_must_say_something(predicted):
    assert "too vague" in objection(Experiment(**experiment(predicted_failure=predicted)))


@pytest.mark.parametrize(
    ("path", "source", "said"),
    [
        (PY, "with warnings.catch_warnings():\n    self.assertEqual(half(1), 0.5)  # except", ""),
        (GO, 'func a() { if Half(1) != 0 { t.Errorf("no") } }', ""),
        (PY, "half(1)  # assert half(1)\n'''\nassert x\n'''", "asserts nothing"),
        (JS, "const assert = require('assert'); half(1)", "asserts nothing"),
        (PY, "try:\n    assert half(1)\nexcept AssertionError:\n    pass", "catches or expects"),
        (PY, "with pytest.raises(ZeroDivisionError):\n    assert half(0)", "catches or expects"),
        (JS, "expect(() => half(0)).toThrow()", "catches or expects"),
        (GO, 'func a() { if _, err := Half(0); err == nil { t.Fatal("no") } }', "catches or expects"),
        (RS, "#[should_panic]\nfn a() { assert!(half(0) > 0); }", "catches or expects"),
    ],
)
def test_a_pass_that_shows_nothing(path, source, said):
    assert said in leniency(path, source) if said else not leniency(path, source)


def test_what_counts_as_the_tests_set_up():
    set_up = "a/conftest.py pyproject.toml uv.lock jest.config.ts tests/__init__.py tests/data/a.json pytest.py test/helpers.js tests/common/mod.rs"
    others = "src/a.py README.md tests/test_a.py a.spec.ts a_test.go tests/a.rs test/a.js"
    assert list(filter(is_set_up, f"{set_up} {others}".split())) == set_up.split()


@pytest.mark.parametrize(
    ("template", "path", "narrowed"),
    [
        ("pytest -W error tests -k 'not a'", PY, f"pytest --rootdir=. -W error --junitxml={{report}} ./{PY}"),
        ("npx jest --ci src", JS, f"npx jest ./{JS} --ci --json --outputFile={{report}} --runTestsByPath"),
        ("vitest --outputFile={report}", JS, f"vitest run ./{JS} --outputFile={{report}}"),
        ("node --import tsx --test test", JS, f"node --test-reporter=tap --import tsx --test ./{JS}"),
        ("go test -race ./...", f"b/{GO}", "go test ./b -race -json -count=1 '-run=^(TestA)$'"),
        ("cargo test --workspace --lib 2>&1", RS, "cargo test --test a --workspace 2>&1"),
        ("make test", PY, None),
        ("pytest", JS, None),
    ],
)
def test_only_the_new_file_is_run(template, path, narrowed):
    assert only_file(template, path, "func TestA(t *testing.T) { assertType() }") == narrowed


def test_arguments():
    arguments = DebugArguments.parse({}, ["It crashes", "Hypotheses:\n- One\n- Two, maybe"])
    assert (arguments.symptom, arguments.hypotheses, arguments.limit) == (
        "It crashes",
        ["One", "Two, maybe"],
        15,
    )
    with pytest.raises(UsageError, match="not a number"):
        DebugArguments.parse({"iterations": "0"})
