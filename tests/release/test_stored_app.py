"""The real server, started on the data folder of a server of the release that was killed.

It holds the only credentials, a review that was waiting for its verifier, a queued review and a queued command.
"""

import json
import re

import pytest

from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.release import promises, samples
from tests.release.app import REGRESSION, SHIP, World, checks
from tests.release.project import INVOICE, ROUNDING
from tests.support.editors import needs_sandbox
from tests.support.harness import reply_to
from tests.support.panel import ScriptedPanel


@pytest.fixture(scope="module")
def world(original, tmp_path_factory):
    folder = tmp_path_factory.mktemp("restart")
    with FakeGitHub(folder / "hub") as hub, FakeModel(ScriptedPanel([ROUNDING])) as model:
        world = World(hub, original)
        world.restart(model, folder / "app")
    assert hub.violations == model.violations == []
    return world


def conclusions(pull, name):
    return [run.conclusion for run in checks(pull, name)]


def test_the_half_done_review_is_finished_and_posted_once(world):
    pull = world.pulls["half_done"]
    assert [(thread.path, thread.line) for thread in pull.threads] == [(INVOICE, 6)]
    assert (len(pull.reviews), len(pull.comments), conclusions(pull, SHIP)) == (1, 1, ["failure"])
    assert [conclusions(pull, f"autoresearch / {gate}") for gate in ("predict", "security")] == [
        ["failure"],
        ["success"],
    ]


def test_the_queued_review_is_posted_once(world):
    pull = world.pulls["queued"]
    assert (len(pull.comments), conclusions(pull, SHIP)) == (1, ["failure"])


def test_the_queued_command_is_carried_out_in_the_reply_that_it_has(world):
    pull = world.pulls["commanded"]
    command, _, summary = pull.comments
    assert ("PASS" in reply_to(pull, command), "The wording" in summary.body) == (True, True)
    assert conclusions(pull, SHIP) == ["success"]


def test_the_regression_jobs_verdict_files_are_read(world):
    stable, unstable = world.pulls["commanded"], world.pulls["queued"]
    assert (conclusions(stable, REGRESSION), conclusions(unstable, REGRESSION)) == (["success"], ["failure"])
    assert "test_total" in unstable.comments[0].body.replace("\\", "")


@needs_sandbox
def test_a_forks_code_is_still_approved(world):
    pull = world.pulls["fork"]
    assert (conclusions(pull, REGRESSION), conclusions(pull, SHIP)) == (["success"], ["success"])


def test_a_delivery_that_it_had_is_known(world):
    assert json.loads(world.repeated.answer)["outcome"] == "duplicate"


def test_the_days_spending_is_kept(world):
    stored = dict(re.findall(r"INTO \"spending\" .*'(\w+)',([\d.e-]+)\)", samples.read("app/database.sql")))
    (family,) = [family for family in world.metrics if family.name == "autoresearch_spent_dollars"]
    kept = {
        sample.labels["purse"]: sample.value >= float(stored[sample.labels["purse"]]) - 1e-9
        for sample in family.samples
    }
    assert kept == {"own": True, "forks": True}


def test_metrics_keep_their_names_and_labels(world):
    assert promises.broken("metrics", promises.metrics(world.metrics)) == []
