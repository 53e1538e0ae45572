"""The template's three jobs, in every situation in which the required check must report."""

import json

import pytest

from tests.support.harness import verdicts_of
from tests.support.shop import AFTER, DIVISION, PAGING

TOKEN = "ghp_" + "q8Zk3Rv7Lm2Xw9Tb4Nc6Hd1Jf5Sg0Yp8Ue3A"
CLEAN = {"shop/cart.py": AFTER["shop/cart.py"]}


@pytest.fixture(autouse=True)
def _tested(repo):
    repo.on_main(
        {
            ".github/autoresearch.yml": "regression: {test: test ! -e broken, reruns: 1}\npaths: {ignore: docs/}\n",
            ".github/workflows/ci.yml": "on: push\npermissions: {}\njobs:\n  a:\n    runs-on: x\n    steps:\n      - uses: a/b@v1\n",
            ".github/scripts/requirements.txt": "flask==3.0.0\n",
        }
    )


def also(repo, setting):
    repo.configure(repo.read(".github/autoresearch.yml") + setting)


def keyless(workflow, hub, **more):
    return workflow.run_all(ANTHROPIC_API_KEY="", GITHUB_TOKEN=hub.add_token(write=set()), **more)


def test_a_clean_change_ships_and_no_api_check_shares_a_jobs_name(workflow, repo, hub, panel):
    repo.commit(AFTER)
    panel.claims = [PAGING]
    ship = workflow.run_all()
    assert (ship.status, ship.outputs["verdict"]) == (0, "PASS")
    assert "**Warning**, findings:" in ship.job_summary
    assert {check.name for check in hub.check_runs} == {"autoresearch / predict", "autoresearch / security"}


@pytest.mark.parametrize(("files", "gate"), [(AFTER, "predict"), ({"broken": "x"}, "regression")])
def test_a_blocker_or_a_regression_blocks(workflow, repo, panel, files, gate):
    repo.commit(files)
    panel.claims = [DIVISION]
    ship = workflow.run_all()
    assert (ship.status, f"Blocked by {gate}." in ship.job_summary) == (1, True)


def for_another_commit(job):
    return job | {"outputs": {"verdicts": json.dumps(verdicts_of(job) | {"head": "f" * 40})}}


def test_a_job_that_failed_or_is_missing_never_passes(workflow, repo):
    mishaps = [
        (lambda job: {"result": "failure", "outputs": {}}, "gave no verdict (failure)"),
        (lambda job: {"result": "skipped", "outputs": {}}, "gave no verdict (skipped)"),
        (lambda job: job | {"result": "cancelled"}, "did not succeed (cancelled)"),
        (lambda job: for_another_commit(job) | {"result": "failure"}, "judged fffffff"),
        (lambda job: job | {"outputs": {}}, "No job reported on regression"),
        (lambda job: None, "No job reported on regression"),
        (for_another_commit, "judged fffffff"),
    ]
    also(repo, "on_incomplete: pass\n")
    repo.commit(CLEAN)
    assert workflow.run_all().status == 0
    for mishap, said in mishaps:
        ship = workflow.ship(after_regression=mishap)
        assert (ship.status, said in ship.job_summary) == (3, True), said


def test_the_regression_job_cannot_speak_for_another(workflow, repo, panel):
    def forged(job):
        verdicts = verdicts_of(job)
        verdicts["gates"]["predict"] = {"result": "PASS", "reason": ""}
        return job | {"outputs": {"verdicts": json.dumps(verdicts)}}

    repo.commit(CLEAN)
    panel.claims = [DIVISION]
    assert workflow.run_all(after_regression=forged).status == 1


def test_a_draft_is_incomplete(workflow, repo):
    repo.commit(CLEAN)
    workflow.push(draft=True)
    ship = workflow.run_all()
    assert (ship.status, "is a draft" in ship.job_summary) == (3, True)


@pytest.mark.parametrize("files", [{"docs/a.md": "x\n"}, {".github/autoresearch.yml": "depth: deep\n"}])
def test_with_nothing_for_a_model_no_key_is_needed(workflow, repo, hub, files):
    repo.commit(files)
    assert keyless(workflow, hub).status == 0


def test_a_fork_hears_from_the_scanners_and_waits_for_the_model(workflow, repo, hub):
    repo.commit(CLEAN)
    workflow.push(fork=True)
    ship = keyless(workflow, hub)
    assert (ship.status, ship.regression.status, "A maintainer can" in ship.job_summary) == (3, 0, True)
    also(repo, "forks: keyless\n")
    assert keyless(workflow, hub).status == 0
    repo.commit({"keys.py": f'CLIENT = "{TOKEN}"\n'})
    ship = keyless(workflow, hub)
    assert (ship.status, "file=keys.py,line=1" in ship.review.out, workflow.pull.comments) == (1, True, [])


