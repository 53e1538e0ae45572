"""The real action.yml and workflow template, under the tools that run and lint them."""

import shutil
import subprocess

import pytest

from tests.support.act import TEMPLATE, run_template
from tests.support.shop import AFTER, DIVISION


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@needs("act")
def test_the_template_installs_the_action_and_reviews(workflow, repo, panel, model, hub, tmp_path):
    repo.configure("regression: {test: test ! -e shop/orders.py}")
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    done = run_template(tmp_path / "act", hub, workflow.push(), model.url, model.key)
    assert workflow.places == [("shop/cart.py", 6)], done.stdout + done.stderr
    assert (done.returncode, "verdict=FAIL" in done.stdout) == (1, True)
    assert "verdict=UNSTABLE" in done.stdout


@needs("actionlint")
def test_the_template_passes_actionlint():
    # `queue` is newer than actionlint.
    done = subprocess.run(
        ["actionlint", "-ignore", 'unexpected key "queue"', TEMPLATE], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")
