"""The App's jobs, run in this process. tests/server drives them through the real server."""

import shutil
from dataclasses import replace

import pytest

from autoresearch.errors import UnavailableError
from autoresearch.progress import progress_to
from autoresearch.server.handlers import give_up, run_job
from autoresearch.server.jobs import Task
from tests.support.hosted import REGRESSION
from tests.support.panel import analysed
from tests.support.shop import AFTER, DIVISION

TESTED = "regression: {test: test ! -e broken, reruns: 1}\n"
needs_sandbox = pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")


@pytest.mark.parametrize("fork", [False, True])
def test_it_writes_all_four_checks_once(app, repo, workflow, hub, fork):
    repo.commit(AFTER)
    workflow.push(fork=fork)
    app.do()
    assert [app.check(gate)[0] for gate in ("predict", "security", "regression", "ship")] == [
        *("success", "success", "skipped", "success")
    ]
    app.do()
    assert (len(hub.check_runs), app.later, app.charged) == (4, [], {fork})
    app.do(app.job(Task.RERUN, number=0))
    assert len(hub.check_runs) == 8


@pytest.mark.parametrize(("files", "conclusion"), [(AFTER, "success"), ({"broken": "x"}, "failure")])
def test_ship_waits_for_the_workflows_verdict(app, repo, workflow, model, files, conclusion):
    repo.configure(TESTED + "on_incomplete: pass")
    repo.commit(files)
    workflow.push(fork=True)
    app.do()
    assert (app.check(), "Waiting for the job" in workflow.summary) == (None, True)
    model.requests.clear()
    app.test()
    assert (app.check()[0], app.check("regression")[0], model.requests) == (conclusion, conclusion, [])
    app.do(app.later.pop())
    assert (app.check()[0], app.later) == (conclusion, [])


def test_an_overdue_verdict_is_incomplete(app, repo):
    repo.configure(TESTED)
    repo.commit(AFTER)
    app.do()
    app.do(app.later.pop())
    assert (app.check()[0], "overdue" in app.check("regression")[1], app.later) == (
        "action_required",
        True,
        [],
    )


def test_an_old_deadline_does_not_count_against_a_new_run(app, repo, hub, workflow):
    repo.configure(TESTED + "on_incomplete: pass")
    repo.commit({"broken": "x"})
    app.do()
    app.test()
    hub.add_run(workflow.pull, {REGRESSION: "in_progress"})
    app.do(app.later.pop())
    assert (app.check()[0], len(app.later)) == ("action_required", 1)


def test_a_head_that_github_does_not_show_yet_is_looked_for_again(app, repo):
    repo.commit(AFTER)
    app.do(app.job(head="f" * 40))
    app.do(app.later.pop())
    assert app.later == []


@pytest.mark.parametrize("fork", [False, True])
def test_a_second_pull_request_with_the_same_head_cannot_change_the_first_ones_check(
    app, repo, hub, panel, fork
):
    repo.commit(AFTER)
    panel.claims = [] if fork else [DIVISION]
    app.do()
    for branch in ("copy", "other"):
        hub.repository.git("branch", branch, "feature")
    second = hub.open_pull("copy", "main" if fork else "other", draft=fork, fork=fork)
    app.do(app.job(number=second.number))
    assert app.check()[0] == ("success" if fork else "action_required")


def test_another_workflows_end_starts_nothing(app, repo, hub, workflow):
    run = hub.add_run(workflow.push(), {"lint": "success"}, name="ci")
    assert run_job(app.job(Task.VERDICT, number=0, run=run.id), app.host) == []


def regression(file, **changes):
    return file | {"gates": {"regression": file["gates"]["regression"] | changes}}


def test_a_verdict_that_is_not_about_this_change_is_incomplete(app, repo, workflow):
    repo.configure(TESTED + "gates: regression")
    repo.commit(AFTER)
    file = workflow.run("regression", ANTHROPIC_API_KEY="").json
    for edit, said in [
        (lambda file: file | {"head": "f" * 40}, "fffffff, not"),
        (lambda file: file | {"base": "e" * 40}, "tested eeeeeee"),
        (lambda file: regression(file, verdict=None), "did not run the tests"),
        (lambda file: regression(file, result="SKIPPED", verdict=None), "did not run the tests"),
        (lambda file: file | {"gates": {"regression": []}}, "cannot be read"),
        (lambda file: [], "cannot be read"),
        (lambda file: None, "without a verdict"),
    ]:
        app.upload(edit(file))
        assert (app.check()[0], said in app.check("regression")[1]) == ("action_required", True), said


def test_a_verdict_file_speaks_only_for_its_tests_and_stays_text(app, repo, workflow, panel):
    def forged(file):
        dimension = {"name": "<img src=x> @all", "summary": "<img src=x>", "breaks": ["<img src=x>"]}
        file = regression(file, dimensions=[dimension], commands={"`<img src=x>": "x"})
        return file | {
            "gates": file["gates"] | {"predict": {"result": "PASS", "reason": ""}},
            "checklist": [],
        }

    repo.configure(TESTED + "ship: {commands: 'true'}")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    app.test(edit=forged)
    assert (app.check()[0], "**Not run**, `true`" in workflow.summary) == ("failure", True)
    assert ("<img" in workflow.summary.replace("`` `<img src=x> ``", ""), "@all" in workflow.summary) == (
        False,
        False,
    )


