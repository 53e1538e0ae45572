"""The real action.yml and workflow template, under the tools that run and lint them."""

import subprocess

import pytest

from autoresearch.cli.workflow_file import AUDIT_PATH, TEMPLATES, template
from tests.fakes.github import events
from tests.support.act import ROOT, TEMPLATE, run_template, run_workflow
from tests.support.harness import reply_to
from tests.support.runners import needs
from tests.support.shop import AFTER, DIVISION

OWN_WORKFLOWS = sorted(ROOT.glob(".github/workflows/*.yml"))


@needs("act")
@pytest.mark.timeout(900)
@pytest.mark.parametrize("case", ["clean", "blocker", "unstable", "crashed"])
def test_the_templates_three_jobs(workflow, repo, panel, model, hub, tmp_path, case):
    repo.configure("regression: {test: test ! -e broken, reruns: 1}")
    # An empty file needs no model, whose SDK takes seconds to import.
    without_model = {"unstable": {"broken": ""}, "crashed": {"harmless": ""}}
    repo.commit(without_model.get(case, {"shop/cart.py": AFTER["shop/cart.py"]}))
    panel.claims = [DIVISION] if case == "blocker" else []

    done = run_template(
        tmp_path / "act",
        hub,
        workflow.push(),
        model.url,
        model.key,
        crash=case == "crashed",
        install=case == "clean",
    )

    ship = "\n".join(line for line in done.stdout.splitlines() if "autoresearch / ship" in line)
    said = {
        "clean": "Ready to merge",
        "blocker": "Blocked by predict.",
        "unstable": "Blocked by regression.",
        "crashed": "gave no verdict",
    }
    assert said[case] in ship, done.stdout + done.stderr
    assert ("Job succeeded" in ship) is (case == "clean")
    assert workflow.places == ([("shop/cart.py", 6)] if case == "blocker" else [])


@needs("act")
@pytest.mark.timeout(300)
def test_the_comment_templates_two_jobs(workflow, repo, panel, model, hub, tmp_path):
    repo.commit({"shop/cart.py": AFTER["shop/cart.py"]})
    panel.claims = [DIVISION]
    pull = workflow.push(fork=True)
    comment = pull.comment("/AutoResearch review", "maintainer")
    event = events.issue_comment(pull, comment)
    done = run_template(tmp_path / "act", hub, pull, model.url, model.key, install=False, event=event)
    assert (done.returncode, done.stdout.count("Job succeeded")) == (0, 2), done.stdout + done.stderr
    assert (reply_to(pull, comment).startswith("**Blocked"), workflow.places) == (True, [("shop/cart.py", 6)])


@needs("act")
@pytest.mark.timeout(300)
@pytest.mark.parametrize(("given", "sent"), [("wrkspc_input", "wrkspc_input"), ("", "wrkspc_variable")])
def test_the_workspace_id_reaches_the_model(workflow, repo, panel, model, hub, tmp_path, given, sent):
    repo.commit({"shop/cart.py": AFTER["shop/cart.py"]})
    inputs = {"anthropic-api-key": model.key, "anthropic-workspace-id": given}
    job = {
        "runs-on": "ubuntu-latest",
        "env": {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_WORKSPACE_ID": "wrkspc_variable"},
        "steps": [{"uses": "OWNER/autoresearch@COMMIT", "with": inputs}],
    }
    jobs = {"on": "pull_request", "jobs": {"review": job}}
    done = run_workflow(tmp_path / "act", hub, jobs, workflow.push().event())
    assert {request.workspace for request in model.requests} == {sent}, done.stdout + done.stderr


def test_our_own_workflow_files_pass_zizmor(tmp_path):
    folder = tmp_path / ".github/workflows"
    folder.mkdir(parents=True)
    for file in TEMPLATE.parent.glob("*.yml"):
        (folder / file.name).write_text(file.read_text().replace("@COMMIT", "@" + "0" * 40))
    ours = [ROOT / "action.yml", *ROOT.glob("actions/*/action.yml"), *OWN_WORKFLOWS]
    done = subprocess.run(
        ["zizmor", "--offline", "--no-config", *folder.iterdir(), *ours], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_init_writes_the_published_template():
    for path in (*TEMPLATES, AUDIT_PATH):
        assert template(path) == TEMPLATE.with_name(path.rpartition("/")[2]).read_text()


@needs("actionlint")
def test_the_templates_pass_actionlint():
    # `queue` is newer than actionlint.
    done = subprocess.run(
        ["actionlint", "-ignore", 'unexpected key "queue"', *TEMPLATE.parent.glob("*.yml"), *OWN_WORKFLOWS],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (0, "")
