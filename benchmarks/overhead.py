"""What the regression gate adds to one run of the tests, when the base is known and nothing is wrong."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from autoresearch.cli.workflow_file import BASELINE_PATH, template
from benchmarks.measure import Row
from tests.fakes.github import FakeGitHub, events
from tests.support.harness import PROGRAM
from tests.support.repository import Repository

TEST = "python -m pytest -q -p no:cacheprovider --junitxml={report}"


def seconds(command, folder, environment):
    started = time.monotonic()
    subprocess.run(command, shell=True, cwd=folder, env=environment, check=True, capture_output=True)
    return time.monotonic() - started


def project(folder, each):
    repo = Repository(folder)
    tests = "import app\n" + "".join(f"def test_{n}():\n    assert app.work({n}) == {n}\n" for n in range(25))
    app = f"import time\ndef work(n):\n    time.sleep({each})\n    return n\n"
    files = {
        "app.py": app,
        ".gitignore": "__pycache__\n",
        ".github/autoresearch.yml": f"regression:\n  test: {TEST}\n",
        BASELINE_PATH: template(BASELINE_PATH),
    }
    repo.commit(files | {f"tests/test_{n}.py": tests for n in range(20)})
    repo.git("checkout", "-b", "feature")
    repo.commit({"app.py": app + "# A comment.\n"})
    return repo


def job(name, event, hub, runner):
    """The command for one of the Action's jobs, on a runner that has no checkout."""
    (runner / f"{name}.json").write_text(json.dumps(event))
    variables = {
        "GITHUB_API_URL": hub.url,
        "GITHUB_TOKEN": hub.token,
        "GITHUB_REPOSITORY": hub.repository.full_name,
        "GITHUB_EVENT_NAME": event.name,
        "GITHUB_EVENT_PATH": runner / f"{name}.json",
        "GITHUB_WORKSPACE": runner,
        "RUNNER_TEMP": runner,
    }
    return " ".join([*(f"{key}={value}" for key, value in variables.items()), PROGRAM, "action", name])


def with_stored_baseline(repo, hub, runner, environment):
    """Runs the job for the base's push, and returns the command for the pull request's."""
    runner.mkdir()
    repo.git("push", hub.git_dir, "main", "feature")
    seconds(job("baseline", events.push(hub.repository), hub, runner), runner, environment)
    run = hub.add_push_run({"baseline": "success"}, "autoresearch-baseline")
    run.upload(
        "autoresearch-baseline", {file.name: file.read_text() for file in runner.glob("*/baseline.json")}
    )
    return job("regression", hub.open_pull().event(), hub, runner)


def rows(folder):
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "AUTORESEARCH_CACHE_DIR": str(folder / "cache"),
    }
    for each in (0, 0.02):
        repo, runner = project(folder / f"repo{each}", each), folder / f"runner{each}"
        with FakeGitHub(folder / f"hub{each}") as hub:
            action = with_stored_baseline(repo, hub, runner, environment)
            plainly = TEST.format(report=folder / "report.xml")
            # A job's checkout has no bytecode from an earlier run, and a developer's has.
            in_a_job = f"rm -rf __pycache__ tests/__pycache__ && {plainly}"
            commands = (plainly, f"{PROGRAM} regression", in_a_job, action)
            # The first round fills the caches.
            _, *rounds = (
                [seconds(command, repo.folder, environment) for command in commands] for _ in range(6)
            )
        results = [json.loads(file.read_text()) for file in runner.glob("*/reports/*/review.json")]
        assert {result["gates"]["regression"]["runs"] for result in results} == {1}
        medians = [median(times) for times in zip(*rounds, strict=True)]
        for where, (plain, gate) in (("the command line", medians[:2]), ("the Action", medians[2:])):
            limit = 1.1 * plain + 1
            what = f"500 tests that take {plain:.1f} s by themselves, in {where}"
            yield Row(what, f"{gate:.1f} s", f"{limit:.1f} s", gate <= limit)
