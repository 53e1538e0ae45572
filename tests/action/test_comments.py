"""Slash commands through the Action. The App's jobs run the same flows."""

import json
import re
import threading
import time

import pytest
import yaml

from autoresearch.github.api import Api
from autoresearch.github.endpoint import Endpoint
from autoresearch.github.markers import Marker, decode
from autoresearch.github.pulls import PullAddress
from autoresearch.pull_request import watch
from autoresearch.pull_request.comments.events import comment_from
from autoresearch.pull_request.comments.pending import acknowledge
from tests.fakes.github import events
from tests.fakes.github.values import timestamp
from tests.fakes.model import Hang
from tests.support.act import ROOT
from tests.support.harness import reply_to
from tests.support.panel import ScriptedPanel
from tests.support.reasoners import ScriptedReasoners
from tests.support.shop import AFTER, DIVISION, INJECTION, PAGING
from tests.support.team import Team

SHIP, REGRESSION = "autoresearch / ship", "autoresearch / regression"
TOKEN = "ghp_" + "q8Zk3Rv7Lm2Xw9Tb4Nc6Hd1Jf5Sg0Yp8Ue3A"
ENDED = {"review": "failure", REGRESSION: "success", SHIP: "failure"}


@pytest.fixture
def blocked(workflow, repo, panel, hub):
    """The workflow run of a pull request with one blocker."""
    repo.commit(AFTER)
    panel.claims = [DIVISION, PAGING]
    assert workflow.run_all().status == 1
    return hub.add_run(workflow.pull, ENDED)


def cancel(hub, issue):
    """As another job would, while this process is busy with the first."""
    said = events.issue_comment(issue, issue.comment("/autoresearch cancel", "maintainer"))
    api = Api(Endpoint(hub.token, hub.url, hub.graphql_url))
    acknowledge(api, PullAddress("octo/shop", issue.number), comment_from(said.name, said))


def blocker_id(workflow):
    return re.search(r"\| `(\w+)` \| \*\*High, blocking", workflow.summary)[1]


def test_a_command_gets_a_reaction_and_one_reply(workflow, hub):
    issue = hub.open_issue()
    run = workflow.say("/autoresearch", on=issue)
    assert (run.status, "`dismiss ID reason`" in run.reply) == (0, True)
    assert [content for _, content in run.comment.reactions] == ["eyes"]
    workflow.run(event=events.issue_comment(issue, run.comment))
    assert len(issue.comments) == 2


def test_a_typo_gets_the_nearest_command(workflow, model):
    assert (
        "Did you mean `/autoresearch review`? Nothing was run." in workflow.say("/autoresearch reveiw").reply
    )
    assert model.requests == []


@pytest.mark.parametrize("role", ["read", "triage", None, "absent"])
def test_a_stranger_is_refused_once_and_nothing_is_spent(workflow, repo, hub, model, role):
    repo.commit(AFTER)
    if role != "absent":
        hub.collaborators["stranger"] = role
    first = workflow.say("/autoresearch review --model-url http://127.0.0.1:1/", by="stranger")
    second = workflow.say("/autoresearch reason A or B?\nmax_cost: 900", by="stranger")
    assert ("write access" in first.reply, second.reply) == (True, None)
    assert (model.requests, hub.check_runs, len(workflow.pull.comments)) == ([], [], 3)


def test_our_own_reply_a_quote_of_it_and_an_edit_start_nothing(workflow, hub):
    issue = hub.open_issue()
    workflow.say("/autoresearch help", on=issue)
    ours = issue.comments[-1]
    edited = issue.comment("/autoresearch reason", "maintainer")
    hub.requests.clear()
    workflow.run(event=events.issue_comment(issue, ours))
    workflow.run(event=events.issue_comment(issue, edited, "edited"))
    workflow.say("/autoresearch reason", by="other-tool[bot]", on=issue)
    workflow.say("> /autoresearch reason A or B?\n\nI agree.", on=issue)
    # With a person's token, our replies come from someone who has write access.
    workflow.say(f"{ours.body}\n\n/autoresearch reason", on=issue)
    assert hub.requests == []


