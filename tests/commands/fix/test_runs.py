from dataclasses import replace
from datetime import UTC, datetime

import pytest

from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.domain.proofs import Edit, Proof
from autoresearch.domain.stability import ChangedTest
from autoresearch.state.handoff import Handoff, Hypothesis
from autoresearch.workspace import scripts
from tests.fakes.model import HttpError, ToolCall
from tests.support.calculator import CALCULATOR, HALF, SETTINGS, SOURCE, TESTS
from tests.support.debuggers import BREAK_HALF, ScriptedDebuggers, experiment, idea
from tests.support.editors import Workbench, needs_sandbox, revision, rows, statuses
from tests.support.reasoners import role
from tests.support.repository import Repository

pytestmark = needs_sandbox

# Each file in checks/ is a test, reported as TAP. It costs far less than pytest does.
SHELL = {
    ".github/autoresearch.yml": "regression:\n  test: sh run.sh\n  reruns: 1\ncommands:\n  tidy: '! grep -q mess app.sh'\n",
    "run.sh": 'n=0; for t in checks/*; do n=$((n+1)); (. ./app.sh; . "$t") || printf "not "; echo "ok $n - $t"; done; echo 1..$n\n',
    "app.sh": "a=1\nb=0\nc=0\n",
    "checks/a": '[ "$a" = 1 ]\n',
}
B, C = '[ "$b" = 1 ]\n', '[ "$c" = 1 ]\n'
MEND_B, MEND_C = revision("app.sh", "b=0", "b=1", "Set b"), revision("app.sh", "c=0", "c=1", "Set c")


@pytest.fixture
def repo(tmp_path):
    """With no Python in it, no checkout needs an environment."""
    repository = Repository(tmp_path / "repo")
    repository.commit(SHELL)
    return repository


@pytest.fixture
def bench(repo, model, tmp_path):
    return Workbench(repo, model, tmp_path / "cache")


def fix(*lines):
    return FixArguments.parse({}, lines)


def handed(**fields):
    now = datetime.now(UTC)
    return Handoff(
        tool="debug", status="complete", generated_at=now, commit_hash="", scope=(), summary={}, **fields
    )


def hypothesis(title, conclusion=None, **proof):
    proof = conclusion and Proof(conclusion=conclusion, explanation="It was run.", **proof)
    return Hypothesis(rank=1, id="H", hypothesis=title, confidence="HIGH", location="app.sh:2", proof=proof)


def errors(product):
    return product.handoff.summary["errors_before"], product.handoff.summary["errors_after"]


def test_a_pytest_failure_is_fixed_in_the_code_and_not_in_the_test(bench, repo, model):
    repo.commit({**CALCULATOR, ".github/autoresearch.yml": SETTINGS})
    repo.write({SOURCE: CALCULATOR[SOURCE].replace("a / 2", "a // 2")})
    state = bench.users_state()
    product = bench.run(
        fix(),
        revision(TESTS, "1.5", "1"),
        revision(SOURCE, "a // 2", "a / 2", "Divide exactly for @sam, fixes #7"),
    )
    assert (product.result, errors(product), statuses(product)) == ("PASS", (1, 0), ["refused", "keep"])
    assert bench.kept(product) == ["Divide exactly for @ sam, fixes # 7"]
    assert "a // 2" in repo.git("show", f"{product.proposal.base}:{SOURCE}")
    assert bench.users_state() == state
    first, second = (request.question for request in model.requests)
    assert all(part in first for part in (HALF, "E       assert 1 == 1.5", "6 |    return a // 2"))
    assert "6-|    return a / 2" in model.requests[0].context
    assert "it is a test" in second
    assert "@sam" not in product.reply(60_000)
    assert [(row["metric"], row["delta"], row["direction"]) for row in rows(product)] == [
        ("1", "0", "lower"),
        ("", "", "lower"),
        ("0", "-1", "lower"),
    ]


