"""Later pushes to a pull request. Every run is on a new runner, with no cache."""

import json
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from tests.fakes.model import HttpError
from tests.support.harness import PROGRAM, visible
from tests.support.panel import analysed, claim, task
from tests.support.shop import AFTER, DIVISION, INJECTION, OUTSIDE_HUNKS, PAGING

GUARDED = "average = amount / max(len(items), 1)"


@pytest.fixture
def first(workflow, repo, panel, model):
    """Reviews the first push, in which the panel finds these claims and afterwards says nothing."""

    def review(*claims):
        repo.commit(AFTER)
        panel.claims = list(claims)
        run = workflow.run()
        panel.claims = []
        model.requests.clear()
        return run

    return review


def fixed(_):
    return {"outcome": "refuted", "explanation": "The guard now handles it."}


def test_a_rerun_calls_no_model_and_soon_writes_nothing(first, workflow, model, hub):
    first(DIVISION)
    run = workflow.run()
    assert (run.status, model.requests, set(run.files.values())) == (1, [], {"unchanged"})
    hub.requests.clear()
    workflow.run()
    assert [request for request in hub.requests if request in hub.writes] == []
    assert (len(workflow.pull.reviews), len(hub.check_runs)) == (1, 2)


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_a_base_that_moved_by_40_000_lines_is_not_reviewed(first, workflow, repo, model, how):
    first(DIVISION)
    shifted = "# one\n# two\n" + repo.git("show", "main:shop/cart.py") + "\n"
    repo.on_main({"big.py": "x = 1\n" * 40_000, "shop/cart.py": shifted}, then=how)
    run = workflow.run()
    assert (run.status, model.requests, set(run.files)) == (1, [], set(AFTER))
    assert run.json["findings"][0]["line"] == 8


def test_only_the_edited_file_goes_to_the_model_after_an_amend(first, workflow, repo, panel, model):
    first()
    repo.edit("shop/orders.py", "db.where(query)", "db.first_where(query)", "--amend")
    panel.claims = [INJECTION]
    assert (workflow.run().status, analysed(model.requests)) == (1, {"shop/orders.py"})
    assert "7=|    start = number * 20" in model.requests[0].context


def test_a_file_that_uses_a_changed_definition_is_reviewed_again(first, workflow, repo, model):
    repo.commit(
        {
            "view.py": "def show(db):\n    return find(db, 'x')\n",
            "other.py": "def go():\n    return page([], 1)\n",
        }
    )
    first()
    repo.edit("shop/orders.py", "def find(db, name):", "def find(db, name, limit):")
    run = workflow.run()
    assert analysed(model.requests) == {"shop/orders.py", "view.py"}
    assert {"path": "view.py", "status": "reviewed", "reason": "uses find, which changed"} in run.json[
        "files"
    ]


def test_removing_a_helper_brings_back_its_users(first, workflow, repo, model):
    repo.commit({"view.py": "def show(db):\n    return find(db, 'x')\n"})
    first()
    repo.commit({"shop/orders.py": None})
    workflow.run()
    assert analysed(model.requests) == {"view.py"}


@pytest.mark.parametrize(
    ("files", "again"),
    [
        ({".github/autoresearch.yml": "depth: shallow"}, set(AFTER)),
        ({".github/autoresearch.yml": "instructions: [{paths: cart.py, text: Cents.}]"}, {"shop/cart.py"}),
        ({"shop/AGENTS.md": "Cents."}, set(AFTER)),
        ({".github/autoresearch.yml": "max_comments: 3", "docs/AGENTS.md": "Prose."}, set()),
    ],
)
def test_rules_that_bear_on_a_file_bring_it_back(first, workflow, repo, model, files, again):
    first()
    repo.on_main(files, then=None)
    workflow.run()
    assert analysed(model.requests) == again


def test_shifted_lines_and_new_wording_make_no_second_thread(first, workflow, repo, panel):
    first(DIVISION)
    repo.edit(
        "shop/cart.py", "def total(items):\n", "def total(items):\n    # Sums the cart.\n    # In cents.\n"
    )
    panel.claims = [DIVISION | {"title": "ZeroDivisionError without items", "line": 8}]
    panel.same = lambda one, other: True
    run = workflow.run()
    assert (run.titles, len(workflow.pull.threads), len(workflow.pull.reviews)) == ([DIVISION["title"]], 1, 1)
    assert "Since the last review: 1 still open." in workflow.summary


