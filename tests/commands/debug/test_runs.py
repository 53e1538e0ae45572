import json
import shutil
from datetime import UTC, datetime

import pytest

from autoresearch.errors import UsageError
from autoresearch.review.verify.proof import investigator, rules, runner
from autoresearch.state.handoff import Handoff, Hypothesis
from tests.fakes.model import HttpError
from tests.support.calculator import CALCULATOR, SETTINGS, SOURCE, TESTS
from tests.support.debuggers import BREAK_HALF, HALF_AT, MEND_HALF, debug_task, experiment, idea
from tests.support.runners import needs

pytestmark = needs("bwrap")
HALF = f"Hypotheses: Half rounds down, at {HALF_AT}"


@pytest.fixture
def calculator(repo):
    repo.on_main({**CALCULATOR, ".github/autoresearch.yml": SETTINGS})
    repo.edit(*BREAK_HALF)


@pytest.fixture
def once(monkeypatch):
    """Saves time where repeating a run is not what is tested."""
    for module in (rules, runner):
        monkeypatch.setattr(module, "RUNS", 1)


def proofs(product):
    return [hypothesis.proof for hypothesis in product.handoff.hypotheses]


def complaints(model):
    """What the model was told about each attempt, by the last question."""
    asked = [request for request in model.requests if debug_task(request) == "experiment"]
    return [part.partition("\n\n")[0] for part in asked[-1].question.split("\nWhy:\n")[1:]]


def test_a_regression_is_proven_after_a_broken_test_is_mended(calculator, once, debug, script, model, repo):
    script.ideas = [idea("Half rounds down, @ada")]
    script.experiments["Half"] = [experiment("import halves"), experiment()]
    product = debug()
    (proof,) = proofs(product)
    assert (product.result, product.reason) == ("FAIL", "1 hypothesis: 1 proven.")
    assert proof.explanation.endswith("It passes on the base.")
    assert [edit.model_dump() for edit in proof.fix] == [MEND_HALF]
    assert product.files["proofs/1-test_odd_half.py.txt"] == experiment()["test_source"]
    assert product.files["debug-results.tsv"].startswith("iteration\tstatus\t")
    assert "\n1\tproven\tH-01\t" in product.files["debug-results.tsv"]
    reply = product.reply(65_000)
    assert "assert half(5) == 2.5" in reply and "assert 2 == 2.5" in reply and "@ada" not in reply
    assert "-    return a // 2\n+    return a / 2\n```" in reply
    assert len(product.reply(300).encode()) <= 300 and "```" not in product.reply(300)
    first, written, retried, audit, last = model.requests
    assert "6+|    return a // 2" in first.context and "python -m pytest" in first.context
    assert f"{TESTS}\n1 |from calc import add, half" in written.question
    assert "No module named 'halves'" in retried.question
    assert "# Its failure\n> AssertionError: the half is lost" in audit.question
    assert "Already tested: H-01, proven" in last.question
    assert repo.git("status", "--porcelain") == ""


def test_bogus_proofs_prove_nothing(calculator, once, debug, script, model, monkeypatch):
    bogus = [
        (experiment("from calc import third", predicted_failure="cannot import name"), "did not load"),
        (experiment("assert half(5) ==", predicted_failure="SyntaxError"), "did not load"),
        (experiment('half(5)\nassert False, "the half is lost"'), "does not depend on the code"),
        (experiment(f'assert "//" not in open("{SOURCE}").read(), "the half is lost"'), "source text"),
        (experiment('assert half("5")'), "not as predicted"),
        (experiment(test_path=TESTS), "must be a new file"),
        # It gets past the reading of its text, fails only on the change, and runs none of it.
        (
            experiment('import os\nassert os.system("grep -rq // src --include=*.p?"), "the half is lost"'),
            "never runs",
        ),
    ]
    monkeypatch.setattr(investigator, "ATTEMPTS", len(bogus) + 1)
    script.experiments["Half"] = [attempt for attempt, _ in bogus]
    product = debug(HALF)
    assert (product.result, proofs(product)[0].conclusion) == ("INCOMPLETE", "inconclusive")
    for (_, why), said in zip(bogus, complaints(model), strict=True):
        assert why in said


