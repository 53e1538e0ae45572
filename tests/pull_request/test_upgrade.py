"""A pull request that 0.1.0 reviewed, under code whose prompts and rules have other names."""

import pytest

from autoresearch.review.scanners.secrets import detection
from tests.release import project, samples
from tests.release.project import OUTSIDE_DIFF, ROUNDING, switch
from tests.support.debuggers import ScriptedDebuggers
from tests.support.panel import analysed

SQL, SECRET = "Request data reaches a SQL query", "GitHub token committed"


def ids(*titles):
    return [samples.load("action/history/findings.json")[title] for title in titles]


@pytest.fixture
def repo(tmp_path):
    """The project that the samples name, in place of the shop."""
    return project.build(tmp_path / "repo")


@pytest.fixture
def pull(workflow, repo, hub, model, panel):
    model.script = ScriptedDebuggers(otherwise=panel)
    switch(repo, "second-push")
    return samples.restore_conversation(workflow.push(), "action/history/conversation.json")


def gates(workflow):
    """As the check runs last showed them."""
    return {run.name.rpartition(" ")[2]: run.conclusion for run in workflow._hub.check_runs}


def test_the_files_are_reviewed_once_more_and_then_not_again(pull, workflow, model):
    assert workflow.run().files[project.INVOICE] == "reviewed"
    assert project.INVOICE in analysed(model.requests)
    model.requests.clear()
    assert (workflow.run().files[project.INVOICE], model.requests) == ("unchanged", [])


def test_dismiss_decides_from_what_is_stored(pull, workflow, model):
    blockers = " ".join(ids(ROUNDING["title"], OUTSIDE_DIFF["title"], SQL))
    workflow.say(f"/autoresearch dismiss {blockers} we have checked these")
    assert (gates(workflow), model.requests) == ({"predict": "success", "security": "success"}, [])
    assert "Not reviewed" not in workflow.summary


def test_override_decides_from_what_is_stored(pull, workflow, model):
    workflow.say("/autoresearch override the release is today")
    assert ("the release is today" in workflow.summary, model.requests) == (True, [])
    assert "unfinished" not in workflow.summary and "Not reviewed" not in workflow.summary


def test_a_command_does_not_vouch_for_a_commit_that_nobody_reviewed(pull, workflow, repo):
    repo.commit({project.INVOICE: f"{repo.read(project.INVOICE)}\n\nLIMIT = 1\n"})
    workflow.say(f"/autoresearch dismiss {ids(SQL)[0]} it is checked upstream")
    assert "**Not reviewed:**" in workflow.summary


def test_nor_for_files_that_the_last_run_left_to_the_scanners(workflow, repo, cli, hub):
    switch(repo, "clean")
    workflow.run()
    repo.commit({project.INVOICE: f"{repo.read(project.INVOICE)}\n\nLIMIT = 1\n"})
    url = f"{hub.url}/octo/shop/pull/{workflow.push().number}"
    assert cli("review", "--pr", url, "--post", "--no-model", "--gates", "predict,security").status == 0
    workflow.say("/autoresearch ship")
    assert gates(workflow)["predict"] == "action_required"


def test_a_dismissed_secret_stays_dismissed_when_its_rule_is_renamed(pull, workflow, repo, monkeypatch):
    renamed = [(kind._replace(rule=f"new-{kind.rule}"), form) for kind, form in detection._FORMATS]
    monkeypatch.setattr(detection, "_FORMATS", renamed)
    for _ in range(2):
        assert SECRET not in workflow.run().titles
    assert "it was revoked last week" in workflow.summary
    # Another token on the same line is another problem, and shows that the rule has its new name.
    client = repo.read("billing/client.py")
    start = client.index("ghp_") + 4
    repo.commit({"billing/client.py": client[:start] + client[start : start + 8][::-1] + client[start + 8 :]})
    (found,) = [finding for finding in workflow.run().json["findings"] if finding["title"] == SECRET]
    assert (found["rule"], found["blocking"]) == ("secrets/new-github-token", True)