def test_the_verifier_can_recognise_a_tracked_problem_at_another_line(first, workflow, repo, panel):
    known = first(DIVISION).json["findings"][0]["fingerprint"]
    repo.edit("shop/cart.py", "def total(items):", "def total(items=()):")
    panel.claims = [claim("shop/cart.py", "def total(items=()):", "The default argument crashes")]
    panel.ruling = lambda _: {"same_as": known}
    assert workflow.run().titles == [DIVISION["title"]]


@pytest.mark.parametrize(("path", "finding"), [("shop/cart.py", DIVISION), ("shop/orders.py", INJECTION)])
def test_a_finding_follows_a_rename(first, workflow, repo, panel, path, finding):
    before = first(finding).json["findings"][0]["fingerprint"]
    repo.git("mv", path, "shop/moved.py")
    repo.commit()
    panel.claims = [finding | {"path": "shop/moved.py"}]
    (after,) = workflow.run().json["findings"]
    assert (after["fingerprint"], after["path"], len(workflow.pull.threads)) == (before, "shop/moved.py", 1)


def test_a_blocker_outlives_an_unrelated_push(first, workflow, repo, model, panel):
    first(DIVISION)
    panel.recheck = fixed
    repo.commit({"README.md": "# The shop\n"})
    assert (workflow.run().status, Counter(map(task, model.requests))) == (1, {"lead": 1})


@pytest.mark.parametrize("outcome", ["upheld", "uncertain"])
def test_silence_is_not_a_fix(first, workflow, repo, panel, model, outcome):
    first(DIVISION)
    panel.recheck = lambda _: {"outcome": outcome}
    repo.edit("shop/cart.py", "def total(items):\n", "def total(items):\n    # Fixed!\n")
    assert (workflow.run().status, Counter(map(task, model.requests))["recheck"]) == (1, 1)


def test_rewriting_the_faulty_line_is_not_a_fix_either(first, workflow, repo, panel, model):
    first(DIVISION)
    repo.edit("shop/cart.py", "amount / len(items)", "amount / float(len(items))")
    panel.recheck = lambda _: {"quote": "amount / float(len(items))"}
    (finding,) = workflow.run().json["findings"]
    assert (finding["blocking"], finding["suggestion"], "float" in finding["code"]) == (True, None, True)
    model.requests.clear()
    assert (workflow.run().status, model.requests) == (1, [])


def test_a_recheck_that_fails_is_tried_again(first, workflow, repo, panel, model):
    first(DIVISION)
    repo.edit("shop/cart.py", DIVISION["quote"], GUARDED)
    model.script = lambda request: "prose" if task(request) == "recheck" else panel(request)
    run = workflow.run()
    assert (run.status, "also unfinished" in run.reason) == (1, True)
    model.script, panel.recheck = panel, fixed
    assert workflow.run().status == 0


@pytest.mark.parametrize("may_resolve", [True, False])
def test_a_fix_is_marked_and_its_undoing_reopens_the_same_thread(
    first, workflow, repo, panel, hub, monkeypatch, may_resolve
):
    if may_resolve:
        monkeypatch.setenv(
            "GITHUB_TOKEN", hub.add_token(write={"pull_requests", "issues", "checks", "contents"})
        )
    first(DIVISION)
    head = repo.edit("shop/cart.py", DIVISION["quote"], GUARDED)
    panel.recheck = fixed
    assert workflow.run().status == 0
    (thread,) = workflow.pull.threads
    assert visible(thread.comment.body).startswith(
        f"**Fixed in {head[:7]}: {DIVISION['title']}**\n\nThe guard now"
    )
    assert (thread.resolved, "1 fixed." in workflow.summary) == (may_resolve, True)
    repo.git("revert", "--no-edit", "HEAD")
    assert workflow.run().status == 1
    assert (workflow.pull.threads, thread.resolved, "blocking" in thread.comment.body) == (
        [thread],
        False,
        True,
    )