def test_without_a_sandbox_nothing_is_spent(calculator, debug, model, tmp_path):
    product = debug(HALF, env={"PATH": str(tmp_path)})
    assert (product.result, model.requests, proofs(product)) == ("INCOMPLETE", [], [None])
    assert "The sandbox cannot start" in product.reason


def test_with_nothing_to_go_on_it_asks_for_a_symptom(debug):
    with pytest.raises(UsageError, match="Give a symptom"):
        debug()


def test_it_is_incomplete_when_cut_short_and_keeps_what_it_has(calculator, debug, script, model):
    both = "Hypotheses:\n- H-07 [LOW] The design is poor\n- Half is slow"
    product = debug(both, "Iterations: 1")
    assert (product.result, product.handoff.status) == ("INCOMPLETE", "incomplete")
    assert product.reason.startswith("2 hypotheses: 1 inconclusive, 1 untested. The limit of 1 iteration")
    assert [(h.id, h.confidence) for h in product.handoff.hypotheses] == [("H-07", "LOW"), ("H-02", "MEDIUM")]
    model.script = lambda request: HttpError(401) if "Half is slow" in request.question else script(request)
    assert debug(both).handoff.summary == {"proven": 0, "disproven": 0, "inconclusive": 1, "untested": 1}


JS = "exports.half = (a) => Math.floor(a / 2);\n\nexports.twice = function (a) {\n  return a * 2;\n};\n"
JS_MEND = {"path": "calc.js", "old": "Math.floor(a / 2)", "new": "a / 2"}


def in_node(body, **others):
    lines = ['const assert = require("assert");', 'const calc = require("../calc.js");']
    source = "\n".join([*lines, f'require("node:test")("it", () => {{ {body} }});'])
    usual = {"path": "calc.js", "line": 1, "test_path": "test/odd.test.js", "fix": [JS_MEND]}
    return experiment(**{**usual, "test_source": source, **others})


ODD = 'assert.equal(calc.half(5), 2.5, "the half is lost");'
TWICE = "assert.equal(calc.twice(-1), -2);"


