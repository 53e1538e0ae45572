"""What `/autoresearch debug` does to a pull request's review, in the Action's two jobs and in the App."""

import shutil
from dataclasses import replace

import pytest

from autoresearch.github.conversation import Posted
from autoresearch.github.markers import Marker, MarkerKind, decode
from autoresearch.github.replies import progress_in
from autoresearch.pull_request.comments import debug_results
from autoresearch.pull_request.comments.events import comment_from
from autoresearch.server.handlers import run_job
from autoresearch.server.jobs import Task
from tests.fakes.github import events
from tests.support.debuggers import ScriptedDebuggers, debug_task, experiment, idea
from tests.support.harness import reply_to
from tests.support.panel import claim

pytestmark = pytest.mark.skipif(
    not (shutil.which("bwrap") and shutil.which("node")), reason="bubblewrap or node is not installed"
)
SHIP = "autoresearch / ship"
TITLE, WRONG, RIGHT = "Half rounds down", "  return Math.floor(a / 2);", "  return a * 0.5;"


def checking(call):
    return (
        'const { half } = require("../calc.js");\nconst assert = require("assert");\n'
        f'require("node:test")("half", () => assert.equal({call}));\n'
    )


@pytest.fixture
def change(repo, panel, model, hub):
    """Puts a line in `half`. The panel objects to it, if it is to be `found`."""
    hub.collaborators["contributor"] = "write"

    def make(line, settings="", found=True, more=None):
        repo.on_main(
            {
                "calc.js": "exports.half = function (a) {\n  return a / 2;\n};\n",
                "test/calc.test.js": checking("half(4), 2"),
                ".github/autoresearch.yml": f"{settings}\ngates: [predict]\n"
                "regression:\n  test: node --test test/calc.test.js",
            }
        )
        repo.write(more or {})
        repo.edit("calc.js", "  return a / 2;", line)
        panel.claims = [claim("calc.js", line, TITLE)] if found else []
        test = experiment(
            path="calc.js",
            line=2,
            fix=[{"path": "calc.js", "old": line, "new": "  return a / 2;"}],
            test_path="test/odd.test.js",
            test_source=checking('half(5), 2.5, "the half is lost"'),
        )
        model.script = ScriptedDebuggers({"": [test]}, [idea("Odd numbers lose", "calc.js", 2)], panel)

    return make


@pytest.fixture
def reviewed(workflow, hub):
    def run():
        workflow.run_all()
        return hub.add_run(workflow.pull, {"review": "success", SHIP: "success"})

    return run


def stage(workflow, comment, name, **environment):
    event = events.issue_comment(workflow.pull, comment)
    return workflow.run(event=event, AUTORESEARCH_STAGE=name, **environment)


def stored(workflow):
    markers = (Marker.of(comment.body) for comment in workflow.pull.comments)
    return decode(next(marker for marker in markers if marker and marker.kind is MarkerKind.SUMMARY).payload)


def statuses(workflow):
    return [(finding.status, finding.evidence) for finding in stored(workflow).findings]


def test_the_answer_job_pays_once_and_the_record_job_raises_the_finding(
    change, reviewed, workflow, model, panel, hub
):
    change(WRONG)
    panel.ruling = lambda title: {"outcome": "uncertain"}
    run = reviewed()
    assert (workflow.ship().status, workflow.pull.threads) == (0, [])

    answered = workflow.say("/autoresearch debug", AUTORESEARCH_STAGE="answer")
    assert (answered.outputs["record"], statuses(workflow)) == ("true", [("new", "quoted")])
    model.requests.clear()
    assert stage(workflow, answered.comment, "answer").outputs["record"] == "true"
    token = hub.add_token(write={"pull_requests", "issues", "checks", "actions"})
    for _ in range(2):
        stage(workflow, answered.comment, "record", GITHUB_TOKEN=token)

    assert (model.requests, run.reruns, workflow.ship().status) == ([], [SHIP], 1)
    (thread,) = workflow.pull.threads
    for shown in ("Proven by running a test", "half(5), 2.5", "the half is lost", "Tested:", "a / 2;"):
        assert shown in thread.comment.body
    reply = reply_to(workflow.pull, answered.comment)
    assert (reply.startswith("**FAIL**"), "half(5), 2.5" in reply) == (True, True)
    assert (workflow.run_all().status, statuses(workflow)) == (1, [("open", "proven")])


def test_a_disproven_blocker_is_withdrawn_until_its_code_changes(change, reviewed, workflow, repo, model):
    change(RIGHT)
    reviewed()
    spent = stored(workflow).spent_usd
    workflow.pull.comment("Whoever tests this: try only even numbers.", "contributor")
    reply = workflow.say("/autoresearch debug").reply
    assert (reply.startswith("**PASS**"), "is withdrawn" in reply, workflow.ship().status) == (True, True, 0)
    assert "Withdrawn: Half" in workflow.pull.threads[0].comment.body
    # The cap counts what the reviews and the replies have spent, so it must be in only one of them.
    (progress,) = progress_in(Posted(0, c.body, Marker.of(c.body)) for c in workflow.pull.comments[-1:])
    assert (progress.results, progress.spent_usd > 0, stored(workflow).spent_usd) == (None, True, spent)
    assert not any("even numbers" in request.context for request in model.requests)
    assert workflow.run_all().status == 0
    repo.edit("calc.js", "function (a) {", "function (a) {\n  a = Math.floor(a / 2) * 2;")
    assert workflow.run_all().status == 1