def test_no_comment_can_cancel_or_skip_the_gates():
    gates, comments = (
        yaml.load((ROOT / f"config/workflows/{name}.yml").read_text(), yaml.BaseLoader)
        for name in ("autoresearch", "autoresearch-comments")
    )
    assert not any("comment" in event for event in gates["on"])
    assert "concurrency" not in {*gates, *comments, *comments["jobs"]["answer"]}
    assert "user.type == 'User'" in comments["jobs"]["answer"]["if"]
    for job in (gates["jobs"]["review"], comments["jobs"]["record"]):
        assert job["concurrency"].keys() == {"group", "queue"}
        assert job["concurrency"]["group"].startswith("autoresearch-${{ github.event.")
    names = [{job["name"] for job in workflow["jobs"].values()} for workflow in (gates, comments)]
    assert names[0].isdisjoint(names[1])


def test_a_dismissal_is_recorded_clears_ship_and_sticks(workflow, repo, blocked, model):
    model.requests.clear()
    run = workflow.say(f"/autoresearch dismiss `{blocker_id(workflow)}` \u2014 carts are never empty, @all")
    assert (run.reply.startswith("Dismissed. **PASS**"), model.requests, blocked.reruns) == (True, [], [SHIP])
    assert "by maintainer: carts are never empty, @\u200ball" in workflow.summary
    (thread, *_), places = workflow.pull.threads, workflow.places
    assert ("Dismissed by maintainer" in thread.comment.body, thread.resolved) == (True, True)
    assert workflow.ship().status == 0

    assert "**PASS**" in workflow.say("/autoresearch review --full").reply
    repo.edit("shop/cart.py", "amount + tax_on(amount), average", "(amount + tax_on(amount), average)")
    assert (workflow.run_all().status, workflow.places) == (0, places)
    assert reply_to(workflow.pull, run.comment) == run.reply


def test_a_scanners_blocker_stays_dismissed(workflow, repo, hub):
    source = "from flask import request\n\n\ndef find(db):\n    db.execute('SELECT ' + request.args['n'])\n"
    repo.commit({"app.py": source})
    assert workflow.run_all().status == 1
    workflow.say(f"/autoresearch dismiss {blocker_id(workflow)} only staff reach it")
    repo.commit({"app.py": f"import os\n{source}"})
    assert (workflow.run_all().status, "only staff reach it" in workflow.summary) == (0, True)


def test_in_its_thread_a_finding_needs_no_id(workflow, blocked):
    comment = workflow.pull.threads[0].reply("/autoresearch dismiss facade code, never run", "maintainer")
    workflow.run(event=events.pull_request_review_comment(workflow.pull, comment))
    assert "by maintainer: facade code, never run" in workflow.summary
    assert "`actions: write`" in reply_to(workflow.pull, comment)


def test_a_dismissal_needs_a_known_id_and_a_reason(workflow, blocked):
    for text, said in [(blocker_id(workflow), "needs a reason"), ("012345 x", "No finding"), ("no", "which")]:
        assert said in workflow.say(f"/autoresearch dismiss {text}").reply
    assert (workflow.ship().status, blocked.reruns) == (1, [])


def test_self_dismiss_bars_the_author(workflow, repo, hub, panel):
    repo.configure("self_dismiss: false")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    workflow.run_all()
    hub.collaborators["contributor"] = "admin"
    for command in (f"dismiss {blocker_id(workflow)} fine", "override fine"):
        assert "Ask another maintainer" in workflow.say(f"/autoresearch {command}", by="contributor").reply
    assert workflow.ship().status == 1


def test_an_override_names_who_gave_it_and_holds_for_one_commit(workflow, repo, blocked):
    workflow.say("/autoresearch override the outage is worse")
    ship = workflow.ship()
    record = f"Overridden by maintainer for {repo.head[:7]}: the outage is worse"
    assert (ship.status, record in ship.job_summary, record in workflow.summary) == (0, True, True)
    assert "Predict (FAIL): 1 blocking finding." in ship.job_summary
    assert workflow.run_all().status == 0
    repo.commit({"more.py": "x = 1\n"})
    assert workflow.run_all().status == 1


