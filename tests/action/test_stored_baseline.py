"""The base runs once for each of its commits, and pull requests use those results."""

import json
import os
import re
import time
from pathlib import Path

import pytest

from autoresearch.cli.workflow_file import BASELINE_PATH, template
from tests.fakes.github import events
from tests.fakes.github.values import timestamp
from tests.support.act import load, run_workflow
from tests.support.calculator import CALCULATOR, PYTEST, SOURCE, STABLE, TESTS, break_add, gate, outcome
from tests.support.runners import needs

NEEDS_A_SERVICE = "import os\n\nfrom calc import add\n\n\ndef test_stored():\n    assert {}add(2, 3) == 5\n"


class Project:
    def __init__(self, workflow, repo, hub, log):
        self.workflow, self.repo, self.hub, self.log = workflow, repo, hub, log
        self.suite = {"setup": f"echo setup >> {log}", "test": f"echo test >> {log}; {PYTEST}"}
        repo.on_main(CALCULATOR | {BASELINE_PATH: template(BASELINE_PATH)})
        self.configure(**self.suite)
        repo.commit({"harmless": ""})

    def configure(self, **settings):
        self.repo.configure(json.dumps({"regression": {"reruns": 1, "bisect": False, **settings}}))

    def record(self, **environment):
        self.workflow.push()
        event = events.push(self.hub.repository)
        run = self.workflow.run("baseline", event=event, ANTHROPIC_API_KEY="", **environment)
        assert run.status == 0, run.out
        return run

    def store(self, run=None, **changes):
        stored = json.loads(Path((run or self.record()).outputs["baseline-file"]).read_text()) | changes
        self.run = self.hub.add_push_run({"baseline": "success"}, "autoresearch-baseline")
        return self.run.upload("autoresearch-baseline", {"baseline.json": json.dumps(stored)})

    def check(self, **more):
        self.log.write_text("")
        run = self.workflow.run("regression", ANTHROPIC_API_KEY="", **more)
        run.commands = self.log.read_text().split()
        return run


@pytest.fixture
def project(workflow, repo, hub, tmp_path):
    return Project(workflow, repo, hub, tmp_path / "log")


def test_a_push_runs_the_suite_once_and_does_not_set_up_the_base(project, repo, workflow):
    repo.on_main({"later": ""}, then=None)
    project.store()
    for event in (None, events.merge_group(workflow.pull.enqueue())):
        run = project.check(event=event)
        assert (outcome(run), run.commands, gate(run)["runs"]) == (STABLE, ["setup", "test"], 1)
    break_add(repo)
    repo.commit()
    assert outcome(project.check()) == (1, "UNSTABLE", {"regression": ["test_add"]})


def test_one_that_does_not_fit_is_not_used(project, hub, tmp_path):
    def runs_the_base(said, **more):
        run = project.check(**more)
        assert (outcome(run), run.commands.count("test"), said in run.out) == (STABLE, 2, True), run.out

    recorded = project.record()
    runs_the_base("No push of")
    for changes, said in (
        ({"rules_version": 1}, "Another release"),
        ({"version": 2}, "a newer release"),
        ({"commit": "f" * 40}, "It is for fffffff"),
        ({"runs": {}}, "Running the tests on the base"),
    ):
        project.store(recorded, **changes)
        runs_the_base(said)
    artifact = project.store(recorded)
    runs_the_base("Its platform was", ImageOS="ubuntu99")
    runs_the_base("`actions: read`", GITHUB_TOKEN=hub.add_token(write=(), read=["contents"]))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").write_text("#!/bin/sh\necho Python 9\n")
    (tmp_path / "bin/python3").chmod(0o755)
    runs_the_base("this job's is Python 9", PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    artifact.archive = b"damaged"
    runs_the_base("not a readable zip")
    hub.repository.workflow_runs.clear()
    project.store(recorded).created_at = timestamp(time.time() - 8 * 24 * 3600)
    runs_the_base("in the last week")


def test_a_pull_request_cannot_store_one(project, workflow):
    project.store()
    project.run.event = "pull_request"
    assert project.check().commands.count("test") == 2
    run = workflow.run("baseline")
    assert (run.status, "Only the push of a branch" in run.out) == (2, True)


@pytest.mark.parametrize(
    "source",
    [
        NEEDS_A_SERVICE.format("os.environ['SERVICE'] and "),
        "import os\n\nfrom calc import add\n\nif os.environ['SERVICE']:\n\n"
        "    def test_stored():\n        assert add(2, 3) == 5\n",
    ],
    ids=["failed", "absent"],
)
def test_what_went_wrong_in_the_baseline_job_hides_no_regression(project, repo, source):
    repo.on_main({"tests/test_stored.py": source, TESTS: "def test_other():\n    pass\n"})
    project.store(project.record(SERVICE=""))
    repo.edit(SOURCE, "a + b", "a - b")
    assert outcome(project.check(SERVICE="up")) == (1, "UNSTABLE", {"regression": ["test_stored"]})


def test_every_suite_is_stored_and_one_that_does_not_run_is_named(project, repo):
    repo.on_main(
        {f"{folder}/test_{folder}.py": "def test_it():\n    pass\n" for folder in ("one", "two", "bad")}
    )
    suites = [project.suite | {"folder": "one"}, project.suite | {"folder": "two"}]
    project.configure(suites=[*suites, {"folder": "bad", "test": "exit 7"}])
    recorded = project.record()
    assert ("results of 2 suites" in recorded.out, "::warning" in recorded.out) == (True, True)
    project.configure(suites=suites, e2e=f"echo e2e >> {project.log}")
    project.store()
    repo.commit({"two/code.py": ""})
    run = project.check()
    assert (run.status, run.commands.count("e2e"), "on the base" in run.out) == (0, 1, False), run.out


@needs("act")
@pytest.mark.timeout(300)
def test_the_template(project, workflow, hub, tmp_path):
    workflow.push()
    baseline = load(template(BASELINE_PATH))
    upload = baseline["jobs"]["baseline"]["steps"].pop()
    copy = {"if": upload["if"], "run": f"cp {upload['with']['path']} {tmp_path}/kept"}
    baseline["jobs"]["baseline"]["steps"].append(copy)
    done = run_workflow(tmp_path / "act", hub, baseline, events.push(hub.repository))
    assert done.returncode == 0, done.stdout + done.stderr
    run = hub.add_push_run({"baseline": "success"}, "autoresearch-baseline")
    run.upload(upload["with"]["name"], {"baseline.json": (tmp_path / "kept").read_text()})
    image = re.search(r"ubuntu\d+", (tmp_path / "kept").read_text())[
        0
    ]  # act names one, as GitHub's runners do
    assert project.check(ImageOS=image).commands == ["setup", "test"]
