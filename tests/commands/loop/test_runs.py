import re
import threading
import time
from dataclasses import replace

import pytest

from autoresearch.commands.loop.arguments import LoopArguments
from autoresearch.errors import UsageError
from autoresearch.workspace import scripts
from tests.support.editors import Workbench, needs_sandbox, revision, rows, statuses
from tests.support.repository import Repository

pytestmark = needs_sandbox


@pytest.fixture
def bench(model, tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.commit(
        {"src/app.sh": "size=9\n", "src/measure.sh": '. src/app.sh; echo "size: $size"\n', "README": "Hi\n"}
    )
    return Workbench(repo, model, tmp_path / "cache")


def loop(*lines):
    return LoopArguments.parse({}, ["Reduce the size", "Scope: src", "Verify: sh src/measure.sh", *lines])


def size(old, new):
    return revision("src/app.sh", f"size={old}", f"size={new}", f"Try {new}")


def test_each_failure_is_logged_and_the_loop_goes_on(bench, model, monkeypatch):
    monkeypatch.setattr(scripts, "SHORTEST_PATIENCE", 1)
    attempts = {
        "keep": size(9, 7),
        "discard": size(7, 8),
        "no-number": size(7, "small"),
        "crash": size(7, "1; echo 1; echo Boom >&2; exit 3"),
        "timeout": size(7, "1; sleep 600"),
        "guard-failed": size(7, 0),
    }
    barred = revision("README", "Hi", "Ho"), revision("src/measure.sh", "$size", "0")
    product = bench.run(loop("Guard: ! grep -q =0 src/app.sh"), *attempts.values(), *barred, size(7, 4))
    assert statuses(product) == [*attempts, "refused", "refused", "keep", "no-change", "no-change"]
    assert [row["delta"] for row in rows(product) if row["metric"]] == ["0", "-2", "1", "-7", "-3"]
    assert (product.result, bench.kept(product)) == ("PASS", ["Try 7", "Try 4"])
    assert {"baseline": 9, "best": 4, "kept": 2}.items() <= product.handoff.summary.items()
    assert "size=8" in bench.repo.git("show", f"{rows(product)[2]['commit']}:src/app.sh")
    assert "Boom" in model.requests[4].question
    assert "1 |size=7" in model.requests[4].context
    assert all("4 │" in text and "from 9 to 4" in text for text in (product.brief, product.reply(60_000)))
    assert all(len(product.reply(limit).encode()) <= limit for limit in (1_000, 50))


def counting(expression):
    """A Verify that can use the `size`, and which `run` this is."""
    return f"Verify: echo >> ../runs; run=$(wc -l < ../runs); size=$(grep -o [0-9] src/app.sh); echo $(({expression}))"


def test_a_gain_is_kept_though_the_machine_has_slowed_since_the_baseline(bench):
    product = bench.run(
        loop(counting("100 * size * (run > 3 ? 3 : 1) + run % 2"), "Iterations: 1"), size(9, 4)
    )
    baseline, attempt = rows(product)
    assert (baseline["metric"], attempt["status"], round(float(attempt["metric"]))) == ("901", "keep", 400)
    assert attempt["reason"] == "1200 ± 0.741 against 2701 ± 0.741, in 3 runs of each."
    # The spread is scaled to the baseline's machine, as the figure is.
    assert re.search(r"1, keep at 400\.\d+ ± 0\.247: Try 4", product.files["loop-metric.svg"])
    assert "0, baseline at 901 ± 0.741:" in product.files["loop-metric.svg"]


def test_a_gain_that_does_not_repeat_is_not_kept_though_the_baseline_never_varied(bench):
    product = bench.run(loop(counting("run == 4 ? 9 : 10"), "Iterations: 1"), size(9, 8))
    assert (statuses(product), bench.kept(product)) == (["discard"], [])


def test_a_gain_that_the_noise_hides_is_too_noisy_to_tell(bench):
    product = bench.run(loop(counting("100 + size + run * run * 5 % 23"), "Iterations: 1"), size(9, 8))
    assert (statuses(product), rows(product)[1]["reason"][:18]) == (["discard"], "Too noisy to tell:")


def test_gains_that_cannot_be_measured_again_are_kept_as_incomplete(bench):
    product = bench.run(loop(counting("run == 6 ? 1 / 0 : size"), "Iterations: 2"), size(9, 8), size(8, 7))
    assert (statuses(product), product.result) == (["keep", "keep"], "INCOMPLETE")


def test_a_steady_metric_costs_one_run_an_attempt(bench):
    verify = counting("run < 4 ? 100 : size == 8 ? 96 : 100 + run")
    product = bench.run(loop(verify, "Iterations: 3"), size(9, 8), size(8, 7), size(8, 6))
    assert [row["metric"] for row in rows(product)] == ["100", "96", "105", "106"]


def test_an_interrupt_keeps_the_gains_and_leaves_the_users_work_as_it_was(bench, tmp_path):
    bench.repo.write({"src/app.sh": "size=8\n", "notes": "mine\n"})
    state = bench.users_state()

    def interrupted(request):
        threading.Timer(0.5, bench.executors.interrupt.set).start()
        return size(7, "1; sleep 600")

    started = time.monotonic()
    product = bench.run(loop(), size(8, 7), interrupted)
    assert time.monotonic() - started < scripts.SHORTEST_PATIENCE
    assert (product.result, bench.kept(product), statuses(product)) == ("INCOMPLETE", ["Try 7"], ["keep"])
    assert "interrupted" in product.reason
    assert bench.users_state() == state


@pytest.mark.parametrize(
    ("line", "said"),
    [("Verify: echo 3 of 4", "exactly one number: 3 of 4"), ("Guard: false", "Guard fails before")],
)
def test_nothing_is_spent_without_a_sound_baseline(bench, model, line, said):
    product = bench.run(loop(line))
    assert (product.result, said in product.reason, model.requests) == ("INCOMPLETE", True, [])


def test_with_no_sandbox_nothing_is_spent(bench, model):
    bench.executors = replace(bench.executors, no_code=("No sandbox.", "Install one."))
    product = bench.run(loop())
    assert (product.result, "No sandbox." in product.brief, model.requests) == ("INCOMPLETE", True, [])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Verify: ``", "autoresearch plan"),
        ("Scope: src/measure.sh", "No file"),
        ("Goal: Better size", "a higher or a lower number"),
    ],
)
def test_mistakes(bench, line, said):
    with pytest.raises(UsageError, match=said):
        bench.run(loop(line))


