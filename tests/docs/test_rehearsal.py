"""The tutorial's run of a reader's own workflow under act."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from autoresearch.cli.workflow_file import WORKFLOW_PATH
from autoresearch.errors import UsageError
from tests.docs.manual import COMMANDS, ROOT
from tests.fakes.github import events
from tests.support.act import act_process
from tests.support.runners import needs

SCRIPT = ROOT / "docs/rehearse.py"
pytestmark = needs("act")


def test_uncommitted_settings_judge_the_branch_and_only_our_steps_run(cli, repo, tmp_path):
    repo.on_main({"answer.txt": "right\n", "shop/cart.py": None, "shop/tax.py": None})
    repo.commit({"answer.txt": "wrong\n"})
    repo.git("branch", "--move", "main", "master")
    assert cli("init", "--action", "octo/gate@v1").status == 0
    job = "      - id: regression\n"
    workflow = repo.read(WORKFLOW_PATH).replace(job, f"      - run: touch {tmp_path}/ran\n{job}")
    settings = "regression: {test: grep -q right answer.txt, reruns: 1}"
    repo.write({WORKFLOW_PATH: workflow, ".github/autoresearch.yml": settings})
    (flags,) = [command.words[1:] for command in COMMANDS if command.words[0] == "rehearse"]

    command, env = [sys.executable, SCRIPT, *flags], os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(command, cwd=repo.folder, env=env, capture_output=True, text=True)

    summary = done.stdout.partition("=== Summary comment ===")[2]
    assert (done.returncode, "FAIL" in summary, "UNSTABLE" in summary) == (1, True, True), done
    assert ("Left out of `regression`: touch" in done.stdout, (tmp_path / "ran").exists()) == (True, False)
    for line in ("`review` started.", "`regression` finished: UNSTABLE.", "`ship` finished: FAIL."):
        assert line in done.stdout
    log = Path(re.search(r"log is in (.+)", done.stdout)[1]).read_text()
    assert ("verdicts=" in log, "verdicts=" in done.stdout, "Compared `master`" in log) == (True, False, True)


@pytest.mark.parametrize(
    ("job", "said"),
    [
        ({"steps": [{"run": "exit 7"}]}, r"`one` broke\. Its log ends:\n(?s:.*)exit status 7"),
        ({"stepz": []}, r"act could not run the workflow\. Its log ends:\n(?s:.*)stepz"),
    ],
)
def test_the_end_of_the_log_is_shown_if_the_workflow_breaks(hub, tmp_path, monkeypatch, capsys, job, said):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    workflow = {"name": "autoresearch", "on": "push", "jobs": {"one": {"runs-on": "ubuntu-latest"} | job}}
    hub.repository.push("main", {"a.txt": "a"})
    process = act_process(tmp_path / "act", hub, workflow, events.push(hub.repository))
    assert runpy.run_path(SCRIPT)["_follow"](process) == 1
    assert re.search(said, capsys.readouterr().out)


def test_what_cannot_be_rehearsed_is_refused(cli, repo):
    rehearse = runpy.run_path(SCRIPT)["rehearse"]
    with pytest.raises(UsageError, match="Commit a change"):
        rehearse(None, True)
    repo.commit({"notes.md": "Notes\n"})
    with pytest.raises(UsageError, match="autoresearch init"):
        rehearse(None, True)
    cli("init", "--no-run")
    services = "  regression:\n    services: {db: {image: postgres}}\n"
    repo.write({WORKFLOW_PATH: repo.read(WORKFLOW_PATH).replace("  regression:\n", services)})
    with pytest.raises(UsageError, match="needs containers"):
        rehearse(None, True)