def test_code_that_is_gone_is_fixed_without_a_model(first, workflow, repo, model):
    first(INJECTION)
    repo.commit({"shop/orders.py": None})
    assert (workflow.run().status, model.requests) == (0, [])


def test_a_blocker_elsewhere_is_rechecked_when_the_file_that_caused_it_changes(first, workflow, repo, panel):
    panel.ruling = lambda _: {"related_paths": ["shop/cart.py"]}
    assert (
        first(claim("shop/tax.py", "amount // 5", "It now gets a tuple", because_of="shop/cart.py")).status
        == 1
    )
    repo.edit("shop/cart.py", DIVISION["quote"], GUARDED)
    panel.recheck = fixed
    assert workflow.run().status == 0


def test_making_a_file_too_large_does_not_clear_its_blocker(first, workflow, repo):
    first(INJECTION)
    repo.commit({"shop/orders.py": AFTER["shop/orders.py"] + "#\n" * 1_000_001})
    assert workflow.run().titles == [INJECTION["title"]]


def test_resolving_dismisses_for_good_but_never_a_blocker(first, workflow, repo, panel):
    first(DIVISION, PAGING)
    for thread in workflow.pull.threads:
        thread.resolve(by="contributor")
    run = workflow.run()
    assert (run.status, run.titles, "1 dismissed." in workflow.summary) == (1, [DIVISION["title"]], True)
    workflow.pull.threads[1].unresolve()
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [PAGING | {"title": "Pages start at one"}]
    panel.same = lambda one, other: other == PAGING["title"]
    assert (workflow.run().titles, len(workflow.pull.threads)) == ([DIVISION["title"]], 2)


def test_new_code_can_turn_a_minor_finding_into_a_blocker_in_its_thread(first, workflow, repo, panel):
    first(PAGING)
    repo.edit("shop/orders.py", "return rows[start : start + 20]", "del rows[start:]")
    panel.claims = [PAGING | {"severity": "CRITICAL", "title": "The wrong rows are deleted"}]
    panel.same = lambda one, other: True
    assert workflow.run().status == 1
    (thread,) = workflow.pull.threads
    assert "Critical, blocking: The wrong rows" in thread.comment.body


def test_a_fix_draws_no_comments_on_code_that_was_already_there(first, workflow, repo, panel):
    first()
    repo.edit("shop/orders.py", "db.where(query)", "db.where(query).fetchall()")
    panel.claims = [PAGING, claim("shop/orders.py", ".fetchall()", "Every row is loaded", severity="MEDIUM")]
    workflow.run()
    assert workflow.places == [("shop/orders.py", 3)]
    assert "on code reviewed earlier" in workflow.summary


def test_a_blocker_found_late_still_blocks(first, workflow, repo, panel):
    first()
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [INJECTION]
    assert (workflow.run().status, workflow.places) == (1, [("shop/orders.py", 2)])


@pytest.mark.parametrize("damage", ["deleted", "emptied", "forged", "copied"])
def test_a_lost_summary_loses_no_blocker_and_repeats_no_thread(first, workflow, repo, panel, model, damage):
    repo.commit(AFTER)
    workflow.run()
    clean = workflow.pull.comments[0].body
    repo.configure("depth: shallow")
    first(DIVISION, OUTSIDE_HUNKS | {"severity": "HIGH"})
    summary = workflow.pull.comments[0]
    if damage in ("deleted", "copied"):
        workflow.pull.comments.clear()
    else:
        summary.edit(clean if damage == "forged" else visible(summary.body), by="contributor")
    if damage == "copied":
        workflow.pull.comment(clean, author="contributor")
    panel.claims = [DIVISION]

    run = workflow.run()

    assert (run.outputs["blockers"], analysed(model.requests)) == ("2", set(AFTER))
    assert [len(workflow.pull.threads), len(workflow.pull.reviews)] == [1, 1]
    (ours,) = [comment for comment in workflow.pull.comments if comment.author != "contributor"]
    assert "Autoresearch: blocked" in ours.body


