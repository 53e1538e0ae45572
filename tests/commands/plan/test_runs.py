import shlex
from dataclasses import replace

import pytest

from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.plan.arguments import PlanArguments
from tests.support.editors import Workbench, needs_sandbox, revision, rows, setup
from tests.support.repository import Repository

pytestmark = needs_sandbox
GOAL = PlanArguments.parse({}, ["Make the app's file smaller"])
SIZE, TEST = "wc -c < app.txt", "grep -q app app.txt > {report}"


@pytest.fixture
def bench(model, tmp_path):
    repo = Repository(tmp_path / "repo")
    settings = f"regression:\n  test: {TEST}\ncommands:\n  size: {SIZE}\n"
    repo.commit({"app.txt": "big app\n", ".github/autoresearch.yml": settings})
    return Workbench(repo, model, tmp_path / "cache")


def outcomes(product):
    return [row["status"] for row in rows(product)]


def test_it_retries_until_the_commands_work_and_prints_a_line_that_runs(bench, model):
    setups = [
        setup("echo big"),
        setup(SIZE, "echo Broken; false"),
        setup(SIZE, scope=["no/such"]),
        setup(SIZE, TEST),
    ]
    product = bench.run(GOAL, setups=setups)
    assert (product.result, outcomes(product)) == ("PASS", ["failed", "failed", "failed", "works"])
    assert all(said in model.requests[3].question for said in ("number: big", "Broken", "holds no file"))
    words = shlex.split(product.brief.split("```")[1].replace("\\\n", ""))
    flags = {flag[2:]: value for flag, value in zip(words[3::2], words[4::2], strict=True)}
    assert product.handoff.summary == flags | {"baseline": 8}
    looped = bench.run(LoopArguments.parse(flags | {"iterations": "1"}), revision("app.txt", "big ", ""))
    assert looped.handoff.summary["best"] == 4


@pytest.mark.parametrize(
    ("setups", "expected"),
    [
        ([setup("git push; echo 1"), setup(SIZE, "npm publish"), setup(SIZE)], ["refused", "refused"]),
        ([setup(SIZE, scope=["no/such"])], ["failed"] * 4),
        ([setup("")], ["unmeasurable"]),
    ],
)
def test_it_gives_up_and_hands_on_no_command(bench, setups, expected):
    product = bench.run(GOAL, setups=setups)
    assert (product.result, outcomes(product), list(product.handoff.summary)) == ("FAIL", expected, ["goal"])
    assert "autoresearch loop" not in product.brief


def test_a_comment_can_have_only_the_projects_commands_run(bench):
    assert bench.run(GOAL, setups=[setup("size", TEST)], thread="Please.").handoff.summary["verify"] == SIZE
    # Had they run, these would have failed.
    product = bench.run(GOAL, setups=[setup("exit 1", "exit 2")], thread="Again.")
    assert (product.result, outcomes(product), list(product.handoff.summary)) == (
        "INCOMPLETE",
        ["not-run"],
        ["goal"],
    )
    assert all(
        said in product.reply(60_000) for said in ("Verify and Guard were not run", "--verify 'exit 1'")
    )


def test_with_no_sandbox_nothing_is_spent(bench, model):
    bench.executors = replace(bench.executors, no_code=("No sandbox.", "Install one."))
    assert (bench.run(GOAL).result, model.requests) == ("INCOMPLETE", [])
