"""The orchestrator claims only what it did."""

import json

import pytest

from autoresearch.state.goal import STATE_FILE, read_state
from tests.support import explorers
from tests.support.calculator import CALCULATOR, SETTINGS, SOURCE
from tests.support.debuggers import BREAK_HALF, ScriptedDebuggers, experiment, idea
from tests.support.editors import NO_IDEA, ScriptedEditors, revision, setup
from tests.support.goals import ScriptedGoals, part_verdict
from tests.support.reasoners import ScriptedReasoners, role

SYMPTOM = "half(5) gives 2 where it should give 2.5"
# Each file in tests/ is a test, reported as TAP. It costs far less than pytest does.
SHELL = {
    "shop/cart.py": None,
    "shop/tax.py": None,
    "run.sh": 'n=0; for t in tests/*; do n=$((n+1)); sh "$t" || printf "not "; echo "ok $n - $t"; done; echo 1..$n\n',
    "tax.txt": "amount // 5\n",
    "tests/a.sh": "true\n",
}


@pytest.fixture
def pursue(cli, repo):
    repo.on_main(SHELL)
    repo.configure("regression: {test: sh run.sh, reruns: 1}")
    return lambda *words: cli("run", *words, "--no-sandbox")


def stored(run):
    return read_state((run.folder / STATE_FILE).read_bytes())


def commands(run):
    return [hop.command for hop in stored(run).hops]


def patch(run):
    return (run.folder / "changes.patch").read_text()


def test_a_bare_symptom_is_fixed_with_a_test(pursue, repo, model):
    source = CALCULATOR[SOURCE].replace(*BREAK_HALF[1:])
    passing = "from calc import add\n\n\ndef test_add():\n    assert add(1, 1) == 2\n"
    repo.commit({SOURCE: source, "tests/test_calc.py": passing, ".github/autoresearch.yml": SETTINGS})
    debuggers = ScriptedDebuggers({"Half": [experiment()]}, [idea("Half rounds down")])
    model.script = ScriptedGoals(debuggers, archetype="fix-broken", parts={"half": (SOURCE, "a / 2")})
    run = pursue(SYMPTOM, "--format", "json")
    assert (run.status, commands(run)) == (0, ["debug", "fix", "verify", "inspect"]), run.out + run.err
    assert ("+    return a / 2" in patch(run), "+def test_odd_half" in patch(run)) == (True, True)
    assert json.loads(run.out)["usage"]["calls"] == len(model.requests)


def test_a_run_that_only_explored_says_so(pursue, model):
    looking = explorers.ScriptedExplorers(
        scenario=[{"cases": [explorers.case("No lines")]}], probe=[explorers.findings()]
    )
    editors = ScriptedEditors(setups=[setup("wc -c < README.md", guard="true")], otherwise=looking)
    model.script = ScriptedGoals(editors, archetype="explore")
    run = pursue("the checkout worries me")
    assert (run.status, "EXPLORED" in run.out, "changed nothing" in run.out) == (0, True, True), run.err
    written = run.out + (run.folder / "handoff.json").read_text() + (run.folder / "summary.md").read_text()
    assert ("CONVERGED" in written, "is met" in written) == (False, False)


def test_the_model_may_choose_a_single_pass(pursue, model):
    model.script = ScriptedGoals(ScriptedReasoners("Use a queue."), archetype="decide-design")
    run = pursue("a queue might suit us better")
    assert (run.status, role(model.requests[0]), "Use a queue." in run.out) == (0, "classifier", True)


