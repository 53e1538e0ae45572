import re
import shutil
from datetime import UTC, datetime

import pytest

from autoresearch.commands.review.local import change_target
from autoresearch.commands.review.report import gate_files
from autoresearch.domain.findings import Evidence, Status
from autoresearch.domain.proofs import Proof
from autoresearch.repo.git import Git
from autoresearch.review.gates import run_gates, with_proofs
from autoresearch.review.options import ReviewOptions
from autoresearch.review.tracking.proofs import apply_proofs
from autoresearch.review.verify.proof.findings import due
from autoresearch.review.verify.proof.set_up import is_set_up
from autoresearch.settings.schema import Settings
from autoresearch.settings.severity import Severity
from autoresearch.state.review import ReviewState
from tests.support.clients import clients
from tests.support.debuggers import ScriptedDebuggers, debug_task, experiment
from tests.support.findings import finding
from tests.support.panel import claim

runs_code = pytest.mark.skipif(
    not (shutil.which("bwrap") and shutil.which("node")), reason="bubblewrap or node is not installed"
)
TITLE, WRONG, RIGHT = "Half rounds down", "  return Math.floor(a / 2);", "  return a * 0.5;"


def asserting(check):
    return f'const {{ half }} = require("../calc.js");\nrequire("node:test")("half", () => require("assert").{check});\n'


@pytest.fixture
def project(repo, panel, model):
    """Makes the change that puts this line in `half`, which the panel then objects to."""

    def change(line, settings="prove: true"):
        repo.on_main(
            {
                "calc.js": "exports.half = function (a) {\n  return a / 2;\n};\n",
                "test/calc.test.js": asserting("equal(half(4), 2)"),
                ".github/autoresearch.yml": f"{settings}\ndepth: shallow\nregression:\n  test: node --test test/calc.test.js",
            }
        )
        repo.edit("calc.js", "  return a / 2;", line)
        panel.claims = [claim("calc.js", line, TITLE)]
        source = 'const assert = require("assert");\n' + asserting('equal(half(5), 2.5, "the half is lost")')
        fix = [{"path": "calc.js", "old": line, "new": "  return a / 2;"}]
        test = {
            "test_path": "test/odd.test.js",
            "test_source": source.replace('require("assert").e', "assert.e"),
        }
        model.script = ScriptedDebuggers(
            {TITLE: [experiment(path="calc.js", line=2, fix=fix, **test)]}, (), panel
        )

    return change


@runs_code
def test_a_proven_finding_shows_its_test_and_is_tried_once(project, workflow, model, repo):
    project(WRONG)
    run = workflow.run()
    (found,) = run.json["findings"]
    assert (run.status, found["evidence_level"]) == (1, "proven")
    assert run.json["usage"]["calls"] == len(model.requests)
    assert re.search(
        r"Testing 1 finding took \d+ s and \$0\.\d\d\. The limits were 10 minutes",
        " ".join(run.json["notes"]),
    )
    comment = workflow.pull.threads[0].comments[0].body
    assert "**Proven by running a test.**" in comment and "assert.equal(half(5), 2.5" in comment
    assert "```\nthe half is lost\n```" in comment
    assert "the tests near it still do.\n\n```suggestion\n  return a / 2;\n```" in comment
    repo.commit({"notes.py": "x = 1\n"})
    again = workflow.run()
    assert again.json["findings"][0]["proof"] == found["proof"]
    assert sum(map(bool, map(debug_task, model.requests))) == 2 and "Testing the" not in again.err


@runs_code
def test_a_disproven_finding_is_withdrawn_until_its_code_changes(project, workflow, model, repo):
    project(RIGHT, settings="")
    assert workflow.run().status == 1
    repo.configure("prove: true\n" + repo.read(".github/autoresearch.yml"))
    run = workflow.run()
    (thread,) = workflow.pull.threads
    assert (run.status, run.titles) == (0, [])
    assert f"**Withdrawn: {TITLE}**" in thread.comments[0].body
    assert "**Disproven by a test:**" in workflow.summary
    assert f"DISPROVEN by debug: {TITLE}" in (run.folder / "findings.md").read_text()
    asked = len(model.requests)
    assert (workflow.run().status, len(model.requests)) == (0, asked)
    model.script.experiments = {}
    repo.edit("calc.js", RIGHT, f"  a -= a % 2;\n{RIGHT}")
    assert workflow.run().status == 1
    assert f"blocking: {TITLE}" in thread.comments[0].body