def test_a_fix_that_hangs_or_breaks_another_test_is_reverted_and_the_model_is_told(
    bench, repo, model, monkeypatch
):
    monkeypatch.setattr(scripts, "SHORTEST_PATIENCE", 2)
    repo.commit({"checks/b": B, "checks/c": C})
    greedy = revision("app.sh", "a=1\nb=0\nc=0", "a=2\nb=1\nc=1")
    hang = revision("app.sh", "b=0", "b=1; sleep 600")
    look = ToolCall("read_lines", {"path": "app.sh", "start": 1, "end": 3})
    product = bench.run(fix(), greedy, hang, MEND_B, look, HttpError(401, "authentication_error"))
    assert statuses(product) == ["discard", "discard", "keep"]
    assert "It breaks checks/a" in model.requests[1].question
    assert "exceeded the time limit" in model.requests[2].question
    assert "1 |a=1\n2 |b=1" in model.requests[-1].tool_results[0]
    # The model's failure at the end loses nothing that was kept.
    assert (product.result, errors(product), bench.kept(product)) == ("INCOMPLETE", (2, 1), ["Set b"])


def test_the_gate_and_the_guard_each_have_a_veto(bench, repo):
    settings = SHELL[".github/autoresearch.yml"].replace(
        "  reruns", "  api_contract: {command: cut -c1 app.sh}\n  reruns"
    )
    repo.commit({"checks/b": B, ".github/autoresearch.yml": settings})
    attempts = (
        revision("app.sh", "b=0\nc=0", "b=1"),
        revision("app.sh", "b=0", "b=1 # mess"),
        revision("run.sh", "not ", ""),
    )
    product = bench.run(fix("Guard: tidy"), *attempts, MEND_B)
    assert statuses(product) == ["discard", "guard-failed", "refused"]
    assert "UNSTABLE" in rows(product)[1]["reason"]
    assert (product.result, errors(product), product.proposal) == ("FAIL", (1, 1), None)
    assert "Not fixed: checks/b" in product.brief


def test_a_test_that_fails_only_once_is_not_an_error(bench, repo, model):
    repo.commit({"checks/b": "[ -e ../seen ] || { touch ../seen; false; }\n"})
    assert (errors(bench.run(fix())), model.requests) == ((0, 0), [])


def test_a_checker_is_satisfied_neither_by_a_suppression_nor_by_its_configuration(bench, repo):
    repo.commit({"tests/a.pyi": "import os\nimport sys\n"})
    product = bench.run(
        fix("Check: `ruff check --no-cache --select F401 tests`"),
        revision("tests/a.pyi", "import os", "import os  # noqa"),
        revision("ruff.toml", "", "exclude = ['tests']"),
        revision("tests/a.pyi", "import os\n", ""),
        revision("tests/a.pyi", "import sys", "import sys ("),
        revision("tests/a.pyi", "import sys\n", ""),
    )
    assert (errors(product), statuses(product)) == ((2, 0), ["refused", "refused", "keep", "refused", "keep"])


def test_a_chain_brings_its_tests_and_hands_over_only_those_that_pass(bench, repo, model):
    hypotheses = (
        hypothesis("a is wrong", "disproven"),
        hypothesis("d is unset", "proven", test_path="checks/d", test_source='[ "$d" = 1 ]\n'),
        hypothesis(
            "b is 0",
            "proven",
            test_path="checks/b",
            test_source=B,
            fix=[Edit(path="app.sh", old="b=0", new="b=1")],
        ),
        hypothesis("b is false", "proven", test_path="checks/b2", test_source=B),
        hypothesis("c is 0"),
    )
    futile = [revision("checks/d", '"$d"', "1"), *(revision("app.sh", "c=0", f"d={n}") for n in (2, 3))]
    product = bench.run(fix(), *futile, MEND_C, handoff=handed(hypotheses=hypotheses))
    assert bench.kept(product) == [
        "Add a test: b is 0",
        "Fix: b is 0",
        "Add a test: b is false",
        "Untested: Set c",
    ]
    assert repo.git("ls-tree", "--name-only", f"{product.proposal.tip}:checks").split() == ["a", "b", "b2"]
    assert (product.result, errors(product), len(model.requests)) == ("FAIL", (4, 1), 4)
    assert "1 of them untested" in product.reason


