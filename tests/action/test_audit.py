"""The Action on a schedule: code scanning, what a public repository shows, and the state between runs."""

import random
from collections import Counter
from pathlib import Path

import pytest

from autoresearch.action import audit_job
from autoresearch.cli.workflow_file import AUDIT_PATH
from autoresearch.reports import code_scanning
from benchmarks.samples import module
from tests.fakes.github import events
from tests.support.panel import shown, task
from tests.support.runners import needs
from tests.support.schedule import INIT, SHELL, STATE_KEY, Schedule
from tests.support.shop import AFTER, INJECTION
from tests.support.tokens import leaked, make_token

TOKEN = make_token(random.Random(5), "github-token", "ghp_{A36}")
KEYED = {"AUTORESEARCH_STATE_KEY": STATE_KEY}


@pytest.fixture
def schedule(workflow, repo, hub):
    repo.git("checkout", "main")
    repo.commit({"tools/ping.py": SHELL.format("ping")})
    return Schedule(workflow, repo, hub)


def mend(repo):
    repo.commit({"tools/ping.py": "def ping():\n    return 'pong'\n"})


@pytest.mark.parametrize("by_hand", [False, True])
def test_it_audits_the_branch_and_its_history(schedule, repo, hub, by_hand):
    commit = repo.commit({"deploy.sh": f"GH={TOKEN.text}\n"})
    for number in range(51):
        repo.commit({"deploy.sh": f"echo {number}\n"})
    run = schedule.run(events.workflow_dispatch(hub.repository) if by_hand else None)
    assert (run.status, run.outputs["verdict"], run.outputs["blockers"]) == (1, "FAIL", "2"), run.out
    assert schedule.paths() == ["deploy.sh", "tools/ping.py"]
    messages = "".join(alert.message for alert in schedule.scanning.in_state("open"))
    assert commit[:7] in messages and "tools/ping.py" in run.job_summary
    assert leaked([TOKEN], messages + run.public) == []


def test_an_alert_survives_moved_lines_and_closes_when_the_code_is_mended(schedule, repo):
    schedule.run()
    repo.commit({"tools/ping.py": "# Pings.\n\n" + SHELL.format("ping")})
    run = schedule.run()
    assert "starts from scratch" not in run.out and "0 new, 1 still open" in run.job_summary
    assert len(schedule.scanning.alerts) == 1
    mend(repo)
    assert (schedule.run().status, schedule.paths(), schedule.paths("fixed")) == (0, [], ["tools/ping.py"])


@pytest.mark.parametrize("visibility", ["public", "unknown"])
def test_a_public_repository_shows_findings_only_in_code_scanning(schedule, hub, monkeypatch, visibility):
    hub.repository.private = {"public": False, "unknown": None}[visibility]
    run = schedule.run(**KEYED)
    (alert,) = schedule.scanning.in_state("open")
    assert (run.status, set(run.outputs)) == (1, {"verdict", "head", "state-file", "state-name"})
    title = alert.message.partition(" (")[0]
    sealed = Path(run.outputs["state-file"]).read_bytes().decode("latin-1")
    assert [word for word in ("ping.py", title, "subprocess", "1 new") if word in run.public + sealed] == []
    assert not [request for request in hub.writes if "code-scanning" not in request.path]
    assert "starts from scratch" not in schedule.run(**KEYED).out


def test_the_sealed_state_does_not_show_that_findings_were_added(schedule, repo, hub):
    hub.repository.private = False
    first = schedule.run(**KEYED)
    repo.commit({f"tools/t{number}.py": SHELL.format("run") for number in range(5)})
    sizes = {Path(run.outputs["state-file"]).stat().st_size for run in (first, schedule.run(**KEYED))}
    assert len(sizes) == 1


def test_a_public_repository_with_no_secret_keeps_no_state(schedule, hub):
    hub.repository.private = False
    run = schedule.run()
    assert (run.status, "state-file" in run.outputs, "`state-key`" in run.out) == (1, False, True)
    assert schedule.run(AUTORESEARCH_STATE_KEY="short").status == 2
    # A gateway's stand-in for a key could be guessed.
    assert "state-file" not in schedule.run(ANTHROPIC_API_KEY="unused").outputs


