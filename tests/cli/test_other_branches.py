"""A commit that is not on the user's branch may be anyone's, so its code runs only in the sandbox."""

import shutil

import pytest

from tests.support.editors import needs_sandbox


@pytest.fixture
def trace(repo, monkeypatch, tmp_path):
    """A file to which the tests of the branch `theirs` write a variable of the user's, if they can."""
    repo.on_main({".github/autoresearch.yml": "regression:\n  test: sh check.sh\n", "check.sh": "true\n"})
    repo.git("checkout", "-b", "theirs")
    repo.commit({"check.sh": f'echo "$DEPLOY_KEY" > {tmp_path}/trace || true\n'})
    repo.git("checkout", "feature")
    monkeypatch.setenv("DEPLOY_KEY", "planted")
    return tmp_path / "trace"


@needs_sandbox
@pytest.mark.parametrize(
    "command",
    [
        ("review", "--no-model"),
        ("regression",),
        ("ship", "--no-model"),
        ("security", "--no-model", "--chain", "regression"),
    ],
)
def test_it_is_tested_in_the_sandbox(cli, trace, command):
    run = cli(*command, "--head", "theirs")
    assert (run.status, "STABLE: Only the exit status" in run.out, trace.exists()) == (0, True, False)


@needs_sandbox
def test_so_are_the_commands_in_its_own_settings(cli, repo, model, trace):
    repo.git("checkout", "theirs")
    repo.commit({".github/autoresearch.yml": "ship: {commands: [sh check.sh]}"})
    repo.git("checkout", "feature")
    run = cli(
        "security",
        "--no-model",
        "--scope",
        "shop/**",
        "--head",
        "theirs",
        "--chain",
        "ship",
        "--format",
        "json",
    )
    assert ("`sh check.sh`" in run.out, run.status, trace.exists()) == (True, 0, False)


@needs_sandbox
@pytest.mark.parametrize(("base", "confined"), [("theirs", True), ("main", False)])
def test_a_base_brings_new_commands_unconfined_only_if_it_is_the_main_branch(
    cli, repo, trace, base, confined
):
    repo.git("checkout", base)
    repo.commit({".github/autoresearch.yml": f"regression:\n  test: touch {trace} || true\n"})
    repo.git("checkout", "feature")
    repo.commit({"shop/new.py": "x = 1\n"})
    assert (cli("regression", "--base", base).status, trace.exists()) == (0, not confined)


def test_another_base_with_the_same_commands_needs_no_sandbox(cli, repo, trace):
    repo.commit({"check.sh": f"touch {trace}\n"})
    assert (cli("regression", "--base", "theirs").status, trace.exists()) == (0, True)


def test_without_a_sandbox_it_is_not_run(cli, trace, monkeypatch):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name, **how: None if name == "bwrap" else which(name, **how))
    run = cli("regression", "--head", "theirs")
    assert (run.status, trace.exists()) == (3, False)
    assert "not on your branch" in run.out and "`--no-sandbox`" in run.out


def test_the_user_can_choose_to_trust_it(cli, trace):
    assert cli("regression", "--head", "theirs", "--no-sandbox").status == 0
    assert trace.read_text() == "planted\n"


def test_an_earlier_commit_of_the_users_own_branch_needs_no_sandbox(cli, repo, trace):
    repo.git("merge", "theirs")
    repo.commit()
    assert cli("regression", "--head", "HEAD~1").status == 0
    assert trace.read_text() == "planted\n"