@needs("node")
class TestInJavaScript:
    @pytest.fixture(autouse=True)
    def _project(self, repo):
        other = 'require("node:test")("other", () => require("../calc.js").twice(1));'
        repo.on_main({"calc.js": JS, "test/calc.test.js": other})
        repo.configure("regression:\n  test: node --test test/")

    def test_with_no_base_only_a_fix_outside_the_tests_completes_a_proof(self, debug, script, model):
        cheat = {"path": "test/odd.test.js", "old": "2.5", "new": "2"}
        script.ideas = [idea("Half rounds down", "calc.js", 1)]
        script.experiments["Half"] = [in_node(ODD, fix=[cheat]), in_node(ODD)]
        product = debug("5 / 2 gives 2", "Iterations: 1")
        assert "test/odd.test.js may not be edited" in complaints(model)[0]
        assert proofs(product)[0].explanation.endswith("3 times of 3. It passes once the fix is applied.")

    def test_new_code_is_proven_by_its_fix_and_an_older_fault_is_not(self, once, debug, script, repo):
        repo.commit({"calc.js": JS + "exports.third = (a) => a / 4;\n"})
        third = 'assert.equal(calc.third(3), 1, "not a third");'
        mend = {"path": "calc.js", "old": "a / 4", "new": "a / 3"}
        script.experiments = {
            "Third": [in_node(third, line=6, predicted_failure="not a third", fix=[mend])],
            "Half": [in_node(ODD, test_path="test/half.test.js", fix=[])],
        }
        new, old = proofs(debug("Hypotheses:\n- Third is wrong\n- Half rounds down"))
        assert (new.conclusion, old.conclusion) == ("proven", "inconclusive")
        assert "same way on the base" in old.explanation

    def test_a_flaky_test_settles_nothing(self, debug, script):
        first = (
            'const fs = require("fs"), seen = process.env.HOME + "/seen"; if (fs.existsSync(seen)) return;'
        )
        script.experiments["Half"] = [in_node(f"{first} fs.mkdirSync(seen); {ODD}")]
        assert "flaky" in proofs(debug("Hypotheses: Half rounds down"))[0].explanation

    def handoff(self):
        guess = {"rank": 1, "id": "H-04", "confidence": "HIGH", "fingerprint": "abc"}
        hypothesis = Hypothesis(hypothesis="Twice loses the sign", location="calc.js:4", **guess)
        about = {"status": "complete", "generated_at": datetime.now(UTC), "commit_hash": "", "scope": ()}
        return Handoff(tool="predict", summary={}, hypotheses=(hypothesis,), **about)

    def test_a_disproof_needs_this_test_to_reach_the_cited_line(self, once, debug, script, model):
        # Another file's test reaches it, and the model names a line that its own does.
        script.experiments["Twice"] = [in_node("assert.equal(calc.half(4), 2);"), in_node(TWICE)]
        product = debug(handoff=self.handoff())
        (hypothesis,) = json.loads(product.handoff.text)["hypotheses"]
        assert (hypothesis["id"], hypothesis["fingerprint"]) == ("H-04", "abc")
        assert (product.result, hypothesis["proof"]["conclusion"]) == ("PASS", "disproven")
        assert "Hypothesis H-04 of predict DISPROVEN by experiment" in product.files["overview.md"]
        assert list(map(debug_task, model.requests)) == ["experiment", "experiment", "audit"]
        assert "never runs the cited line" in model.requests[1].question

    def test_the_auditor_can_veto_a_disproof(self, once, debug, script):
        script.experiments["Twice"] = [in_node("assert.equal(calc.twice(1), 2);")]
        script.audit = {"uses_predicted_input": False}
        (proof,) = proofs(debug(handoff=self.handoff()))
        assert (proof.conclusion, "second reader" in proof.explanation) == ("inconclusive", True)


def test_with_no_conclusion_it_is_incomplete_and_a_chain_goes_on(calculator, once, script, cli):
    script.experiments["Half"] = [experiment("import halves")]
    run = cli("debug", HALF, "--chain", "evals")
    assert (run.status, "1 inconclusive. Nothing was proven or disproven" in run.out) == (3, True)
    assert "Chaining to evals" in run.err
    assert cli("debug", "half(5) gives 2").status == 3


def test_a_disproof_is_a_conclusion(calculator, once, debug, script):
    script.experiments["Half"] = [experiment('assert half(4) == 2, "the half is lost"')]
    product = debug(HALF)
    assert (product.result, product.reason) == ("PASS", "1 hypothesis: 1 disproven.")


@pytest.mark.skipif(not shutil.which("go"), reason="go is not installed")
def test_a_go_test_is_seen_to_reach_a_line(repo, debug, script):
    code = "package calc\n\nfunc Abs(a int) int {\n\tif a < 0 {\n\t\treturn -a\n\t}\n\treturn a\n}\n"
    test = 'package calc\n\nimport "testing"\n\nfunc TestNegative(t *testing.T) {\n\tif Abs(-1) != 1 {\n\t\tt.Fatal("negative")\n\t}\n}\n'
    repo.on_main({"go.mod": "module calc\n\ngo 1.20\n", "calc.go": code})
    repo.configure("regression:\n  test: go test -vet=off ./...")
    script.experiments["Abs"] = [experiment(test_path="abs_test.go", test_source=test, fix=[])]
    # The sandbox has no build cache, and would compile the standard library first.
    (hypothesis,) = debug("Hypotheses: Abs keeps the sign, calc.go:5", unconfined=True).handoff.hypotheses
    assert hypothesis.proof.explanation == "The test runs `calc.go:5`, and passed 3 times of 3."
