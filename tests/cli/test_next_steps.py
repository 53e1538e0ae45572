import shlex
import subprocess

import pytest

from tests.support.editors import ScriptedEditors, revision, setup

APP = "src/" + "a long way down/" * 7 + "äpp.txt"
SIZE = "cat src/*/*/*/*/*/*/*/* | wc -c"
LOOP = ("loop", "Shrink it", "--verify", SIZE, "--guard", "true", "--no-sandbox")


@pytest.fixture(autouse=True)
def project(repo, model):
    repo.commit({APP: "big app\n"})
    plan = setup(SIZE, "true")
    model.script = ScriptedEditors(revision(APP, "big ", ""), setups=[plan])


def last_line(run):
    return run.err.splitlines()[-1]


@pytest.mark.parametrize("uncommitted", ["", "mine\n"])
def test_the_last_line_takes_the_changes(cli, repo, monkeypatch, uncommitted):
    repo.write({APP: f"big app\n{uncommitted}"})
    monkeypatch.chdir(repo.folder / "shop")
    run = cli(*LOOP)
    assert f"\n{APP} | 2 +-\n1 file changed, 1 insertion(+), 1 deletion(-)\n" in run.err
    assert last_line(run).startswith("git merge ") == (not uncommitted)
    subprocess.run(last_line(run), shell=True, check=True)
    assert repo.read(APP) == f"app\n{uncommitted}"


def test_a_run_that_kept_nothing_offers_nothing(cli, model):
    model.script = ScriptedEditors(revision(APP, "big", "bigger"))
    assert last_line(cli(*LOOP)).startswith("Reports: ")


def test_the_command_that_plan_prints_runs_when_pasted(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    out = cli("plan", "Shrink the app's one file, which is much too long for a line", "--no-sandbox").out
    pasted = out[out.index("\nautoresearch loop") :]
    echo = "autoresearch() { printf '%s\\0' \"$@\"; }"
    words = subprocess.check_output(["sh", "-ec", echo + pasted], text=True).split("\0")[:-1]
    assert "went from 8 to 4" in cli(*words, "--no-sandbox", "--format", "markdown").out


def test_loop_takes_a_plans_folder_and_other_arguments_override_it(cli, tmp_path):
    planned = cli("plan", "Shrink it", "--no-sandbox", "--output-dir", tmp_path / "my plans")
    run = cli(*shlex.split(last_line(planned))[1:], "Metric: bytes", "--no-sandbox")
    assert (run.status, "bytes went from 8 to 4" in run.out) == (0, True)
    wrong = cli("loop", "--from", run.folder / "overview.md")
    assert (wrong.status, "is from loop, and holds no plan" in wrong.err) == (2, True)


def test_a_folder_with_no_working_plan_is_refused(cli, model, tmp_path):
    model.script = ScriptedEditors(setups=[setup("")])
    failed = cli("plan", "Be nicer", "--no-sandbox").folder
    (tmp_path / "handoff.json").write_text("{")
    for folder, said in (
        (failed, "did not pass its trial run"),
        ("nowhere", "cannot be read"),
        (tmp_path, "not a handoff"),
    ):
        run = cli("loop", "--from", folder)
        assert (run.status, said in run.err) == (2, True)