@needs_sandbox
def test_a_listed_repository_is_tested_here_once_and_a_fork_only_when_asked(app, repo, workflow):
    app.host = replace(app.host, executors=replace(app.host.executors, no_code=None))
    repo.configure(TESTED + "gates: regression")
    repo.commit({"broken": "x"})
    workflow.push(fork=True)
    app.do()
    assert (app.check()[0], "`/autoresearch regression`" in workflow.summary) == ("action_required", True)
    assert "UNSTABLE" in app.say("/autoresearch regression")
    steps = []
    with progress_to(steps.append):
        app.do()
    assert (app.check()[0], steps) == ("failure", [])
    repo.commit({"broken": None, "fine": "x"})
    app.do()
    assert app.check()[0] == "action_required"


def test_an_override_is_in_the_check_and_is_carried_into_the_queue(app, repo, workflow, panel):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    app.do()

    def queued():
        group = workflow.pull.enqueue()
        app.do(app.job(Task.GROUP, number=0, head=group.head_sha, base=group.base_sha, ref=group.ref))
        return app.check(head=group.head_sha)[0]

    assert (app.check()[0], queued()) == ("failure", "failure")
    app.say("/autoresearch override the outage is worse")
    assert app.check() == (
        "success",
        f"PASS: Overridden by maintainer for {repo.head[:7]}: the outage is worse.",
    )
    assert (app.check("predict")[0], queued()) == ("failure", "success")


@pytest.mark.parametrize(("reviewed", "conclusion"), [(True, "success"), (False, "action_required")])
def test_a_merge_group_waits_for_its_own_verdict(app, repo, workflow, reviewed, conclusion):
    repo.configure(TESTED)
    repo.commit(AFTER)
    app.test() if reviewed else workflow.push()
    group = workflow.pull.enqueue()
    app.do(app.job(Task.GROUP, number=0, head=group.head_sha, base=group.base_sha, ref=group.ref))
    assert app.check(head=group.head_sha) is None
    app.test(group)
    assert app.check(head=group.head_sha)[0] == conclusion


def test_the_newest_head_wins(app, repo, hub, workflow):
    old = repo.commit(AFTER)
    job = app.job()
    hub.before("POST", "graphql", lambda: hub.repository.push("feature", {"more.py": "x = 1\n"}))
    app.do(job)
    assert (app.check(head=old), app.check()[0]) == (None, "success")


def test_a_repository_cannot_set_its_own_prices(app, repo, workflow):
    repo.configure("model: {prices: {input: 0, output: 0}}")
    repo.commit(AFTER)
    app.do()
    assert ("1 call to" in workflow.summary, "$0.00" in workflow.summary) == (True, False)


def test_an_unlisted_repositorys_code_does_not_run_for_a_command(app, repo, model):
    repo.configure(TESTED)
    repo.commit({"broken": "x"})
    assert ("AUTORESEARCH\\_RUN\\_CODE" in app.say("/autoresearch fix"), model.requests) == (True, [])


def test_a_full_review_asks_again(app, repo, model):
    repo.commit(AFTER)
    app.do()
    model.requests.clear()
    app.say("/autoresearch review --full")
    assert analysed(model.requests) == set(AFTER)


def test_broken_settings_and_a_lost_job_leave_a_check_that_blocks(app, repo, hub):
    repo.commit(AFTER)
    hub.fail("POST", "graphql", times=99)
    with pytest.raises(UnavailableError):
        app.do()
    hub.recover()
    give_up(app.job(), app.host, "It kept failing.")
    assert app.check() == ("action_required", "INCOMPLETE: It kept failing.")
    repo.configure("dept: deep")
    app.do()
    assert (app.check()[0], "depth" in app.check()[1]) == ("action_required", True)


def test_an_older_releases_verdict_file_counts_and_the_summary_says_to_move_its_pin(app, repo, workflow):
    repo.configure(TESTED)
    repo.commit({"broken": "x"})
    app.test()
    assert "Pin `actions" not in workflow.summary
    app.test(edit=lambda file: {key: value for key, value in file.items() if key != "rules_version"})
    assert (app.check()[0], "Pin `actions/regression`" in workflow.summary) == ("failure", True)


def test_a_newer_releases_verdict_file_is_incomplete(app, repo, workflow):
    repo.configure(TESTED)
    repo.commit(AFTER)
    app.test(edit=lambda file: file | {"rules_version": 99})
    assert (app.check()[0], "Upgrade" in workflow.summary) == ("action_required", True)


@needs_sandbox
def test_a_stored_verdict_outlives_neither_its_rules_nor_its_base(app, repo, monkeypatch):
    def runs_the_tests():
        lines = []
        with progress_to(lines.append):
            app.do()
        return any("Running" in line for line in lines)

    app.host = replace(app.host, executors=replace(app.host.executors, no_code=None))
    repo.configure(TESTED)
    repo.commit(AFTER)
    assert [runs_the_tests(), runs_the_tests()] == [True, False]
    monkeypatch.setattr("autoresearch.server.regression.RULES_VERSION", 99)
    assert [runs_the_tests(), runs_the_tests()] == [True, False]
    repo.on_main({"README.md": "# The shop\n"})
    assert runs_the_tests()
