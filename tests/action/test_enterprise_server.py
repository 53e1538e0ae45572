"""The workflows that `init` writes for Enterprise Server, and the turns that their jobs take."""

import re
import subprocess

import pytest

from autoresearch.cli.workflow_file import BASELINE_PATH, COMMENTS_PATH, TEMPLATES, WORKFLOW_PATH, faults
from autoresearch.github.api import Api
from tests.fakes.github.workflow_runs import WorkflowRun
from tests.support.act import load
from tests.support.runners import needs
from tests.support.shop import AFTER, DIVISION

ACTION, SERVER = "octo/gate@" + "c0ffee" * 6 + "abcd", "git@github.company.example:octo/shop.git"
SHIP = "autoresearch / ship"
OWN = "on: push\njobs:\n  a:\n    runs-on: [self-hosted, linux]\n  b:\n    runs-on: windows\n  c:\n    runs-on: windows\n"


def init(cli, repo, remote):
    if remote:
        repo.git("remote", "add", "origin", remote)
    run = cli("init", "--no-run", "--action", ACTION)
    assert run.status == 0, run.err
    return run.out


@pytest.mark.parametrize(
    ("remote", "environment", "is_server"),
    [
        (SERVER, {}, True),
        ("https://me:word@code.example:8443/octo/shop", {}, True),
        ("", {"GH_HOST": "code.example"}, True),
        ("work:octo/shop", {"GITHUB_SERVER_URL": "https://code.example"}, True),
        ("", {"GITHUB_API_URL": "http://127.0.0.1:9/api/v3"}, True),
        ("", {}, False),
        ("work:octo/shop", {}, False),
        ("git@github.com-work:octo/shop.git", {}, False),
        ("ssh://git@ssh.github.com:443/octo/shop.git", {"GH_HOST": "code.example"}, False),
        ("https://octo.ghe.com/octo/shop", {}, False),
        (SERVER, {"GH_HOST": "github.com"}, False),
    ],
)
def test_the_host_decides_what_is_written(cli, repo, monkeypatch, remote, environment, is_server):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    init(cli, repo, remote)
    written = "".join(map(repo.read, TEMPLATES))
    assert [word in written for word in ("queue: max", "ubuntu-latest", "# v6")] == [not is_server] * 3


def test_every_job_that_had_a_queue_takes_turns(cli, repo):
    repo.write({".github/workflows/ci.yml": OWN})
    init(cli, repo, SERVER)
    gates, comments, baseline = (load(repo.read(p)) for p in (WORKFLOW_PATH, COMMENTS_PATH, BASELINE_PATH))
    jobs = [job for workflow in (gates, comments, baseline) for job in workflow["jobs"].values()]
    turns = {job["name"]: job["permissions"]["actions"] for job in jobs if "env" in job}
    assert turns == {"review": "read", SHIP: "read", "record": "write"}
    assert all(job["runs-on"] == ["self-hosted", "linux"] and "concurrency" not in job for job in jobs)
    assert all(re.fullmatch(r"autoresearch-\$\{\{.*number.*}}", w["run-name"]) for w in (gates, comments))
    assert "overwrite" not in repo.read(BASELINE_PATH) and "# v3-node20" in repo.read(BASELINE_PATH)
    assert faults(repo.read(WORKFLOW_PATH)) == []


@needs("actionlint")
@pytest.mark.parametrize("remote", [SERVER, "https://github.com/octo/shop"])
def test_the_linters_are_quiet_once_inits_advice_is_taken(cli, repo, remote):
    said = init(cli, repo, remote)
    if advice := re.search(r"\.github/actionlint\.yaml: `(.*)`", said):
        repo.write({".github/actionlint.yaml": advice[1]})
    for command in (["actionlint"], ["zizmor", "--offline", "--no-config", *TEMPLATES]):
        done = subprocess.run(command, cwd=repo.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_doctor_notices_a_workflow_that_the_host_would_reject(cli, repo):
    def line():
        return next(line for line in cli("doctor").out.splitlines() if line.split()[1:2] == ["workflow"])

    init(cli, repo, "")
    assert line().startswith("ok")
    repo.git("remote", "add", "origin", SERVER)
    assert re.match("FAIL.*rejects `queue`.*upload-artifact", line())
    cli("init", "--no-run", "--force", "--action", ACTION)
    assert line().startswith("ok")


@pytest.fixture
def start(workflow, repo, hub, monkeypatch):
    """Adds a run with these jobs. The jobs that a test then runs are part of it."""
    repo.commit({"shop/cart.py": AFTER["shop/cart.py"]})

    def start(jobs, title="autoresearch-1"):
        run = hub.add_run(workflow.push(), jobs)
        run.title = title
        monkeypatch.setenv("AUTORESEARCH_TAKE_TURNS", "true")
        monkeypatch.setenv("GITHUB_RUN_ID", str(run.id))
        return run

    return start


def test_a_job_waits_for_every_earlier_writer_and_no_other(start, workflow, hub, monkeypatch):
    earlier = [start({name: "in_progress"}) for name in ("record", SHIP, "review")]
    start({"review": "in_progress"}, title="autoresearch-2")
    start({"answer": "in_progress", "autoresearch / regression": "in_progress", SHIP: "queued"})
    own = start({"review": "in_progress"})
    start({"record": "in_progress"})

    def wait(api, seconds):
        assert hub.writes == []
        run = earlier.pop()
        run.update(dict.fromkeys(run.jobs, "success"))

    monkeypatch.setattr(Api, "wait", wait)
    assert (workflow.run(GITHUB_RUN_ID=str(own.id)).status, earlier) == (0, [])


def test_an_earlier_writer_is_found_though_its_run_changes_status_meanwhile(start, workflow, monkeypatch):
    """GitHub calls a run queued while any of its jobs is waiting for a runner."""
    earlier, each, usual = start({"review": "in_progress"}), Api.each, WorkflowRun.status
    start({"record": "in_progress"})
    queued = [earlier]

    def listing(api, *arguments, **query):
        found = list(each(api, *arguments, **query))
        if query.get("status") == "in_progress":
            queued.clear()
        return found

    monkeypatch.setattr(WorkflowRun, "status", property(lambda r: "queued" if r in queued else usual.fget(r)))
    monkeypatch.setattr(Api, "each", listing)
    monkeypatch.setattr(Api, "wait", lambda *_: earlier.update({"review": "success"}))
    assert (workflow.run().status, earlier.status) == (0, "completed")


def test_a_job_that_never_gets_its_turn_does_not_pass(start, workflow, hub, monkeypatch):
    monkeypatch.setattr("autoresearch.github.turns._POLLS", 9)
    start({"record": "in_progress"})
    start({SHIP: "in_progress"})
    assert "still running" in workflow.run("ship", AUTORESEARCH_NEEDS="{}").job_summary
    start({"renamed": "in_progress"})
    run = workflow.run()
    assert (run.status, "cannot find itself" in run.job_summary, hub.writes) == (2, True, [])


def test_a_command_does_not_wait_for_the_ship_job_that_waits_for_it(start, workflow, panel):
    panel.claims = [DIVISION]
    gates = start({"review": "in_progress"})
    workflow.run()
    start({"record": "in_progress"}).event = "issue_comment"
    gates.update({"review": "failure", SHIP: "in_progress"})
    reply = workflow.say("/autoresearch override It is known.").reply
    assert ("does not show this yet" in reply, SHIP in reply, gates.reruns) == (False, True, [])