def test_an_override_that_a_mail_client_copied_is_not_carried_out(workflow, blocked):
    copy = "From: Ann <ann@example.com>\nSent: Monday\n\n/autoresearch override it is urgent"
    assert workflow.say(f"Do not merge.\n\n{copy}").reply is None
    assert "only at the start" in workflow.say("Do not merge.\n\n/autoresearch override it is urgent").reply
    assert workflow.ship().status == 1


def test_an_override_is_not_carried_to_a_commit_pushed_while_it_waited(workflow, repo, blocked):
    run = workflow.say("/autoresearch override fine", AUTORESEARCH_STAGE="answer")
    assert (run.outputs["record"], run.reply.startswith("Working on `override`")) == ("true", True)
    repo.commit({"more.py": "x = 1\n"})
    workflow.run(event=events.issue_comment(workflow.push(), run.comment), AUTORESEARCH_STAGE="record")
    assert "pushed after this comment" in reply_to(workflow.pull, run.comment)
    assert workflow.run_all().status == 1


@pytest.mark.parametrize("status", [1, 0])
def test_only_a_push_to_this_branch_voids_an_override(workflow, hub, blocked, status):
    hub.repository.backdate(100)
    comment = workflow.pull.comment("/autoresearch override fine", "maintainer")
    comment.created_at = timestamp(time.time() - 50)
    hub.repository.git("branch", "unrelated", "main") if status == 0 else hub.repository.backdate(-100)
    workflow.run(event=events.issue_comment(workflow.pull, comment))
    assert workflow.ship().status == status


def test_a_cancel_that_is_heard_first_still_cancels(workflow, repo, model):
    repo.commit(AFTER)
    review = workflow.push().comment("/autoresearch review", "maintainer")
    workflow.say("/autoresearch cancel")
    workflow.run(event=events.issue_comment(workflow.pull, review))
    assert (reply_to(workflow.pull, review), model.requests) == ("Cancelled by maintainer.", [])


def fork(workflow, repo, hub):
    repo.commit(AFTER)
    workflow.push(fork=True)
    return workflow.run_all(ANTHROPIC_API_KEY="", GITHUB_TOKEN=hub.add_token(write=set()))


def test_a_maintainers_review_gives_a_fork_the_model_gates(workflow, repo, hub, model):
    ship = fork(workflow, repo, hub)
    assert (ship.status, "`/autoresearch review`" in ship.job_summary) == (3, True)
    run = hub.add_run(workflow.pull, ENDED)
    workflow.say("/autoresearch ship")
    assert (model.requests, workflow.ship().status) == ([], 3)
    run.update(ENDED)
    assert "Predict and security: No findings." in workflow.say("/autoresearch review").reply
    assert (run.reruns, workflow.ship().status) == ([SHIP, SHIP], 0)


def test_a_fork_that_pushes_after_the_comment_is_not_reviewed_on_it(workflow, repo, hub, model):
    fork(workflow, repo, hub)
    comment = workflow.pull.comment("/autoresearch review", "maintainer")
    comment.created_at = "2020-01-01T00:00:00Z"
    workflow.run(event=events.issue_comment(workflow.pull, comment))
    assert ("pushed after" in reply_to(workflow.pull, comment), model.requests) == (True, [])


def test_a_full_review_can_turn_ship_red(workflow, repo, panel, hub):
    repo.commit(AFTER)
    assert workflow.run_all().status == 0
    run = hub.add_run(workflow.pull, ENDED)
    panel.claims = [INJECTION]
    assert "**PASS**" in workflow.say("/autoresearch review").reply
    run.update(ENDED)
    assert "**FAIL**" in workflow.say("/autoresearch review --full").reply
    assert workflow.ship().status == 1


