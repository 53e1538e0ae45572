"""The documented workflow under `act`: a real test matrix, and our step after it."""

import re
from pathlib import Path

import pytest
import yaml

from tests.fakes.github import events
from tests.support.act import ROOT, load, run_template, run_workflow
from tests.support.junit import ALL, TESTS, upload
from tests.support.runners import needs

CALC = "def add(a, b):\n    return a + b\n"
PROJECT = {
    "calc.py": CALC,
    "conftest.py": "import os\n\nwith open(os.environ['RUNS'], 'a') as runs:\n    runs.write('x')\n",
    "tests/unit/test_add.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    "tests/integration/test_sums.py": "def test_fine():\n    pass\n\n\ndef test_old():\n    assert 0\n",
}
# act cannot download actions/upload-artifact. This one leaves the file, and how the job stands, for the fake.
UPLOAD = {
    "name": "upload",
    "description": "A stand-in",
    "inputs": {name: {"description": name} for name in ("name", "path", "overwrite", "status")},
    "runs": {
        "using": "composite",
        "steps": [
            {
                "shell": "bash",
                "run": '[ "$LOSE" = ${{ inputs.name }} ] || cp ${{ inputs.path }} "$UPLOADS/${{ inputs.name }}.${{ inputs.status }}"',
            }
        ],
    },
}


def run_ci(folder, hub, repo, run, event, commit, lose=""):
    """Returns act's output, and how often a suite was started."""
    workflow = load(
        re.search(r"```yaml\n(name: ci\n.*?)```", (ROOT / "docs/how-to/existing-ci.md").read_text(), re.S)[1]
    )
    workflow["jobs"]["test"]["steps"][-1]["with"]["status"] = "${{ job.status }}"
    uploads, action = folder / "uploads", folder / "upload"
    uploads.mkdir(parents=True), action.mkdir()
    (action / "action.yml").write_text(yaml.safe_dump(UPLOAD))

    def tell_the_fake():
        for file in uploads.iterdir():
            run.update({f"test ({file.stem.removeprefix('junit-')})": file.suffix[1:]})
            run.upload(file.stem, {"junit.xml": file.read_text()})

    hub.before("GET", f"/runs/{run.id}$", tell_the_fake)
    repo.git("fetch", hub.git_dir, commit)
    repo.git("worktree", "add", "--detach", folder / "checkout", commit)
    variables = {
        "UPLOADS": uploads,
        "RUNS": folder / "runs",
        "LOSE": lose,
        "GITHUB_RUN_ID": run.id,
        "SHA_REF": commit,
        "GITHUB_WORKFLOW_REF": "octo/shop/.github/workflows/ci.yml@refs/pull/1/merge",
    }
    options = [part for name, value in variables.items() for part in ("--env", f"{name}={value}")]
    options += ["--local-repository", f"actions/upload-artifact@v6={action}"]
    done = run_workflow(folder, hub, workflow, event, options, work=folder / "checkout")
    tell_the_fake()
    return done.stdout + done.stderr, len(Path(variables["RUNS"]).read_text())


@needs("act")
@pytest.mark.timeout(600)
def test_a_matrix_and_our_step(workflow, repo, hub, tmp_path):
    repo.on_main(PROJECT)
    pull = workflow.push()
    push = events.push(hub.repository)
    output, runs = run_ci(tmp_path / "base", hub, repo, hub.add_push_run({}, "ci"), push, pull.base_sha)
    assert (runs, "Compare both sides" in output) == (2, False), output
    cases = [
        (CALC.replace("+", "-"), "", "UNSTABLE", "tests/unit/test_add.py::test_add"),
        (f"{CALC}# A comment.\n", "", "STABLE", "Pre-existing: "),
        (f"{CALC}# Another.\n", "junit-unit", "BASELINE_UNAVAILABLE", "no report `junit-unit`"),
    ]
    for source, lose, verdict, said in cases:
        repo.commit({"calc.py": source})
        run, merge = hub.add_run(workflow.push(), {}, "ci"), pull.enqueue().head_sha
        output, runs = run_ci(tmp_path / verdict, hub, repo, run, pull.event(), merge, lose)
        ours = "\n".join(line for line in output.splitlines() if "ci/compare" in line)
        assert (runs, f"verdict={verdict}" in ours, said in ours) == (2, True, True), output
        assert ("Job succeeded" in ours) is (verdict == "STABLE")


@needs("act")
@pytest.mark.timeout(300)
def test_the_template_carries_the_verdict_to_ship(workflow, repo, hub, model, tmp_path):
    repo.on_main(TESTS)
    repo.commit({"harmless": ""})
    pull, name = workflow.push(), "autoresearch-existing-ci.yml"
    upload(hub.add_push_run({"test": "success"}, "ci"), x=ALL)
    upload(hub.add_run(pull, {"test": "failure"}, "ci"), x=ALL.replace("a1", "a1!"))
    done = run_template(tmp_path / "act", hub, pull, model.url, model.key, install=False, name=name)
    ship = "\n".join(line for line in done.stdout.splitlines() if "autoresearch / ship" in line)
    assert ("Blocked by regression." in ship, "Job succeeded" in ship) == (True, False), done.stdout
