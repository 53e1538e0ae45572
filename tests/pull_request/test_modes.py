"""Shadow and advisory mode, in the Action and the App."""

import pytest

from autoresearch.action import regression_job, review_job, ship_job
from autoresearch.server.events import work_from
from autoresearch.server.handlers import give_up
from autoresearch.server.jobs import Task
from tests.fakes.github import events
from tests.support.organisation import GATES, OWN
from tests.support.shop import AFTER, DIVISION, INJECTION, PAGING

BLOCKING = ("failure", "action_required")


def decision(org):
    made = org.state.decision
    return made.mode, made.verdict, made.would_block


def nothing_is_red(org):
    statuses = [] if org.app else [run.status for run in (org.ship, org.ship.review, org.ship.regression)]
    return not any(statuses) and not any(run.conclusion in BLOCKING for run in org.hub.check_runs)


def test_shadow_records_and_withholds_until_the_mode_changes(org):
    org.open("mode: Shadow")
    assert nothing_is_red(org) and "Shadow mode, would be FAIL" in org.said and DIVISION["title"] in org.said
    assert (org.pull.threads, org.pull.reviews, decision(org)) == ([], [], ("shadow", "FAIL", True))
    assert not any(run.annotations for run in org.hub.check_runs)
    assert "shadow mode" in org.workflow.summary and len(org.workflow.summary.splitlines()) == 1
    org.model.requests.clear()
    org.configure("mode: enforce")
    assert org.review() and decision(org) == ("enforce", "FAIL", True)
    assert (len(org.pull.threads), org.model.requests) == (1, [])
    assert DIVISION["title"] in org.workflow.summary and "hadow" not in org.workflow.summary + org.said


def test_what_was_withheld_is_posted_within_the_limit_and_only_if_it_is_still_open(org):
    org.open("mode: shadow", claims=[DIVISION, INJECTION | {"category": "reliability"}, PAGING])
    worst = next(f for f in org.state.findings if f.title == INJECTION["title"])
    org.say(f"/autoresearch dismiss {worst.fingerprint} It is escaped", "owner")
    org.configure("mode: advisory\nmax_comments: 1")
    org.review()
    assert [thread.path for thread in org.pull.threads] == ["shop/cart.py"]


def push_settings(org, settings):
    """Returns the Action's run, and whether the push had the pull request decided again."""
    before, checks = org.hub.repository.tip("main"), len(org.hub.check_runs)
    run = org.hub.add_run(org.pull, {"review": "success", "autoresearch / ship": "success"})
    org.configure(settings)
    org.workflow.push()
    event = events.push(org.hub.repository, before=before, modified=[OWN])
    if org.app:
        org.app.do(work_from(event.name, "d", {**event, "installation": {"id": 1}}))
        return None, len(org.hub.check_runs) > checks
    token = org.hub.add_token(write={"actions"})
    return org.workflow.run(event=event, GITHUB_TOKEN=token, AUTORESEARCH_STAGE="enforce"), bool(run.reruns)


@pytest.mark.parametrize(("claims", "blocked"), [([DIVISION], True), ([], False)])
def test_the_push_that_ends_a_trial_has_open_pull_requests_decided_again(org, claims, blocked):
    assert not org.open("mode: shadow", claims=claims)
    org.model.requests.clear()
    run, decided_again = push_settings(org, "")
    if run:
        assert run.status == 0
        org.ship = org.workflow.ship()
    assert (decided_again, org.blocked, org.model.requests) == (True, blocked, [])


@pytest.mark.parametrize(("was", "now"), [("mode: shadow", "mode: advisory"), ("", "fail_on: low")])
def test_no_other_push_does(org, was, now):
    org.open(was)
    assert not push_settings(org, now)[1]


@pytest.mark.parametrize("org", ["action"], indirect=True)
def test_a_pull_request_that_github_will_not_run_again_is_named(org):
    org.open("mode: shadow")
    org.hub.fail("POST", "rerun$", status=403, times=99)
    run, _ = push_settings(org, "")
    assert (run.status, "Pull request 1 keeps the check that it had" in run.out) == (3, True)


def test_a_command_brings_an_open_pull_request_under_the_new_mode(org):
    org.open("mode: shadow")
    org.configure("")
    assert "Not ready to merge" in org.say("/autoresearch ship", "owner")
    assert org.blocked and len(org.pull.threads) == 1


def test_posting_from_the_command_line_follows_the_mode(repo, workflow, cli, hub, panel):
    repo.configure(f"{GATES}mode: shadow")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    run = cli("review", "--pr", f"{hub.repository.html_url}/pull/{workflow.push().number}", "--post")
    assert (run.status, workflow.pull.threads, DIVISION["title"] in run.out) == (0, [], True)


def test_advisory_posts_and_does_not_block(org):
    org.open("mode: advisory")
    assert nothing_is_red(org) and decision(org) == ("advisory", "FAIL", True)
    assert "High, would block" in org.pull.threads[0].comment.body
    for text in (org.said, org.workflow.summary, org.say("/autoresearch ship", "owner")):
        assert "Advisory mode, would be FAIL" in text and "Not ready" not in text