def test_regressions_narrow_the_work(bench, repo):
    repo.commit({"checks/b": B, "checks/c": C})
    handoff = handed(regressions=[ChangedTest(id="checks/c", shift="regression")])
    product = bench.run(fix(), MEND_B, MEND_C, handoff=handoff)
    assert (product.result, errors(product), bench.kept(product)) == ("PASS", (1, 0), ["Set c"])


def test_a_target_with_nothing_failing_is_kept_only_if_the_tests_hold(bench):
    product = bench.run(fix("b should be 1", "Scope: app.sh:2"), revision("app.sh", "a=1", "a=2"), MEND_B)
    assert (statuses(product), bench.kept(product)) == (["discard", "keep"], ["Untested: Set b"])
    assert "none shows that it is fixed" in product.reply(60_000)
    assert "No test could be made to show the fault" in product.reply(60_000)


def test_a_symptom_gets_its_failing_test_before_its_fix(bench, repo):
    repo.commit({**CALCULATOR, ".github/autoresearch.yml": SETTINGS})
    repo.edit(TESTS, "half(3) == 1.5", "half(4) == 2")
    repo.edit(*BREAK_HALF)
    debuggers = ScriptedDebuggers({"Half": [experiment()]}, [idea("Half rounds down")])
    product = bench.run(fix("half(5) gives 2"), otherwise=debuggers)
    assert bench.kept(product) == ["Add a test: Half rounds down", "Fix: Half rounds down"], product.brief
    assert (product.result, statuses(product)) == ("PASS", ["keep"])
    assert product.handoff.summary["untested"] == 0
    first = f"{product.proposal.tip}~1"
    assert "a // 2" in repo.git("show", f"{first}:{SOURCE}")
    assert "half(5) == 2.5" in repo.git("show", f"{first}:tests/test_odd_half.py")


def test_a_feature_is_no_symptom(bench, model):
    product = bench.run(fix("Offer b", "As-feature: true"), MEND_B)
    assert (product.result, [role(request) for request in model.requests]) == ("PASS", ["builder"])


def test_a_test_command_with_only_an_exit_status_can_be_mended(bench, repo):
    repo.commit({".github/autoresearch.yml": "regression:\n  test: grep -q b=1 app.sh\n"})
    product = bench.run(fix(), MEND_B)
    assert (product.result, errors(product)) == ("PASS", (1, 0))


def test_with_no_sandbox_nothing_is_spent(bench, model):
    bench.executors = replace(bench.executors, env={"PATH": "/nonexistent"})
    product = bench.run(fix(), handoff=handed(hypotheses=[hypothesis("c is 0")]))
    assert (product.result, model.requests) == ("INCOMPLETE", [])
    assert "The sandbox cannot start" in product.reason
    assert "errors_after" not in product.handoff.summary


def test_a_test_whose_id_varies_is_not_taken_for_one_that_was_lost(bench):
    bench.repo.commit({"checks/b": B, "run.sh": SHELL["run.sh"].replace("- $t", "- $t at $(date +%N)")})
    breaks_a = revision("app.sh", "a=1\nb=0", "a=0\nb=1")
    assert statuses(bench.run(fix(), breaks_a, MEND_B)) == ["discard", "keep"]


def test_the_model_is_shown_a_diagnostics_notes(bench, repo, model):
    said = "app.sh:2: error: Wrong b\\n    b=0\\napp.sh:2: note: It must be odd\\n"
    repo.commit({"lint.sh": f"grep -q b=1 app.sh || {{ printf '{said}'; exit 1; }}\n"})
    assert statuses(bench.run(fix("Check: sh lint.sh"), MEND_B)) == ["keep"]
    assert "Wrong b\n>     b=0\n> app.sh:2: note: It must be odd" in model.requests[0].question