@pytest.mark.parametrize(
    ("path", "old", "new", "status"),
    [
        (".github/scripts/requirements.txt", "3.0.0", "3.1.0", 0),
        (".github/workflows/ci.yml", "a/b@v1", "a/b@v2 # v2.0.1", 0),
        (".github/workflows/ci.yml", "a/b@v1", "evil/b@v1", 3),
        ("shop/tax.py", "5", "6", 3),
    ],
)
def test_dependabot_skips_the_model_only_for_versions(workflow, repo, hub, path, old, new, status):
    repo.edit(path, old, new)
    workflow.push(author="dependabot[bot]")
    ship = keyless(workflow, hub)
    assert (ship.status, "`keyless_authors`" in ship.job_summary) == (status, status == 0)


@pytest.mark.parametrize(("added", "status"), [("", 0), ("USER root\n", 3)])
def test_dependabot_bumps_an_image_or_is_told_of_its_own_secrets(workflow, repo, hub, added, status):
    repo.on_main({"Dockerfile": "FROM python:3.12-slim\nUSER app\n"})
    repo.commit({"Dockerfile": f"FROM python:3.13-slim\n{added}USER app\n"})
    workflow.push(author="dependabot[bot]")
    ship = keyless(workflow, hub)
    assert (ship.status, "Dependabot secrets" in ship.job_summary) == (status, status == 3)


def queue(workflow, repo, hub, on_main=None):
    """The event for the pull request's turn in the merge queue."""
    repo.on_main(on_main or {"other.txt": "x\n"}, then=None)
    workflow.push()
    repo.git("checkout", "-B", "queue", "main")
    repo.git("merge", "--no-ff", "feature")
    head, base = repo.head, repo.git("rev-parse", "main")
    ref = f"refs/heads/gh-readonly-queue/main/pr-1-{base}"
    repo.git("push", hub.git_dir, f"queue:{ref}")
    repo.git("checkout", "feature")
    return {
        "merge_group": {"head_sha": head, "head_ref": ref, "base_sha": base, "base_ref": "refs/heads/main"}
    }


@pytest.mark.parametrize(
    ("before", "status"), [("passed", 0), ("blocked", 1), ("unreviewed", 3), ("outdated", 3)]
)
def test_the_merge_queue_carries_the_heads_verdicts(workflow, repo, hub, panel, model, before, status):
    repo.commit(CLEAN)
    panel.claims = [DIVISION] if before == "blocked" else []
    if before != "unreviewed":
        workflow.run(AUTORESEARCH_GATES="")
    if before == "outdated":
        repo.commit({"late.py": "x = 1\n"})
    event = queue(workflow, repo, hub)
    model.requests.clear()
    hub.requests.clear()

    ship = workflow.run_all(event)

    assert (ship.status, ship.outputs["head"], model.requests) == (
        status,
        event["merge_group"]["head_sha"],
        [],
    )
    assert {request.body["head_sha"] for request in hub.requests if request in hub.writes} == {
        ship.outputs["head"]
    }


def test_the_merge_queue_tests_the_groups_commit(workflow, repo, hub):
    repo.configure("regression: {test: test ! -e ours -o ! -e theirs, reruns: 1}")
    repo.commit({"ours": "x\n"})
    assert workflow.run_all().status == 0
    assert workflow.run_all(queue(workflow, repo, hub, {"theirs": "y\n"})).status == 1


def test_ships_commands_run_in_the_regression_job(workflow, repo):
    also(repo, "ship: {commands: test ! -e untidy}\n")
    repo.commit({"untidy": "x\n"})
    ship = workflow.run_all()
    assert (ship.status, ship.regression.status, "Blocked by `test ! -e untidy`" in ship.job_summary) == (
        1,
        0,
        True,
    )


def test_the_merge_queue_keeps_what_the_model_cleared(workflow, repo, hub, panel):
    app = "from flask import request\n\n\ndef find(db):\n    a = 1\n    b = 2\n    c = 3\n"
    repo.on_main({"app.py": app})
    repo.commit({"app.py": app + "    db.execute('SELECT * FROM t WHERE n = ' + request.args['n'])\n"})
    panel.triage = lambda _: {"outcome": "refuted"}
    assert workflow.run_all().status == 0
    assert workflow.run_all(queue(workflow, repo, hub, {"app.py": app.replace("a = 1", "a = 0")})).status == 0
