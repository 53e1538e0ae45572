import json
import signal
import subprocess
import threading

import pytest

from autoresearch.commands.journal import RunBranch
from autoresearch.commands.result import Proposal
from autoresearch.repo.git import Git
from tests.fakes.model import Hang
from tests.support.editors import NO_IDEA, ScriptedEditors, revision, setup
from tests.support.harness import PROGRAM

SIZE = "wc -c < app.txt"
LOOP = ("loop", "Shrink it", "--verify", SIZE, "--guard", "true", "--no-sandbox")
KEPT, WORSE = revision("app.txt", "very ", ""), revision("app.txt", "big", "bigger")
KEPT_TOO = revision("app.txt", "big ", "")
SIGNALS = pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, 3), (signal.SIGKILL, -9)])


@pytest.fixture(autouse=True)
def project(repo):
    repo.commit({"app.txt": "very big app\n"})


def branches(repo):
    """What each of ours has in the file."""
    names = repo.git("for-each-ref", "--format=%(refname)", "refs/heads/autoresearch").split()
    return [repo.git("show", f"{name}:app.txt") for name in names]


def stopped(repo, model, number, words, *revisions, setups=()):
    """The exit status of a run that is sent the signal once the model has no more answers."""
    waiting = threading.Event()

    def hang(request):
        waiting.set()
        return Hang()

    model.script = ScriptedEditors(*revisions, hang, setups=setups, otherwise=hang)
    with subprocess.Popen([PROGRAM, *words], cwd=repo.folder) as process:
        try:
            assert waiting.wait(120)
            process.send_signal(number)
            process.send_signal(number)
            return process.wait(120)
        finally:
            process.kill()


@SIGNALS
def test_the_table_the_branch_and_the_patches_outlast_a_signal(repo, model, number, status):
    assert stopped(repo, model, number, LOOP, KEPT, WORSE) == status
    (folder,) = (repo.folder / "autoresearch").iterdir()
    rows = (folder / "loop-results.tsv").read_text().splitlines()[1:]
    assert [row.split("\t")[4] for row in rows] == ["baseline", "keep", "discard"]
    assert "2, discard at 11" in (folder / "loop-metric.svg").read_text()
    assert (branches(repo), repo.git("status", "--porcelain")) == (["big app"], "")
    assert (folder / "changes.patch").exists() == (folder / "overview.md").exists() == (status == 3)
    for patch in sorted(folder.glob("attempts/*")):
        repo.git("apply", patch)
    assert repo.read("app.txt") == "bigger app\n"


@SIGNALS
def test_a_signal_in_a_chains_last_step_leaves_the_earlier_reports(repo, model, number, status):
    repo.configure("on_incomplete: pass")
    words = ("plan", "Shrink it", "--chain", "loop,predict", "--no-sandbox")
    assert stopped(repo, model, number, words, KEPT, NO_IDEA, NO_IDEA, setups=[setup(SIZE, "true")]) == status
    handoffs = [json.loads(path.read_text()) for path in repo.folder.glob("autoresearch/*/handoff.json")]
    assert sorted(each["tool"] for each in handoffs if each["status"] == "complete") == ["loop", "plan"]
    assert branches(repo) == ["big app"]


@SIGNALS
def test_a_goals_steps_are_saved_at_every_iteration_too(repo, model, number, status):
    words = ("run", "Make the app smaller", "--no-sandbox")
    assert stopped(repo, model, number, words, KEPT, WORSE, setups=[setup(SIZE, "true")]) == status
    (table,) = repo.folder.glob("autoresearch/orchestrator-*/loop-*/loop-results.tsv")
    assert [row.split("\t")[4] for row in table.read_text().splitlines()[1:]] == [
        "baseline",
        "keep",
        "discard",
    ]
    assert branches(repo) == ["big app"]
    assert "autoresearch/orchestrator/" in repo.git("branch")


def test_a_whole_run_has_one_folder_and_one_branch(cli, repo, model):
    model.script = ScriptedEditors(KEPT, revision("app.txt", "absent", ""), KEPT_TOO)
    run = cli(*LOOP)
    assert (branches(repo), list(run.folder.parent.iterdir())) == (["app"], [run.folder])
    assert sorted(path.name for path in run.folder.glob("attempts/*")) == ["001.patch", "003.patch"]


@pytest.mark.parametrize(
    ("how", "left"), [("switch {}", "big app"), ("branch --force {} HEAD", "very big app")]
)
def test_a_branch_that_the_user_has_taken_is_not_moved(cli, repo, model, how, left):
    def meddle(request):
        name = repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads/autoresearch")
        repo.git(*how.format(name).split())
        return KEPT_TOO

    model.script = ScriptedEditors(KEPT, meddle)
    assert cli(*LOOP).status == 0
    assert (branches(repo), repo.git("status", "--porcelain")) == ([left, "app"], "")


def test_commits_that_are_taken_back_leave_the_branch(repo, tmp_path):
    base, tip, branch = repo.head, repo.commit({"app.txt": "app\n"}), RunBranch()
    with Git(repo.folder) as git:
        branch.keep(git, Proposal(base, tip), "fix", "errors")
        assert branches(repo) == ["app"]
        assert (branch.keep(git, None, "fix", "errors"), branches(repo)) == ("", [])


def test_a_folder_that_cannot_be_written_loses_no_commit(cli, repo, model):
    model.script = ScriptedEditors(KEPT, KEPT_TOO)
    run = cli(*LOOP, "--output-dir", "app.txt/x")
    assert (run.status, "could not be saved" in run.err, branches(repo)) == (2, True, ["app"])