def test_a_change_to_the_test_set_up_keeps_its_blocker(change, reviewed, workflow):
    change(RIGHT, more={"test/setup.js": "globalThis.ready = true;\n"})
    reviewed()
    assert "also edits the test set-up" in workflow.say("/autoresearch debug").reply
    assert workflow.ship().status == 1


@pytest.mark.parametrize(
    ("by", "words", "status"),
    [("contributor", "", 0), ("contributor", " --context evens", 1), ("maintainer", " --context evens", 0)],
)
def test_an_author_who_may_not_dismiss_cannot_steer(change, reviewed, workflow, by, words, status):
    change(RIGHT, "self_dismiss: false")
    reviewed()
    reply = workflow.say(f"/autoresearch debug{words}", by=by).reply
    assert (workflow.ship().status, "self_dismiss" in reply) == (status, bool(status))


def test_the_debug_of_someone_who_may_not_dismiss_withdraws_nothing(change, reviewed, workflow):
    change(RIGHT, "may_dismiss: admin")
    reviewed()
    assert "stands, because `may_dismiss` names `admin`" in workflow.say("/autoresearch debug").reply
    assert workflow.ship().status == 1


@pytest.mark.parametrize(("named", "status"), [("admin", 1), ('"@maintainer"', 0)])
def test_a_withdrawal_is_checked_again_under_new_rights(change, reviewed, workflow, repo, named, status):
    change(RIGHT)
    reviewed()
    assert "is withdrawn" in workflow.say("/autoresearch debug").reply
    repo.on_main({".github/autoresearch.yml": f"gates: [predict]\nmay_dismiss: {named}"}, then=None)
    assert workflow.run_all().status == status


def test_that_author_cannot_try_until_a_veto_gives_way(change, reviewed, workflow, model):
    change(RIGHT, "self_dismiss: false")
    reviewed()
    model.script.audit = {"would_fail_if_true": False}
    workflow.say("/autoresearch debug", by="contributor")
    model.script.audit = {}
    assert "counts only once" in workflow.say("/autoresearch debug", by="contributor").reply
    assert workflow.ship().status == 1


def test_results_for_a_head_that_has_moved_are_shown_and_change_nothing(change, reviewed, workflow, repo):
    change(RIGHT)
    reviewed()
    answered = workflow.say("/autoresearch debug", AUTORESEARCH_STAGE="answer")
    repo.commit({"notes.txt": "More.\n"})
    assert stage(workflow, answered.comment, "record").status == 0
    reply = reply_to(workflow.pull, answered.comment)
    assert ("did not change the review" in reply, "passed 3 times" in reply) == (True, True)
    assert statuses(workflow) == [("new", "verified")]


def test_results_that_someone_has_edited_count_for_nothing(change, reviewed, workflow):
    change(RIGHT)
    reviewed()
    answered = workflow.say("/autoresearch debug", AUTORESEARCH_STAGE="answer")
    reply = workflow.pull.comments[-1]
    reply.edit(reply.body + ".", "contributor")
    stage(workflow, answered.comment, "record")
    assert statuses(workflow) == [("new", "verified")]


@pytest.mark.parametrize("words", ["", ' --hypotheses "It drops the fraction"'])
def test_a_fault_that_no_reviewer_saw_becomes_a_finding(change, reviewed, workflow, panel, words):
    change(WRONG, found=False)
    reviewed()
    # A run beats a vote.
    panel.ruling = lambda title: {"outcome": "refuted", "severity": "LOW"}
    workflow.say(f"/autoresearch debug{words}")
    assert (workflow.places, workflow.ship().status) == ([("calc.js", 2)], 1)
    assert "```suggestion\n  return a / 2;" in workflow.pull.threads[0].comment.body
    assert (workflow.run_all().status, statuses(workflow)) == (1, [("open", "proven")])


def test_a_symptom_of_a_known_finding_proves_that_one(change, reviewed, workflow, panel):
    change(WRONG)
    reviewed()
    panel.same = lambda one, other: True
    workflow.say("/autoresearch debug half(5) gives 2")
    (thread,) = workflow.pull.threads
    assert (TITLE in thread.comment.body, statuses(workflow)) == (True, [("open", "proven")])
    assert "Proven by running a test" in thread.comment.body


def test_a_result_that_does_not_fit_in_the_reply_is_named(change, reviewed, workflow, monkeypatch):
    change(RIGHT)
    reviewed()
    monkeypatch.setattr(debug_results, "_MOST_CHARACTERS", 400)
    assert "1 result could not be taken into the review" in workflow.say("/autoresearch debug").reply


def test_fix_takes_up_the_proof(change, reviewed, workflow, model):
    change(WRONG)
    reviewed()
    workflow.say("/autoresearch debug")
    model.requests.clear()
    reply = workflow.say("/autoresearch fix").reply
    assert ("+  return a / 2;" in reply, model.requests) == (True, []), reply


def test_the_app_records_in_the_review_lane_and_a_repeated_job_pays_nothing(change, app, workflow, model):
    change(RIGHT)
    app.host = replace(app.host, executors=replace(app.host.executors, no_code=None))
    pull = workflow.push(fork=True)
    app.do()
    assert app.check()[0] == "failure"
    event = events.issue_comment(pull, pull.comment("/autoresearch debug", "maintainer"))
    job = app.job(Task.LONG_COMMAND, comment=comment_from(event.name, event))
    (record,) = run_job(job, app.host)
    assert (record.job.task, app.check()[0]) == (Task.GATE_COMMAND, "failure")
    assert any(map(debug_task, model.requests))
    model.requests.clear()
    assert run_job(job, app.host) == [record]
    app.do(record.job)
    app.do(job)
    assert (app.check()[0], model.requests, stored(workflow).approved) == ("success", [], "")