def test_review_renews_the_allowance(workflow, repo, model):
    repo.commit(AFTER)
    spent = float(workflow.run(AUTORESEARCH_GATES="").outputs["cost-usd"])
    workflow.say("/autoresearch predict --full")

    def total():
        return decode(Marker.of(workflow.pull.comments[0].body).payload).spent_usd

    assert total() > spent
    workflow.say("/autoresearch review")
    assert total() == 0


def test_a_gates_arguments_last_so_that_nothing_is_judged_twice(workflow, repo, model):
    repo.commit(AFTER)
    workflow.say("/autoresearch predict --depth shallow rounding errors")
    assert any("rounding errors" in request.context + request.question for request in model.requests)
    model.requests.clear()
    workflow.run(AUTORESEARCH_GATES="")
    assert (model.requests, "depth: shallow" in workflow.summary) == ([], True)
    workflow.say("/autoresearch predict")
    assert "depth: shallow" not in workflow.summary


def test_regression_runs_in_its_own_job(workflow, blocked, model):
    model.requests.clear()
    assert "is running again" in workflow.say("/autoresearch regression").reply
    assert (blocked.reruns, model.requests) == ([REGRESSION], [])
    assert workflow.say("/autoresearch regression").reply.startswith("**`regression` did not finish.**")


def test_a_scope_is_answered_from_the_default_branch(workflow, hub, panel):
    workflow.push()
    panel.claims = [DIVISION | {"quote": "return items[0]", "title": "An empty list raises"}]
    reply = workflow.say("/autoresearch predict --scope shop/cart.py", on=hub.open_issue()).reply
    advice, _, report = reply.partition("</details>")
    assert ("An empty list raises" in report, "dismiss" in report, hub.check_runs) == (True, False, [])
    assert "autoresearch accept" in advice and reply.count(" calls to ") == 1


def test_an_audit_in_a_reply_says_that_it_left_the_history_out(workflow, hub, panel):
    workflow.push()
    reply = workflow.say("/autoresearch security --scope shop/", on=hub.open_issue()).reply
    assert "History: not checked" in reply


@pytest.mark.parametrize("command", ["security --scope shop/", "predict --scope shop/ --chain debug"])
def test_a_public_repository_is_not_audited_in_a_reply(workflow, hub, panel, model, command):
    workflow.push()
    hub.repository.private = False
    for place in (hub.open_issue(), workflow.pull):
        assert "This repository is public" in workflow.say(f"/autoresearch {command}", on=place).reply
    assert not model.requests


def test_nor_at_the_end_of_a_chain(workflow, hub, model):
    workflow.push()
    hub.repository.private, model.script = False, ScriptedReasoners("Use a queue.")
    reply = workflow.say("/autoresearch reason Queue or cron? --chain security", on=hub.open_issue()).reply
    assert ("Use a queue." in reply, "Not run: security. This repository is public" in reply) == (True, True)


def test_a_public_pull_request_is_still_reviewed_in_a_reply(workflow, repo, hub, panel):
    repo.commit(AFTER)
    workflow.push()
    hub.repository.private, panel.claims = False, [DIVISION]
    reply = workflow.say("/autoresearch predict --chain security").reply
    assert (DIVISION["title"] in reply, "is public" in reply) == (True, False)


def test_a_command_that_cannot_be_recorded_says_so(workflow, hub, blocked):
    summary = workflow.pull.comments[0]
    hub.fail("PATCH", f"comments/{summary.id}$", times=99)
    run = workflow.say("/autoresearch override fine")
    hub.recover()
    assert (run.status, "did not finish" in run.reply, workflow.ship().status) == (3, True, 1)


def test_a_reply_that_was_created_before_a_502_is_not_repeated(workflow, hub, blocked):
    hub.fail("POST", r"issues/\d+/comments$", after_write=True)
    assert "**FAIL**" in workflow.say("/autoresearch ship").reply


def test_cancel_stops_a_command_that_is_waiting_and_bars_that_commit(workflow, repo, model):
    repo.commit(AFTER)
    waiting = workflow.say("/autoresearch review", AUTORESEARCH_STAGE="answer").comment
    assert "Stopping `review`" in workflow.say("/autoresearch cancel").reply
    workflow.run(event=events.issue_comment(workflow.pull, waiting), AUTORESEARCH_STAGE="record")
    assert reply_to(workflow.pull, waiting) == "Cancelled by maintainer."
    assert (workflow.run().status, model.requests, "maintainer cancelled" in workflow.summary) == (
        3,
        [],
        True,
    )
    assert "Predict and security: No findings." in workflow.say("/autoresearch review").reply