def test_a_public_repository_audits_no_other_branch_and_spends_nothing_unseen(schedule, hub, model):
    event = events.workflow_dispatch(hub.repository, "feature")
    assert schedule.run(event, "feature").status == 0
    hub.repository.private = False
    assert schedule.run(event, "feature").status == 2
    run = schedule.run(model=True, GITHUB_TOKEN=hub.add_token(write=(), read={"contents"}))
    assert (run.status, "security-events: write" in run.out, model.requests) == (3, True, [])


def test_a_bug_or_a_rejection_quotes_no_finding_in_public(schedule, hub, monkeypatch):
    hub.repository.private = False
    schedule.scanning.rejection = "invalid result in tools/ping.py"
    run = schedule.run()
    assert (run.status, "not uploaded" in run.out, "ping.py" in run.public) == (1, True, False)

    def crash(review, *_):
        raise ValueError(review.findings)

    monkeypatch.setattr(audit_job, "as_analysis", crash)
    run = schedule.run(**KEYED)
    assert (run.status, "ping.py" in run.public, "state-file" in run.outputs) == (3, False, True)


def test_a_private_repository_without_code_scanning_has_the_jobs_page(schedule, repo):
    schedule.scanning.enabled = False
    run = schedule.run()
    assert (run.status, "tools/ping.py" in run.job_summary, "::warning" in run.out) == (1, True, True)
    assert len(run.json["findings"]) == 1
    mend(repo)
    assert schedule.run().status == 0


def test_a_pass_that_could_not_be_uploaded_is_incomplete(schedule, repo, hub):
    mend(repo)
    hub.fail("POST", "/sarifs", after_write=True)
    assert schedule.run().status == 0
    hub.fail("POST", "/sarifs", status=413)
    run = schedule.run()
    assert (run.status, run.outputs["verdict"]) == (3, "INCOMPLETE")


def test_a_dismissed_alert_is_accepted_even_with_no_state(schedule, repo, hub):
    hub.repository.private = False
    schedule.run()
    schedule.scanning.in_state("open")[0].dismissed_reason = "false positive"
    assert (schedule.run().status, schedule.run().status) == (0, 0)
    assert schedule.paths("dismissed") == ["tools/ping.py"]
    repo.commit({"tools/trace.py": SHELL.format("trace")})
    assert (schedule.run().status, schedule.paths()) == (1, ["tools/trace.py"])


def test_only_a_scheduled_run_of_this_branch_is_believed(schedule, hub):
    first = schedule.run()
    for event, branch in (("pull_request", "main"), ("push", "main"), ("workflow_dispatch", "feature")):
        schedule.forget()
        schedule.store(first.outputs["state-name"], first.outputs["state-file"], event, branch)
        assert "No earlier run" in schedule.run().out
    hub.repository.workflow_runs[-1].artifacts[0].expired = True
    assert "No earlier run" in schedule.run().out


def test_state_that_cannot_be_opened_is_named_and_a_newer_one_is_kept(schedule, tmp_path):
    first = schedule.run(**KEYED)
    run = schedule.run(AUTORESEARCH_STATE_KEY="another" * 5)
    assert (run.status, "another key" in run.out) == (1, True)
    for content, status, said in ((b"cut", 1, "damaged"), (b"autoresearch sealed 2\nnew", 3, "Upgrade")):
        (tmp_path / "audit.sealed").write_bytes(content)
        schedule.store(first.outputs["state-name"], tmp_path / "audit.sealed")
        run = schedule.run()
        assert (run.status, said in run.out, "state-file" in run.outputs) == (status, True, status == 1)


def test_two_scopes_do_not_close_each_others_alerts(schedule):
    schedule.run(AUTORESEARCH_SCOPE="tools/**")
    assert (schedule.run(AUTORESEARCH_SCOPE="shop/**\n").status, schedule.paths()) == (0, ["tools/ping.py"])


def test_an_alert_stays_while_its_file_cannot_be_scanned(schedule, repo):
    schedule.run()
    schedule.forget()
    repo.commit(
        {"tools/ping.py": SHELL.format("ping") + "def broken(:\n", "tools/trace.py": SHELL.format("trace")}
    )
    schedule.run()
    assert schedule.paths() == [AUDIT_PATH, "tools/ping.py", "tools/trace.py"]
    mend(repo)
    schedule.run()
    assert schedule.paths() == ["tools/trace.py"]


