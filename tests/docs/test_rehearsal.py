"""The tutorial's run of a reader's own workflow under act."""

import runpy
import subprocess
import sys

import pytest

from autoresearch.cli.workflow_file import WORKFLOW_PATH
from autoresearch.errors import UsageError
from tests.docs.manual import COMMANDS, ROOT
from tests.support.runners import needs

SCRIPT = ROOT / "docs/rehearse.py"
pytestmark = needs("act")


def test_uncommitted_settings_judge_the_branch_and_only_our_steps_run(cli, repo, tmp_path):
    repo.on_main({"answer.txt": "right\n", "shop/cart.py": None, "shop/tax.py": None})
    repo.commit({"answer.txt": "wrong\n"})
    assert cli("init", "--action", "octo/gate@v1").status == 0
    job = "      - id: regression\n"
    workflow = repo.read(WORKFLOW_PATH).replace(job, f"      - run: touch {tmp_path}/ran\n{job}")
    settings = "regression: {test: grep -q right answer.txt, reruns: 1}"
    repo.write({WORKFLOW_PATH: workflow, ".github/autoresearch.yml": settings})
    (flags,) = [command.words[1:] for command in COMMANDS if command.words[0] == "rehearse"]

    done = subprocess.run([sys.executable, SCRIPT, *flags], cwd=repo.folder, capture_output=True, text=True)

    summary = done.stdout.partition("=== Summary comment ===")[2]
    assert (done.returncode, "FAIL" in summary, "UNSTABLE" in summary) == (1, True, True), done
    assert ("Left out of `regression`: touch" in done.stdout, (tmp_path / "ran").exists()) == (True, False)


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
