"""The App, on the reports of a workflow that has no step of ours."""

from dataclasses import replace

import pytest

from autoresearch.server.jobs import Task
from tests.support.junit import ALL, TESTS, upload

SETTINGS = "regression: {reports: {workflow: ci.yml, artifacts: junit-*}}"


@pytest.fixture
def pull(workflow, repo):
    repo.on_main(TESTS | {".github/autoresearch.yml": SETTINGS})
    repo.commit({"harmless": ""})
    return workflow.push()


def ended(app, run):
    app.do(app.job(Task.VERDICT, number=0, run=run.id))


@pytest.mark.parametrize(
    ("shards", "conclusion"),
    [
        ({"a": "a1 a2", "b": "b1 b2! c1 c2"}, "success"),
        ({"a": "a1! a2", "b": "b1 b2! c1 c2"}, "failure"),
        ({"b": "b1 b2! c1 c2"}, "action_required"),
    ],
)
def test_the_end_of_the_run_brings_the_verdict(app, hub, pull, shards, conclusion):
    upload(hub.add_push_run({"test": "failure"}, "ci"), a="a1 a2", b="b1 b2! c1 c2")
    app.do()
    assert not (app.check() or [None])[0]
    ended(app, upload(hub.add_run(pull, {"test": "failure"}, "ci"), **shards))
    assert app.check()[0] == conclusion


def test_it_looks_again_while_the_bases_run_is_under_way(app, hub, pull):
    base = upload(hub.add_push_run({"test": "in_progress"}, "ci"), x=ALL)
    ended(app, upload(hub.add_run(pull, {"test": "success"}, "ci"), x=ALL))
    (later,) = app.later
    app.do(later)
    assert (app.check()[0], app.later) == ("action_required", [later])
    base.update({"test": "success"})
    app.do(later)
    assert app.check()[0] == "success"


def test_the_change_cannot_choose_its_reports(app, hub, repo, workflow, pull):
    repo.commit({".github/autoresearch.yml": SETTINGS.replace("ci.yml", "easy.yml")})
    upload(hub.add_push_run({"test": "success"}, "easy"), x=ALL)
    ended(app, upload(hub.add_run(workflow.push(), {"test": "success"}, "easy"), x=ALL))
    assert hub.check_runs == []


def test_a_repository_whose_code_may_run_is_judged_by_its_reports_too(app, hub, pull):
    app.host = replace(app.host, executors=replace(app.host.executors, no_code=None))
    upload(hub.add_push_run({"test": "success"}, "ci"), x=ALL)
    group = pull.enqueue()
    run = upload(hub.add_run(group, {"test": "failure"}, "ci"), x=ALL.replace("a1", "a1!"))
    app.do(app.job(Task.VERDICT, number=0, run=run.id, head=run.head_sha, ref=run.head_branch))
    conclusion, title = app.check("regression", group.head_sha)
    assert (conclusion, "not rerun" in title) == ("failure", True)