def test_a_deleted_thread_is_not_posted_again(first, workflow):
    first(DIVISION)
    workflow.pull.threads.clear()
    assert (workflow.run().status, workflow.pull.threads) == (1, [])
    assert DIVISION["description"] in workflow.summary


def test_a_review_that_could_not_be_posted_is_posted_by_the_next_run(first, workflow, hub, model):
    hub.fail("POST", "/reviews$", times=99)
    first(DIVISION)
    hub.recover()
    assert workflow.places == []
    workflow.run()
    assert (workflow.places, model.requests) == ([("shop/cart.py", 6)], [])


def test_a_head_that_moves_in_mid_review_gets_no_verdict(workflow, repo, panel, model, hub):
    repo.commit(AFTER)
    stale = workflow.push().event()

    def push_then_answer(request):
        if len(model.requests) == 1:
            repo.commit({"late.py": "x = 1\n"})
            workflow.push()
        return panel(request)

    model.script = push_then_answer
    run = workflow.run()
    assert (run.status, hub.check_runs, "moved on" in run.job_summary) == (3, [], True)
    assert workflow.summary.startswith("## Autoresearch: waiting for the review")
    model.requests.clear()
    assert (workflow.run(event=stale).status, model.requests) == (3, [])


def test_the_cap_on_a_pull_request_counts_every_run(first, workflow, repo, model):
    model.output_tokens = 15_000
    spent = first().json["usage"]["cost_usd"]
    repo.configure(f"max_cost_per_pull_request: {spent + 0.001}")
    repo.commit({"late.py": "x = 1\n"})
    run = workflow.run()
    assert (run.status, model.requests, "max_cost_per_pull_request" in run.reason) == (3, [], True)


def test_the_cli_remembers_in_its_cache_and_then_never_imports_the_sdk(cli, repo, panel, model):
    repo.write(AFTER)
    panel.claims = [DIVISION]
    cli("review")
    repo.commit()
    command = [sys.executable, "-X", "importtime", PROGRAM, "review", "--gates", "predict"]
    done = subprocess.run(command, cwd=repo.folder, capture_output=True, text=True)
    assert (done.returncode, "pydantic" in done.stderr, " anthropic\n" in done.stderr) == (1, True, False)
    assert set(cli("review", "--full").files.values()) == {"reviewed"}


def test_an_interrupted_run_resumes_unpaid(cli, repo, panel, model):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    model.script = lambda request: HttpError(401) if task(request) == "verify" else panel(request)
    assert cli("review").status == 3
    model.script = panel
    run = cli("review")
    assert (run.status, run.json["usage"]["calls"]) == (1, 1)


def test_predict_builds_on_its_last_run_of_a_scope_unless_asked_afresh(cli, repo, model):
    cli("predict", "--scope", "shop/", "--incremental")
    repo.commit({"shop/extra.py": "def extra():\n    pass\n"})
    run = cli("predict", "--scope", "shop/", "--incremental")
    assert run.files == {"shop/cart.py": "unchanged", "shop/extra.py": "reviewed", "shop/tax.py": "unchanged"}
    knowledge = (run.folder / "codebase-analysis.md").read_text()
    assert all(text in knowledge for text in (repo.head, "extra", "tax_on"))
    assert set(cli("predict", "--scope", "shop/").files.values()) == {"unchanged"}
    for more in (["--full"], ["--goal", "races"]):
        assert set(cli("predict", "--scope", "shop/", *more).files.values()) == {"reviewed"}


def test_staleness_and_age_warnings(cli, repo, panel, model, tmp_path):
    repo.commit(AFTER)
    model.script = lambda r: (len(model.requests) == 1 and repo.commit({"late.lock": "x"}), panel(r))[1]
    overview = (cli("review").folder / "overview.md").read_text()
    assert "Staleness warning" in overview and "`late.lock`" in overview
    (memory,) = tmp_path.glob("cache/reviews/*.json")
    for days, warned in ((30, False), (31, True)):
        state = json.loads(memory.read_text()) | {
            "analysed_at": (datetime.now(UTC) - timedelta(days)).isoformat()
        }
        memory.write_text(json.dumps(state))
        assert (f"are {days} days old" in cli("review").out) is warned