@pytest.fixture
def review(repo, model, tmp_path):
    with Git(repo.folder) as git:

        def run(**limits):
            target, options = change_target(git, "main", "HEAD", None), ReviewOptions(("predict", "ship"))
            return run_gates(target, ReviewState(), options, *clients(tmp_path, **limits))

        yield run


def test_where_code_may_not_run_a_note_says_so(project, review, model):
    project(RIGHT)
    outcome = review(no_code=("Not here.", "Ask."))
    assert "`prove` is on, but 1 finding could not be tested. Not here. Ask." in outcome.review.notes
    assert (outcome.review.verdict, any(map(debug_task, model.requests))) == ("FAIL", False)


@pytest.mark.parametrize(("also", "verdict"), [({}, "PASS"), ({"test/helpers.js": "// new\n"}, "FAIL")])
def test_a_later_disproof_clears_a_blocker_unless_the_set_up_changed(project, review, repo, also, verdict):
    project(RIGHT, settings="")
    repo.commit(also)
    before = review().noting("Kept.")
    proof = Proof(conclusion="disproven", explanation="It passed.", test_path="a.test.js", test_source="x")
    after = with_proofs(before, {before.review.findings[0].fingerprint: proof}, {})
    assert [gate.result for gate in after.review.gates.values()] == [verdict, verdict]
    assert (after.state.findings[0].is_open, after.review.notes[-1]) == (verdict == "FAIL", "Kept.")
    report = gate_files(after, "predict", datetime.now(UTC))["findings.md"]
    assert ("edits the test set-up (`test/helpers.js`)" if also else "DISPROVEN by debug") in report


@pytest.mark.parametrize("doubt", [{"pending": True}, {}])
def test_a_changed_set_up_clears_no_finding_that_may_yet_block(project, review, repo, doubt):
    project(RIGHT, settings="")
    repo.commit({"test/helpers.js": "// new\n"})
    run = review()
    unsure = run.review.findings[0].but(evidence=Evidence.QUOTED, **doubt)
    minor = unsure.but(fingerprint="minor", severity=Severity.LOW, raised_as=None)
    proof = Proof(conclusion="disproven", explanation="It passed.", test_path="a.test.js", test_source="x")
    settled = apply_proofs(run.target, [unsure, minor], {unsure.fingerprint: proof, "minor": proof}, {})
    assert [each.is_open for each in settled] == [True, False]


@pytest.mark.parametrize("path", ["ava.config.mjs", "web/bunfig.toml", "mocha.opts", ".taprc"])
def test_each_runners_configuration_is_test_set_up(path):
    assert (is_set_up(path), is_set_up("src/java.config.js")) == (True, False)


def test_a_fix_is_marked_as_tested_only_beside_its_test(project, review):
    project(WRONG, settings="")
    run = review()
    own = run.review.findings[0]
    findings = [own, own.but(fingerprint="hit", rule="ruff/S602")]
    proof = Proof(conclusion="proven", explanation="It failed.", test_path="a.test.js", test_source="x")
    keys = [each.fingerprint for each in findings]
    proofs, fixes = dict.fromkeys(keys, proof), dict.fromkeys(keys, run.target.base)
    settled = apply_proofs(run.target, findings, proofs, fixes)
    assert [(bool(f.proof), bool(f.tested_fix)) for f in settled] == [(True, True), (False, False)]


def test_blockers_are_tried_first_and_a_withdrawn_finding_keeps_its_place():
    minor = finding(fingerprint="minor", severity="LOW", label="confirmed", evidence="verified")
    blocker = finding(fingerprint="blocker", evidence="verified")
    others = [blocker.but(rule="ruff/S602"), blocker.but(introduced=False), blocker.but(gate="security")]
    top = Settings(prove_top=1)
    assert due([*others, minor, blocker], ["predict"], top) == [blocker]
    assert due([minor, blocker.but(status=Status.WITHDRAWN)], ["predict"], top) == []
