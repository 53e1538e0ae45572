"""`--resume` goes on from the orchestrator's state as the release wrote it."""

import csv
import shutil
import subprocess

import pytest

from tests.release import runs, samples
from tests.release.project import PROOF, switch
from tests.support.debuggers import ScriptedDebuggers
from tests.support.editors import ScriptedEditors


@pytest.fixture
def resume(cli, repo, tmp_path):
    """Returns the commands of all its cycles, and the patch that it hands over."""

    def go_on(name):
        folder = shutil.copytree(samples.SAMPLES / "orchestrator" / name, tmp_path / name)
        # The release kept a run's commits in the user's repository.
        for export in folder.glob("*.fast-import"):
            subprocess.run(
                ["git", "fast-import", "--quiet"], input=export.read_bytes(), cwd=repo.folder, check=True
            )
        run = cli("--resume", folder, "--max-cycles", "5", "--no-sandbox")
        assert (run.status, "CONVERGED" in run.out, run.folder) == (0, True, folder), run.out + run.err
        with (folder / "orchestrator-results.tsv").open(encoding="utf-8") as table:
            commands = [row["command"] for row in csv.DictReader(table, delimiter="\t")]
        return commands, (folder / "changes.patch").read_text(encoding="utf-8")

    return go_on


def test_commits_that_were_kept_are_verified_and_handed_over(resume, repo, model):
    switch(repo, "broken")
    model.script = ScriptedEditors(otherwise=ScriptedDebuggers())
    commands, patch = resume("mended")
    assert (commands[-2:], "+    return sum(price * count" in patch) == (["fix", "verify"], True)


def test_a_bug_that_was_proven_is_fixed_with_its_test(resume, repo, model):
    switch(repo, "rounding")
    model.script = ScriptedEditors(runs.MEND_SHARE, otherwise=ScriptedDebuggers())
    commands, patch = resume("proven")
    assert commands[-3:] == ["debug", "fix", "verify"]
    assert ("+    return amount / people" in patch, PROOF.splitlines()[-1] in patch) == (True, True)