TESTS = """\
. src/app.sh
echo 1..3
[ $size -gt 3 ] && echo ok 1 fits || echo not ok 1 fits
echo not ok 2 was red before
echo ok 3 named $(od -N4 -An -tu4 /dev/urandom)
"""


def test_the_projects_tests_are_the_guard_unless_one_is_given(bench, model):
    bench.repo.commit({"src/all.sh": TESTS, ".github/autoresearch.yml": "regression: {test: sh src/all.sh}"})
    product = bench.run(
        loop("Iterations: 3"), size(9, 2), revision("src/all.sh", "-gt 3", "-gt 1"), size(9, 5)
    )
    assert statuses(product) == ["guard-failed", "refused", "keep"]
    assert rows(product)[1]["reason"] == "It broke 1 test: fits."
    assert (product.result, "tests were the guard" in product.brief) == ("PASS", True)
    assert statuses(bench.run(loop("Iterations: 1", "Guard: true"), size(9, 2), reuse=False)) == ["keep"]


def test_tests_that_cannot_run_are_no_guard_and_nothing_is_spent(bench, model):
    bench.repo.commit({".github/autoresearch.yml": "regression: {test: pytset}"})
    product = bench.run(loop(), size(9, 2))
    assert (product.result, model.requests) == ("INCOMPLETE", [])
    assert "pytset: command not found" in product.reason and "`regression.setup`" in product.reason


def test_a_file_that_the_tests_name_may_be_edited_if_the_scope_names_it(bench):
    bench.repo.commit({".github/autoresearch.yml": "regression: {test: sh src/app.sh}"})
    assert statuses(bench.run(loop("Iterations: 1", "Scope: src/app.sh"), size(9, 2))) == ["keep"]


def test_the_guard_follows_a_test_whose_id_varies(bench):
    tests = TESTS.replace("fits", "fits at $(date +%N)")
    bench.repo.commit({"src/all.sh": tests, ".github/autoresearch.yml": "regression: {test: sh src/all.sh}"})
    assert statuses(bench.run(loop("Iterations: 2"), size(9, 2), size(9, 5))) == ["guard-failed", "keep"]
