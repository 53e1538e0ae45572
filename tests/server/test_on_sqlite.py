"""The real process, with signed deliveries."""

import json
import subprocess

import pytest

from tests.fakes.github import events
from tests.support.harness import PROGRAM
from tests.support.panel import task
from tests.support.tenants import repeats
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def shared(world):
    with world.server("app", slots=2, daily_fork_cap=0.01, lease_seconds=2) as server:
        yield server


@pytest.fixture
def server(shared):
    return shared.start()


def outcome(delivery):
    return json.loads(delivery.answer)["outcome"]


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP"])
def test_metrics_are_not_served_through_a_proxy(server, header):
    status, text = server.request("GET", "/metrics", headers={header: "127.0.0.1"})
    assert (status, "autoresearch_" in text) == (403, False)
    assert server.request("GET", "/healthz", headers={header: "127.0.0.1"})[0] == 200
    assert server.request("GET", "/metrics")[0] == 200


def test_a_pull_request_is_reviewed_once_however_often_it_is_delivered(world, server):
    tenant = world.tenant()
    pull = tenant.open_pull()

    first = server.deliver(pull.event(), form=True)
    assert outcome(server.deliver(pull.event(), guid=first.guid)) == "duplicate"
    server.wait_idle()
    server.deliver(pull.event("edited"))
    server.wait_idle()

    assert [(thread.path, thread.line) for thread in pull.threads] == [("shop/orders.py", 2)]
    assert [run.conclusion for run in tenant.ship(pull)] == ["failure"]
    assert (len(pull.reviews), len(pull.comments), list(repeats(world.asked(pull)))) == (1, 1, [])
    about = {"delivery": first.guid, "repository": tenant.repository.full_name, "number": pull.number}
    assert server.logged(**about, outcome="done")
    assert len(server.logged(**about)) > 2, "the job's own progress is missing"
    assert server.metric("spent_dollars", purse="own") > 0

    stored = b"".join(path.read_bytes() for path in server.folder.rglob("*") if path.is_file())
    app = world.hub.app
    secrets = [*world.hub.tokens, app.webhook_secret, app.private_key.split("\n")[1], world.model.key]
    assert [secret for secret in secrets if secret.encode() in stored] == []


@pytest.mark.parametrize(
    ("headers", "fields", "status"),
    [
        ({"X-Hub-Signature-256": ""}, {}, 401),
        ({"X-Hub-Signature-256": "sha256=" + "0" * 64}, {}, 401),
        ({"X-Hub-Signature-256": "sha256=é"}, {}, 401),
        ({"X-GitHub-Delivery": ""}, {}, 400),
        ({"Content-Type": "application/x-www-form-urlencoded"}, {}, 400),
        ({}, {"installation": None}, 400),
        ({"Content-Length": str(2**30)}, {}, 413),
        ({"X-GitHub-Event": "ping"}, {}, 202),
    ],
)
def test_what_is_not_a_job_is_not_stored(world, server, headers, fields, status):
    app, event = world.hub.app, events.check_suite(world.hub.repository, "a" * 40)
    event.update(fields)
    delivery, before = app.delivery(event), server.metric("deliveries_total", outcome="queued")
    body = b"" if status == 413 else delivery.body

    assert (
        server.request("POST", "/webhook", body, delivery.headers(app.webhook_secret) | headers)[0] == status
    )
    assert server.metric("deliveries_total", outcome="queued") == before


def test_a_busy_installation_holds_up_neither_another_nor_its_own_other_lanes_until_it_leaves(world, server):
    busy, other = world.tenant(), world.tenant()
    first, second, small = busy.open_pull(), busy.open_pull(), other.open_pull(fork=True)
    pause = world.panel.pause(first)
    server.deliver(first.event())
    server.wait_until(pause.reached.is_set)
    server.deliver(second.event())
    assert outcome(server.deliver(second.event("edited"))) == "coalesced"

    issue = world.hub.open_issue(repository=busy.repository)
    server.deliver(events.issue_comment(issue, issue.comment("/autoresearch help", "maintainer")))
    server.deliver(small.event())
    server.wait_until(lambda: len(issue.comments) == 2 and other.ship(small))

    assert "may spend on forks in a day" in small.comments[0].body
    assert world.asked(small) == world.asked(second) == []

    (clone,) = (server.data_dir / "repositories").glob(f"{busy.installation.id}-*")
    busy.installation.removed = True
    server.deliver(events.installation(busy.installation, "deleted"))
    pause.over.set()
    server.wait_until(lambda: not clone.exists())
    assert not server.logged(repository=busy.repository.full_name, number=second.number)
    assert list((server.data_dir / "repositories").glob(f"{other.installation.id}-*"))


