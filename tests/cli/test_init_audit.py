"""`init --audit` writes the scheduled workflow, and nothing else."""

import subprocess

import pytest

from autoresearch.cli.workflow_file import AUDIT_PATH
from tests.support.act import load
from tests.support.runners import needs

ACTION = "octo/gate@" + "c0ffee" * 6 + "abcd"


def test_it_writes_one_workflow_and_keeps_one_that_exists(cli, repo):
    run = cli("init", "--audit", "--action", ACTION)
    workflow = load(repo.read(AUDIT_PATH))
    assert (run.status, repo.git("ls-files", "--others")) == (0, AUDIT_PATH)
    assert set(workflow["on"]) == {"schedule", "workflow_dispatch"}
    assert workflow["jobs"]["audit"]["steps"][0]["uses"] == ACTION and "ANTHROPIC_API_KEY" in run.out
    assert "Kept" in cli("init", "--audit", "--no-model").out
    assert load(repo.read(AUDIT_PATH)) == workflow


def test_without_a_model_it_asks_for_no_key(cli, repo):
    run = cli("init", "--audit", "--no-model")
    assert load(repo.read(AUDIT_PATH))["jobs"]["audit"]["steps"][0]["with"]["model"] is False
    assert "ANTHROPIC" not in run.out + repo.read(AUDIT_PATH)
    assert cli("init", "--no-model").status == 2


@needs("actionlint")
@pytest.mark.parametrize(("host", "upload"), [("github.com", "# v6"), ("code.example", "# v3")])
def test_it_suits_the_host_and_the_linters(cli, repo, host, upload):
    repo.git("remote", "add", "origin", f"https://{host}/octo/shop")
    cli("init", "--audit", "--no-model", "--action", ACTION)
    assert repo.read(AUDIT_PATH).count(upload) == 2
    for command in (["actionlint"], ["zizmor", "--offline", "--no-config", AUDIT_PATH]):
        done = subprocess.run(command, cwd=repo.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
