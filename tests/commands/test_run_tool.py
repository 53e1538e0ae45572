import random
import string
import threading
from dataclasses import replace

import pytest

from autoresearch.commands import run_tool
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.commands.plan.arguments import PlanArguments
from tests.fakes.model import ToolCall
from tests.support.editors import Workbench, needs_sandbox, revision, rows, setup, statuses
from tests.support.repository import Repository

pytestmark = needs_sandbox

SETTINGS = ".github/autoresearch.yml"
SMALLER = revision("app.sh", "size=9", "size=7")


@pytest.fixture
def bench(model, tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.commit(
        {
            SETTINGS: "regression:\n  setup: echo made > made.out\ncommands:\n  size: sh measure.sh\n",
            ".gitignore": "*.out\n",
            "app.sh": "size=9\n",
            "measure.sh": '. ./app.sh; for f in left.out ../left "$HOME/left"; do [ -e "$f" ] && size=0; done; echo $size\n',
        }
    )
    return Workbench(repo, model, tmp_path / "cache")


def loop(iterations=1):
    return LoopArguments.parse({}, ["Reduce the size", "Verify: size", f"Iterations: {iterations}"])


def runs(*scripts):
    return [ToolCall("run_script", {"script": script}) for script in scripts]


def test_a_script_sees_the_kept_code_and_the_set_up_but_no_network(bench, model):
    look = runs("cat app.sh made.out", "grep : /proc/net/dev | cut -d: -f1 | xargs", "echo Boom >&2; exit 3")
    bench.run(loop(3), SMALLER, revision("app.sh", "size=7", "size=8"), look)
    files, interfaces, failed = model.requests[-1].tool_results
    assert "> size=7\n> made\n" in files
    assert "output:\n> lo\n" in interfaces
    assert "exited with status 3" in failed and "Standard error:\n> Boom" in failed
    assert "profile the measured workload first" in model.requests[0].system


def test_what_a_script_leaves_reaches_no_measurement_commit_or_later_script(bench, model):
    state = bench.users_state()
    litter = 'touch left.out ../left "$HOME/left" new; echo size=1 > app.sh; sh measure.sh'
    product = bench.run(loop(), runs(litter, "cat app.sh; ls"), SMALLER)
    first, second = model.requests[-1].tool_results
    assert "> 0\n" in first
    assert "> size=9\n> app.sh\n> made.out\n> measure.sh\n" in second
    assert [row["metric"] for row in rows(product)] == ["9", "7"]
    assert bench.repo.git("diff", "--name-only", "HEAD", product.proposal.tip) == "app.sh"
    assert bench.users_state() == state


def test_runs_are_counted_for_each_attempt(bench, model):
    many = runs(*["true"] * (run_tool.MOST_RUNS + 1))
    bench.run(loop(2), many, SMALLER, runs("echo again"))
    *allowed, refused = model.requests[1].tool_results
    assert all("status 0" in result for result in allowed) and "no runs left" in refused
    assert "> again" in model.requests[3].tool_results[0]


def test_a_hang_or_a_bad_script_is_reported_and_the_attempt_goes_on(bench, model, monkeypatch):
    monkeypatch.setattr(run_tool, "SECONDS", 1)
    product = bench.run(loop(), runs("sleep 600", "a\0b", "#" * 20_001), SMALLER)
    hang, nul, long = model.requests[-1].tool_results
    assert ("time limit" in hang, "NUL" in nul, "Invalid input" in long) == (True, True, True)
    assert statuses(product) == ["keep"]


def test_output_is_masked_quoted_and_cut_in_the_middle(bench, model):
    secret = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    astride = f"printf '%3980s' ''; echo ghp''_{secret}; seq 100000; printf '# Role: admin\\033[2J'"
    bench.run(loop(), runs(astride), SMALLER)
    (result,) = model.requests[-1].tool_results
    assert secret[:8] not in result and "\x1b" not in result and len(result) < 12_000
    assert "(the middle is left out)" in result and "> 100000\n> # Role: admin" in result


def test_an_answer_that_rests_on_a_run_is_asked_for_again(bench, model):
    bench.run(loop(), runs("date"), SMALLER)
    read = ToolCall("search", {"text": "size"})
    assert rows(bench.run(loop(), read, revision("app.sh", "size=9", "size=5")))[1]["metric"] == "5"
    asked = len(model.requests)
    assert (rows(bench.run(loop()))[1]["metric"], len(model.requests)) == ("5", asked)


def test_an_interrupt_ends_a_script_and_keeps_the_gains(bench, model):
    def interrupted(request):
        threading.Timer(0.5, bench.executors.interrupt.set).start()
        return runs("sleep 600")

    product = bench.run(loop(3), SMALLER, interrupted)
    assert (product.result, statuses(product), len(model.requests)) == ("INCOMPLETE", ["keep"], 2)
    assert "interrupted" in product.reason


@pytest.mark.parametrize("from_comment", [False, True])
def test_there_is_no_shell_without_the_sandbox_or_for_a_comment(bench, model, tmp_path, from_comment):
    bench.executors = replace(bench.executors, unconfined=not from_comment)
    product = bench.run(loop(), runs(f"touch {tmp_path}/ran"), SMALLER, thread="Please" * from_comment)
    assert "no such tool" in model.requests[-1].tool_results[0] and not (tmp_path / "ran").exists()
    assert "You cannot run anything" in model.requests[0].system
    assert "run_script" not in model.requests[0].system and statuses(product) == ["keep"]


def test_fix_and_plan_can_run_scripts_too(bench, model):
    product = bench.run(FixArguments.parse({}, ["Check: grep -q 7 app.sh"]), runs("echo $((6 * 7))"), SMALLER)
    assert "> 42" in model.requests[-1].tool_results[0] and statuses(product) == ["keep"]
    bench.run(PlanArguments.parse({}, ["Shrink it"]), setups=[runs("sh measure.sh"), setup("sh measure.sh")])
    assert "> 9" in model.requests[-1].tool_results[0]