def test_a_pass_says_which_mode_is_on(org):
    assert not org.open("mode: shadow", claims=())
    assert "Shadow mode, would be PASS" in org.said and decision(org) == ("shadow", "PASS", False)


def test_an_unfinished_review_does_not_block(org):
    org.model.script = lambda request: "prose"
    org.open("mode: advisory")
    assert nothing_is_red(org) and decision(org) == ("advisory", "INCOMPLETE", True)


@pytest.mark.parametrize("mistake", ["fail_on: sometimes", "paths: [unclosed"])
def test_a_mistake_in_the_settings_does_not_end_a_trial(org, mistake):
    org.open(f"mode: shadow\n{mistake}\n")
    assert nothing_is_red(org) and "Shadow mode, would be INCOMPLETE" in org.said and "line" in org.said


@pytest.mark.parametrize(("base", "head"), [("enforce", "shadow"), ("advisory", "enforce")])
def test_a_pull_request_cannot_change_its_own_mode(org, base, head):
    blocked = org.open(f"mode: {base}", {OWN: f"{GATES}mode: {head}"})
    assert (blocked, len(org.pull.threads), decision(org)[0]) == (base == "enforce", 1, base)
    assert ("can let more through: `mode`" in org.workflow.summary) == (base == "enforce")


def test_the_merge_queue_lets_it_through(org):
    org.open("mode: shadow")
    group = org.pull.enqueue()
    if org.app:
        org.app.do(org.app.job(Task.GROUP, number=0, ref=group.ref, head=group.head_sha, base=group.base_sha))
        assert org.app.check(head=group.head_sha)[0] == "neutral"
    else:
        ship = org.workflow.run_all(event=events.merge_group(group))
        assert (ship.status, ship.outputs["verdict"]) == (0, "FAIL")


def test_red_tests_fail_no_job_and_mark_no_line(repo, workflow):
    repo.configure("mode: shadow\ngates: [regression]\nregression: {test: test ! -e broken, reruns: 1}")
    repo.commit({"broken": "x"})
    ship = workflow.run_all()
    assert (ship.status, ship.regression.status, ship.outputs["verdict"]) == (0, 0, "FAIL")
    assert "::error" not in ship.out + ship.regression.out


def bug(*_, **__):
    raise KeyError("a bug")


@pytest.mark.parametrize(
    ("module", "name"),
    [
        (review_job, "load_pull"),
        (review_job, "publish"),
        (regression_job, "fetch_target"),
        (ship_job, "read_job"),
    ],
)
def test_a_job_that_crashes_does_not_block(repo, workflow, monkeypatch, module, name):
    repo.configure(f"{GATES}mode: advisory")
    repo.commit(AFTER)
    monkeypatch.setattr(module, name, bug)
    ship = workflow.run_all()
    assert [run.status for run in (ship, ship.review, ship.regression)] == [0, 0, 0]
    assert (
        "Advisory mode, would be INCOMPLETE" in ship.job_summary and ship.outputs["verdict"] == "INCOMPLETE"
    )
    assert "KeyError: 'a bug'" in ship.out + ship.review.out + ship.regression.out
    if module is not ship_job:
        repo.on_main({OWN: GATES}, then=None)
        assert workflow.ship().status == 3


def test_a_broken_job_takes_no_mode_from_the_pull_request(repo, workflow):
    repo.commit({OWN: "mode: shadow"})
    assert workflow.run("ship", AUTORESEARCH_NEEDS="?").status == 2


def test_an_outage_of_the_api_does_not_block(repo, workflow, hub):
    repo.configure("mode: shadow")
    repo.commit(AFTER)
    hub.fail("GET", "/pulls/", times=1000)
    run = workflow.run()
    assert (run.status, run.outputs["verdict"], "502" in run.job_summary) == (0, "INCOMPLETE", True)


@pytest.mark.parametrize(
    ("base", "head", "conclusion"),
    [("shadow", "enforce", "neutral"), ("enforce", "shadow", "action_required")],
)
def test_the_app_gives_up_in_the_mode_of_the_base(app, repo, base, head, conclusion):
    repo.configure(f"mode: {base}")
    repo.commit({OWN: f"mode: {head}"})
    give_up(app.job(), app.host, "Autoresearch hit a bug.")
    assert app.check()[0] == conclusion and "INCOMPLETE: Autoresearch hit a bug." in app.check()[1]


def test_the_app_holds_nothing_up_while_it_waits_for_the_tests(app, repo):
    repo.configure("mode: advisory\nregression: {test: 'true'}")
    repo.commit(AFTER)
    app.do()
    assert (app.check()[0], len(app.later)) == ("neutral", 1)


def test_the_command_line_gives_the_verdict_in_any_mode(repo, cli, model, panel):
    repo.configure(f"{GATES}mode: shadow")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    assert cli("review").status == 1