def test_more_findings_than_code_scanning_keeps_are_said_to_be_cut(schedule, repo, monkeypatch):
    monkeypatch.setattr(code_scanning, "MOST_RESULTS", 3)
    repo.commit({f"tools/t{number}.py": SHELL.format("run") for number in range(3)})
    schedule.run()
    alerts = schedule.scanning.in_state("open")
    assert (len(alerts), "most severe 2 of 4" in alerts[0].message) == (3, True)


@needs("act")
@pytest.mark.timeout(600)
def test_the_written_workflow_fails_until_its_findings_are_accepted(schedule, cli, repo, tmp_path):
    assert cli(*INIT).status == 0
    repo.commit()

    def audit(name):
        run = schedule.under_act(tmp_path / name)
        found = [(finding["path"], finding["status"].lower()) for finding in run.report["findings"]]
        return run.returncode, found, schedule.paths()

    assert audit("first") == (1, [("tools/ping.py", "new")], ["tools/ping.py"])
    assert audit("second") == (1, [("tools/ping.py", "open")], ["tools/ping.py"])
    (report,) = tmp_path.glob("second/artifacts/*/review.json")
    assert cli("accept", "--all", "--from", report, "--reason", "Only operators can reach it").status == 0
    repo.commit()
    assert audit("accepted") == (0, [], [])
    repo.commit({"tools/trace.py": SHELL.format("trace")})
    assert audit("faulty") == (1, [("tools/trace.py", "new")], ["tools/trace.py"])


@needs("act")
@pytest.mark.timeout(300)
def test_the_written_workflow_shows_and_uploads_nothing_readable_in_public(
    schedule, cli, repo, hub, tmp_path
):
    hub.repository.private = False
    cli(*INIT)
    repo.commit()
    run = schedule.under_act(tmp_path / "public", "-s", f"AUTORESEARCH_STATE_KEY={STATE_KEY}")
    (sealed,) = tmp_path.glob("public/artifacts/*/*")
    assert (run.returncode, sealed.name, schedule.paths()) == (1, "audit.sealed", ["tools/ping.py"])
    assert "ping.py" not in run.stdout + run.stderr + sealed.read_bytes().decode("latin-1")


@pytest.fixture
def with_model(schedule, repo, panel):
    mend(repo)
    repo.commit({"shop/orders.py": AFTER["shop/orders.py"]})
    panel.attacks = [INJECTION]


def test_a_models_finding_is_paid_for_once_and_stays_private(schedule, with_model, hub, model):
    hub.repository.private = False
    first = schedule.run(model=True)
    model.requests.clear()
    second = schedule.run(model=True)
    assert (first.status, second.status, model.requests, schedule.paths()) == (1, 1, [], ["shop/orders.py"])
    assert [word for word in ("orders", "SQL") if word in first.public + second.public] == []


def test_an_audit_that_did_not_look_closes_no_alert(schedule, with_model, repo, panel):
    schedule.run(model=True)
    (alert,) = schedule.scanning.in_state("open")
    message = alert.message
    schedule.forget()
    run = schedule.run(model=True, ANTHROPIC_API_KEY="")
    assert (run.status, schedule.paths()) == (3, [AUDIT_PATH, "shop/orders.py"])
    schedule.run()
    assert (schedule.scanning.in_state("open"), alert.message) == ([alert], message)
    repo.commit({"shop/orders.py": "def find(db, name):\n    return db.where(name=name)\n"})
    panel.attacks = []
    assert (schedule.run(model=True).status, schedule.paths()) == (0, [])


def test_a_run_that_reaches_its_cap_goes_on_from_there_and_repeats_no_call(schedule, repo, hub, model):
    hub.repository.private = False
    mend(repo)
    files = {f"lib/m{number}.py": module(f"m{number}", 100) for number in range(14)}
    repo.commit(files | {".github/autoresearch.yml": "max_cost: 0.6"})
    statuses = []
    while 0 not in statuses and len(statuses) < 6:
        statuses.append(schedule.run(model=True).status)
        assert schedule.paths() == [AUDIT_PATH] * bool(statuses[-1])
    calls = Counter((task(request), path) for request in model.requests for path in shown(request))
    assert (statuses[0], statuses[-1]) == (3, 0)
    assert {(calls["map", path], calls["probe", path]) for path in files} == {(1, 4)}
