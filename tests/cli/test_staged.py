"""`review --staged`, and the hooks under the real pre-commit tool."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.repository import IDENTITY, Repository
from tests.support.shop import AFTER, DIVISION

LEAK = 'KEY = "ghp_' + 'q8Zk3Rv7Lm2Xw9Tb4Nc6Hd1Jf5Sg0Yp8Ue3A"\n'
HARMLESS = "KEY = None\n"
KEYS = "shop/keys.py"
HOOKS = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


def stage(repo, files):
    repo.write(files)
    repo.git("add", "--", *files)


def attempt(repo, *command):
    done = subprocess.run(command, cwd=repo.folder, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def commit(repo, *options):
    return attempt(repo, "git", *IDENTITY, "commit", "-m", "Change things", *options)


@pytest.mark.parametrize(("staged", "unstaged", "status"), [(LEAK, HARMLESS, 1), (HARMLESS, LEAK, 0)])
def test_only_what_is_staged_is_judged(cli, repo, staged, unstaged, status):
    repo.commit({"shop/committed.py": LEAK.replace("q8Z", "w7Y")})
    stage(repo, {KEYS: staged})
    repo.write({KEYS: unstaged, "shop/untracked.py": LEAK, "shop/intended.py": LEAK})
    repo.git("add", "--intent-to-add", "shop/intended.py")
    before = repo.git("status", "--porcelain")

    run = cli("review", "--staged", "--no-model")

    assert (run.status, list(run.files), "regression" in run.json["gates"]) == (status, [KEYS], False)
    assert repo.git("status", "--porcelain") == before


def test_the_model_reads_the_staged_text_and_a_base_adds_the_branch(cli, repo, model, panel):
    repo.commit({"shop/first.py": "FIRST = 1\n"})
    stage(repo, AFTER)
    repo.write({"shop/cart.py": "UNSTAGED = 1\n"})
    panel.claims = [DIVISION]

    run = cli("review", "--staged")

    assert (run.status, run.titles, "shop/first.py" in run.files) == (1, [DIVISION["title"]], False)
    assert "UNSTAGED" not in str([request.body for request in model.requests])
    assert "shop/first.py" in cli("review", "--staged", "--base", "main").files


def test_each_commit_is_its_own_change_and_all_share_one_run_folder(cli, repo):
    stage(repo, {KEYS: LEAK})
    first = cli("review", "--staged", "--no-model")
    repo.commit()
    stage(repo, {"shop/next.py": HARMLESS})
    second = cli("review", "--staged", "--no-model")

    assert (first.status, second.status, second.json["closed"]) == (1, 0, [])
    assert [folder.name for folder in (repo.folder / "autoresearch").iterdir()] == ["review-staged"]


def test_the_first_commit_is_reviewed(cli, tmp_path, monkeypatch):
    fresh = Repository(tmp_path / "fresh")
    monkeypatch.chdir(fresh.folder)
    assert cli("review", "--staged", "--no-model").status == 0
    stage(fresh, {KEYS: LEAK})
    assert cli("review", "--staged", "--no-model").status == 1


def test_a_merge_answers_for_its_resolution_and_not_for_the_other_branch(cli, repo):
    repo.commit({"shop/both.py": "A = 1\n"})
    repo.on_main({"shop/both.py": "A = 2\n", "shop/theirs.py": LEAK}, then=None)
    attempt(repo, "git", *IDENTITY, "merge", "main")
    refused = cli("review", "--staged", "--no-model")
    assert (refused.status, "conflicts in shop/both.py" in refused.err) == (2, True)

    stage(repo, {"shop/both.py": "A = 3\n"})
    run = cli("review", "--staged", "--no-model")
    assert (run.status, list(run.files)) == (0, ["shop/both.py"])

    stage(repo, {"shop/both.py": LEAK.replace("q8Z", "w7Y")})
    assert cli("review", "--staged", "--no-model").status == 1


def test_staged_settings_do_not_judge_their_own_commit(cli, repo):
    stage(repo, {KEYS: LEAK, ".github/autoresearch.yml": "fail_on: never\n"})
    assert cli("review", "--staged", "--no-model").status == 1


def test_a_plain_hook_sees_the_index_that_git_will_commit(repo):
    repo.commit({KEYS: HARMLESS})
    repo.write(
        {".git/hooks/pre-commit": "#!/bin/sh\nexec autoresearch review --staged --no-model\n", KEYS: LEAK}
    )
    (repo.folder / ".git/hooks/pre-commit").chmod(0o755)
    assert commit(repo, "--all")[0] == 1

    stage(repo, {KEYS: LEAK, "shop/other.py": HARMLESS})
    assert commit(repo, "shop/other.py")[0] == 0


def test_the_hook_takes_a_merge_that_keeps_our_side_for_no_request_to_audit(cli, repo):
    repo.commit({"shop/both.py": "A = 1\n", KEYS: LEAK})
    repo.on_main({"shop/both.py": "A = 2\n"}, then=None)
    attempt(repo, "git", *IDENTITY, "merge", "main")
    stage(repo, {"shop/both.py": "A = 1\n"})
    assert cli("hook", "--no-model").status == 0


@pytest.mark.parametrize(
    ("then", "own", "status"), [("rebase", HARMLESS, 0), ("merge", HARMLESS, 0), ("merge", LEAK, 1)]
)
def test_a_push_does_not_answer_for_what_it_takes_from_main(cli, repo, monkeypatch, then, own, status):
    before = repo.commit({"shop/first.py": HARMLESS})
    repo.on_main({"shop/theirs.py": LEAK.replace("q8Z", "w7Y")}, then=then)
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    after = repo.commit({KEYS: own})
    push = {"FROM_REF": before, "TO_REF": after, "LOCAL_BRANCH": "feature", "REMOTE_NAME": "origin"}
    for name, value in push.items():
        monkeypatch.setenv(f"PRE_COMMIT_{name}", value)
    assert cli("hook", "--no-model").status == status


@pytest.fixture
def hooked(repo, tmp_path, monkeypatch):
    """With our hooks, which run the installed program and not a copy of their own."""
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    source = Repository(tmp_path / "hooks")
    source.commit({".pre-commit-hooks.yaml": yaml.safe_dump(HOOKS)})
    hooks = [{"id": hook["id"], "language": "system"} for hook in HOOKS]
    config = {"repos": [{"repo": os.fspath(source.folder), "rev": source.head, "hooks": hooks}]}
    repo.on_main({".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.git("clone", "--bare", ".", tmp_path / "origin")
    repo.git("remote", "add", "--fetch", "origin", tmp_path / "origin")
    (repo.folder / ".git/hooks").mkdir(exist_ok=True)
    assert attempt(repo, "pre-commit", "install", "-t", "pre-commit", "-t", "pre-push")[0] == 0
    return repo


def test_pre_commit_stops_a_secret_and_lets_other_work_through(hooked):
    stage(hooked, {KEYS: LEAK})
    status, said = commit(hooked)
    assert (status, f"{KEYS}:1" in said, LEAK.split('"')[1] in said) == (1, True, False)

    stage(hooked, {KEYS: HARMLESS})
    assert commit(hooked)[0] == 0


def test_with_nothing_staged_all_files_are_read_but_never_by_the_model(hooked, model):
    hooked.commit({KEYS: LEAK}, "--no-verify")
    status, said = attempt(hooked, "pre-commit", "run", "--all-files", "--hook-stage", "manual")
    assert (status, f"{KEYS}:1" in said, "SKIP=autoresearch-model" in said) == (1, True, True)
    assert model.requests == []


def test_all_files_are_read_also_with_something_staged(hooked):
    hooked.commit({KEYS: LEAK}, "--no-verify")
    stage(hooked, {"shop/more.py": HARMLESS})
    status, said = attempt(hooked, "pre-commit", "run", "-a")
    assert (status, f"{KEYS}:1" in said) == (1, True)
    assert attempt(hooked, "pre-commit", "run")[0] == 0
    assert commit(hooked, "-a")[0] == 0


def test_a_push_is_reviewed_by_the_model(hooked, model, panel):
    hooked.commit(AFTER, "--no-verify")
    panel.claims = [DIVISION]
    status, said = attempt(hooked, "git", "push", "origin", "feature")
    assert (status, DIVISION["title"] in said) == (1, True)