@pytest.mark.parametrize("event", ["cancel", "push"])
def test_a_running_review_stops(workflow, repo, hub, model, panel, monkeypatch, event):

    monkeypatch.setattr(watch, "POLL_SECONDS", 0.05)
    repo.commit(AFTER)
    pull, over, first = workflow.push(), threading.Event(), threading.Lock()

    def stall(persona, claim):
        if first.acquire(blocking=False):
            if event == "push":
                hub.repository.push("feature", {"more.py": "x = 1\n"})
            else:
                cancel(hub, pull)
        over.wait(60)

    panel.claims, panel.raises = [DIVISION], stall
    run = workflow.run()
    over.set()
    assert (run.status, {"cancel": "interrupted", "push": "has moved on"}[event] in run.out) == (3, True)


def test_reason_takes_the_issue_as_its_task_and_the_thread_as_context(workflow, hub, model):
    workflow.push()
    model.script = ScriptedReasoners("Use a queue.")
    issue = hub.open_issue("How should orders be sent?", "They are lost when mail is down.")
    issue.comment(f"We tried retries. My token is {TOKEN}")
    reply = workflow.say("/autoresearch reason", on=issue).reply
    assert (
        reply.index("Use a queue.")
        < reply.index("| 1 |")
        < reply.index("<details>")
        < reply.index("19 calls to")
    )
    sent = json.dumps(model.requests[0].body)
    assert all(text in sent for text in ("How should orders be sent?", "mail is down", "We tried retries"))
    assert (TOKEN in sent, "Working on" in sent, len(issue.comments)) == (False, False, 3)


@pytest.mark.parametrize("host", ["action", "app"])
def test_reason_says_at_once_what_it_has_understood(workflow, hub, model, request, host):
    workflow.push()
    team = Team(workflow, None, hub, ScriptedPanel())
    team.app = request.getfixturevalue("app") if host == "app" else None
    model.script = ScriptedReasoners("Use a queue.")
    issue = hub.open_issue("How should orders be sent?", "They are lost when mail is down.")

    assert "Did you mean `Iterations`?" in team.say("/autoresearch reason\nRounds: 2", on=issue)
    assert "Did you mean `--iterations`?" in team.say("/autoresearch reason --rounds 2", on=issue)
    assert not model.requests
    team.say("/autoresearch reason about this\nIterations: 1\nDomain: @octocat", on=issue)

    assert "# The task\n> How should orders be sent?" in model.requests[0].text
    first = next(body for request in hub.writes if "Working on" in (body := request.body.get("body", "")))
    assert "**Task:** How should orders be sent? (the title and description above)" in first
    assert ("**Options:** Iterations: 1; Domain: " in first, "@octocat" in first) == (True, False)


def test_the_reply_shows_progress_and_a_cancelled_reason_gives_what_it_has(workflow, hub, model, monkeypatch):
    monkeypatch.setattr(watch, "POLL_SECONDS", 0.05)
    workflow.push()
    issue, shown, over = hub.open_issue(), threading.Event(), threading.Event()
    model.script = ScriptedReasoners("Use a queue.")

    def stall(request):
        hub.before("PATCH", "issues/comments", shown.set)
        if "first draft" in issue.comments[1].body or shown.wait(60):
            cancel(hub, issue)
        over.wait(60)
        return Hang()

    model.script.instead["critic"] = stall
    reply = workflow.say("/autoresearch reason Queue or cron?", on=issue).reply
    over.set()
    assert (reply.startswith("Cancelled by maintainer."), "did not converge" in reply.lower()) == (True, True)
    assert any(
        "Working on `reason`. The first draft" in request.body["body"]
        for request in hub.writes
        if request.method == "PATCH"
    )