def test_with_no_key_the_archetype_is_called_a_guess(pursue, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    run = pursue("the build is broken", "--dry-run")
    assert (run.status, stored(run).archetype, "a guess" in run.err) == (0, "fix-broken", True)


FEATURE = "add a quarter rate and document it in the README"
PARTS = {"Add a quarter rate": ("tax.txt", "amount // 4"), "Document it": ("README.md", "A quarter is taxed")}
ACCEPTANCE = {"path": "tests/quarter.sh", "source": "grep -q '// 4' tax.txt\n"}
RATE = revision("tax.txt", "// 5", "// 4", "Charge a quarter")
DOCUMENT = revision("README.md", "# Shop", "# Shop\n\nA quarter is taxed.", "Document the rate")
RATE_IS_MET = part_verdict(1, True, *PARTS["Add a quarter rate"])


def building(*revisions, **answers):
    return ScriptedGoals(ScriptedEditors(*revisions), parts=PARTS, acceptor=[ACCEPTANCE], **answers)


def test_a_feature_in_two_parts_is_delivered_whole(pursue, model):
    model.script = building(RATE, DOCUMENT)
    run = pursue(FEATURE, "--format", "json")
    assert commands(run) == ["fix", "verify", "inspect", "build", "verify", "inspect"], run.out + run.err
    assert (run.status, "+A quarter is taxed." in patch(run)) == (0, True)
    result = json.loads(run.out)
    assert (result["handoff"]["summary"]["parts_met"], result["usage"]["calls"]) == (2, len(model.requests))
    assert {role(request) for request in model.requests} == {"splitter", "acceptor", "builder", "inspector"}
    inspections = [json.dumps(request.body) for request in model.requests if role(request) == "inspector"]
    assert [RATE["explanation"] in sent or RATE["description"] in sent for sent in inspections] == [False] * 2


def test_a_part_that_is_not_done_is_named_and_keeps_it_from_converging(pursue, model):
    model.script = building(RATE)
    run = pursue(FEATURE)
    page = (run.folder / "summary.md").read_text()
    assert (run.status, "CONVERGED" in run.out, "Unmet: 1 of 2 parts" in page) == (1, False, True)
    assert ("| Add a quarter rate | met |" in page, "| Document it | unmet |" in page) == (True, True)


@pytest.mark.parametrize(
    "verdicts",
    [[RATE_IS_MET, part_verdict(2, True, *PARTS["Document it"])], [RATE_IS_MET]],
    ids=["quote", "gap"],
)
def test_an_inspection_with_no_evidence_for_a_part_counts_for_nothing(pursue, model, verdicts):
    model.script = building(RATE, inspector=[{"verdicts": verdicts, "overlooked": []}])
    run = pursue(FEATURE)
    assert (run.status, commands(run)[-1]) == (3, "inspect")
    assert "| Document it | not checked |" in (run.folder / "summary.md").read_text()
    model.script = building(DOCUMENT)
    assert pursue("--resume", run.folder).status == 0


def test_a_request_that_the_split_missed_is_unmet(pursue, model):
    split = {"parts": [{"text": "Add a quarter rate", "kind": "measured"}]}
    inspection = {"verdicts": [RATE_IS_MET], "overlooked": ["Document it"]}
    model.script = building(RATE, splitter=[split], inspector=[inspection])
    run = pursue(FEATURE)
    assert (run.status, [part.text for part in stored(run).unmet]) == (1, ["Document it"])


def test_passing_tests_do_not_meet_the_rest_of_a_goal(pursue, model):
    parts = {"Fix the tests": ("", "", "measured"), "Document it": PARTS["Document it"]}
    model.script = ScriptedGoals(ScriptedEditors(DOCUMENT), parts=parts)
    run = pursue("fix the tests and document the rate")
    assert (run.status, commands(run)) == (0, ["inspect", "build", "verify", "inspect"])


FIFTH = "grep -q '// 5' tax.txt\n"
TEST_FIFTH = revision("tests/fifth.sh", "", FIFTH, "Test the rate")


def writing_tests(*revisions):
    return ScriptedGoals(ScriptedEditors(*revisions), parts={"tests": ("tests/fifth.sh", FIFTH.strip())})


@pytest.mark.parametrize("goal", ["add tests for the rate", "write tests for the rate"])
def test_tests_that_pass_can_be_the_goal(pursue, model, goal):
    model.script = writing_tests(TEST_FIFTH)
    run = pursue(goal)
    assert (run.status, commands(run), f"+{FIFTH}" in patch(run)) == (0, ["tests", "verify", "inspect"], True)


def test_tests_that_fail_never_run_or_change_the_code_are_not_kept(pursue, model):
    wrong = revision("tests/fifth.sh", "", "false\n")
    model.script = writing_tests(RATE, wrong, revision("spec/fifth.sh", "", FIFTH))
    run = pursue("add tests for the rate")
    assert (run.status, stored(run).incumbent, commands(run)) == (1, stored(run).base, ["tests"])
    told = model.requests[-1].question
    assert ("it is not a test" in told, "tests/fifth.sh fails" in told) == (True, True)
    assert "does not run spec/fifth.sh" in stored(run).hops[0].note


def test_a_new_test_may_not_cost_an_old_one(pursue, repo, model):
    repo.commit({"tests/a.sh": "assert=1\n"})
    model.script = writing_tests(revision("tests/a.sh", "assert=1", "true"), TEST_FIFTH)
    run = pursue("add tests for the rate")
    assert (run.status, "tests/a.sh" in patch(run)) == (0, False)


def test_tests_can_be_the_goal_where_only_an_exit_status_is_known(pursue, repo, model):
    repo.configure("regression: {test: 'for t in tests/*; do sh $t || exit 1; done', reruns: 1}")
    model.script = writing_tests(TEST_FIFTH)
    assert pursue("add tests for the rate").status == 0


def test_tests_stand_on_the_change_that_they_test(pursue, model):
    rename = revision("tax.txt", "amount", "price", "Rename it")
    test = revision("tests/price.sh", "", "grep -q price tax.txt\n", "Test it")
    parts = {
        "Rename it": ("tax.txt", "price // 5"),
        "Test it": ("tests/price.sh", "grep -q price", "tests"),
        "Document it": PARTS["Document it"],
    }
    model.script = ScriptedGoals(ScriptedEditors(rename, NO_IDEA, test, DOCUMENT), parts=parts)
    run = pursue("rename amount to price, test it and document it")
    work = [command for command in commands(run) if command in ("build", "tests")]
    assert (run.status, work) == (0, ["build", "build", "tests", "build"]), run.out
    assert patch(run).count("diff --git") == 3


def test_a_change_that_cannot_be_made_does_not_converge(pursue, model):
    model.script = ScriptedGoals(ScriptedEditors(), archetype="change-code")
    run = pursue("upgrade to a release that does not exist")
    assert (run.status, commands(run), "The goal is not met" in run.out) == (1, ["build"], True)


def test_an_impossible_feature_ends_with_the_reason_and_a_caution(pursue, model):
    tests = {"path": "tests/exact.sh", "source": "false\n"}
    refusal = NO_IDEA | {"explanation": "Rounding loses the digits."}
    model.script = ScriptedGoals(ScriptedEditors(*[refusal] * 9), parts={}, acceptor=[tests])
    run = pursue("add an exact inverse of rounding", "--format", "markdown")
    assert (run.status, "The goal is not met" in run.out) == (1, True)
    assert ("Rounding loses the digits." in run.out, "The work is unfinished" in run.err) == (True, True)


def test_a_script_of_several_lines_is_shown_as_it_runs(pursue):
    script = "grep -q . <<'END'\nsome text\nEND"
    run = pursue("fix it", "--predicate", script, "--dry-run", "--format", "markdown")
    assert (script in run.out, script in run.err) == (True, True)