def test_a_job_that_keeps_failing_says_so_and_runs_again_when_it_is_redelivered(world, server):
    tenant = world.tenant()
    pull = tenant.open_pull()
    world.hub.fail("GET", f"{tenant.name}/shop/pulls/{pull.number}$", status=404, times=5)

    delivery = server.deliver(pull.event())
    server.wait_idle()
    (check,) = tenant.ship(pull)
    assert check.conclusion != "success" and "GitHub answered 404" in check.summary
    assert len(server.logged(delivery=delivery.guid, outcome="unavailable")) == 5

    assert outcome(server.deliver(pull.event(), guid=delivery.guid)) == "revived"
    server.wait_idle()
    assert len(pull.threads) == 1


def test_a_job_that_keeps_killing_its_process_is_given_up(world, server):
    tenant = world.tenant()
    pull, inherited = tenant.open_pull(), {}

    def kill_the_job():
        (job,) = server.job_processes
        inherited.update(job.environ())
        job.kill()

    world.hub.before("GET", f"{tenant.name}/shop/pulls/{pull.number}$", kill_the_job, times=3)
    server.deliver(pull.event())
    server.wait_idle()

    (check,) = tenant.ship(pull)
    assert check.conclusion != "success" and "process died" in check.summary
    assert "PATH" in inherited
    assert not {world.model.key, world.hub.app.private_key, world.hub.app.webhook_secret} & {
        *inherited.values()
    }


def test_a_second_server_cannot_share_the_file(server):
    environment = server.environment | {"AUTORESEARCH_DATA_DIR": str(server.data_dir)}
    done = subprocess.run([PROGRAM, "serve", "--port", "0"], env=environment, capture_output=True, timeout=60)
    assert done.returncode == 2 and b"several workers need Postgres" in done.stderr


def test_after_kill_9_the_review_resumes_and_missed_deliveries_are_recovered(world, server):
    tenant = world.tenant()
    pull, missed = tenant.open_pull(), tenant.open_pull()
    pause = world.panel.pause(pull)
    server.deliver(pull.event())
    server.wait_until(pause.reached.is_set)

    server.kill()
    pause.over.set()
    assert tenant.repository.check_runs == []
    assert not world.hub.app.send(missed.event()).ok
    server.start().wait_until(lambda: tenant.ship(pull) and tenant.ship(missed))
    server.wait_idle()

    assert len(pull.threads) == len(missed.threads) == 1
    assert [task(request) for request in repeats(world.asked(pull))] == ["verify"]
    assert {run.status for run in tenant.repository.check_runs} == {"completed"}


def test_sigterm_lets_jobs_finish_and_leaves_the_rest_unposted_for_the_next_start(world, server):
    tenant = world.tenant()
    stuck, slow = tenant.open_pull(), tenant.open_pull()
    pause = world.panel.pause(stuck)
    server.deliver(stuck.event())
    server.wait_until(pause.reached.is_set)

    assert server.stop() == 0
    assert tenant.ship(stuck) == stuck.comments == []

    server.settings["drain_seconds"] = 100
    pause.reached.clear()
    server.start().wait_until(pause.reached.is_set)
    server.process.terminate()
    server.wait_until(lambda: "draining" in server.request("GET", "/healthz")[1])
    server.deliver(slow.event())
    pause.over.set()

    eventually(lambda: server.process.poll() == 0)
    assert len(stuck.threads) == len(tenant.ship(stuck)) == 1
    assert {task(request) for request in repeats(world.asked(stuck))} == {"verify"}


def test_a_report_is_made_from_the_database_alone(world, server, cli, monkeypatch):
    tenant = world.tenant()
    pull = tenant.open_pull(title="Add paging")
    server.deliver(pull.event())
    server.wait_idle()
    pull.merge()
    server.deliver(pull.event("closed"))
    server.wait_idle()
    monkeypatch.setenv("AUTORESEARCH_DATA_DIR", str(server.data_dir))

    run = cli("report", "--app", "--repo", f"{tenant.name.upper()}/shop", "--format", "json")

    (change,) = json.loads(run.out)["changes"]
    assert (change["title"], change["verdict"], change["merged"]) == ("Add paging", "FAIL", True)
    assert [finding["fate"] for finding in change["findings"]] == ["ignored"] and change["cost_usd"] > 0