@pytest.mark.parametrize(("outcome", "status"), [("upheld", 1), ("uncertain", 1), ("refuted", 0)])
def test_vanished_code_is_no_fix_unless_the_recheck_says_so(
    first, workflow, repo, panel, model, outcome, status
):
    first(INJECTION)
    repo.edit("shop/orders.py", "query", "sql")
    panel.recheck = lambda _: {"outcome": outcome}
    assert workflow.run().status == status
    model.requests.clear()
    assert (workflow.run().status, model.requests) == (status, [])


def test_a_blocker_follows_its_code_into_a_helper(first, workflow, repo, panel):
    first(INJECTION)
    repo.edit("shop/orders.py", INJECTION["quote"], "query = build(name)")
    repo.commit({"sql.py": "def build(name):\n    return 'name = ' + name\n"})
    panel.recheck = lambda _: {"quote": "'name = ' + name", "related_paths": ["sql.py"]}
    assert [(f["path"], f["blocking"]) for f in workflow.run().json["findings"]] == [("sql.py", True)]


def test_a_rename_with_an_edit_keeps_the_blocker(first, workflow, repo):
    repo.commit({"deploy.sh": "rm -rf $TARGET/\n"})
    first(claim("deploy.sh", "rm -rf $TARGET/", "An unset target deletes everything"))
    repo.commit({"deploy.sh": None, "scripts/ship.sh": "rm -rf $TARGET/\necho done\n", "other.txt": "x\n"})
    assert [f["path"] for f in workflow.run().json["findings"]] == ["scripts/ship.sh"]


def test_a_fixed_finding_does_not_absorb_its_like_in_other_files(first, workflow, repo, panel):
    code = "def run(x):\n    return eval(x)\n"
    repo.commit({"a.py": code})
    first(claim("a.py", "eval(x)", "Input is evaluated"))
    repo.edit("a.py", "eval", "int")
    panel.recheck = fixed
    workflow.run()
    repo.commit({"b.py": code, "c.py": code})
    panel.claims = [claim(path, "eval(x)", "Input is evaluated") for path in ("b.py", "c.py")]
    assert workflow.run().outputs["blockers"] == "2"


def test_a_minor_finding_does_not_shield_its_line(first, workflow, repo, panel):
    first(INJECTION | {"severity": "LOW", "title": "Every column is selected"})
    repo.edit("shop/orders.py", "start + 20]", "start + 21]")
    panel.claims = [INJECTION]
    assert workflow.run().status == 1


def test_the_same_hunk_in_a_twin_function_is_another_change(workflow, repo, model):
    guarded = "    a()\n    b()\n    c()\n    require_admin()\n    d()\n    e()\n    f()\n"
    bare = guarded.replace("    require_admin()\n", "")
    repo.on_main({"users.py": f"def show():\n{guarded}\ndef delete():\n{guarded}"})
    repo.commit({"users.py": f"def show():\n{bare}\ndef delete():\n{guarded}"})
    workflow.run()
    repo.commit({"users.py": f"def show():\n{guarded}\ndef delete():\n{bare}"})
    assert workflow.run().files == {"users.py": "reviewed"}


def test_a_moved_line_has_not_been_reviewed_where_it_now_is(workflow, repo, model):
    repo.on_main({"users.py": "def purge(u):\n    delete(u)\n"})
    repo.commit({"users.py": "def purge(u):\n    backup(u)\n    delete(u)\n"})
    workflow.run()
    repo.commit({"users.py": "def purge(u):\n    delete(u)\n    backup(u)\n"})
    workflow.run()
    assert "3+|    backup(u)" in model.requests[-1].context


def test_no_other_way_of_running_forgets_a_blocker(first, workflow, cli, panel, hub):
    first(DIVISION)
    assert cli("review", "--pr", workflow.pull.html_url, "--post", "--no-model").status == 1
    panel.claims = [DIVISION]
    cli("review")
    panel.claims = []
    assert [cli(*words).status for words in (("review", "--full"), ("predict", "speed"), ("review",))] == [
        1,
        0,
        1,
    ]
