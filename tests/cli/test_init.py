import json
from types import SimpleNamespace

import pytest

from autoresearch.cli import init
from autoresearch.cli.workflow_file import WORKFLOW_PATH, faults, template
from autoresearch.errors import UsageError
from autoresearch.settings.file import parse_settings
from autoresearch.settings.schema import Settings

SETTINGS = ".github/autoresearch.yml"
SHA = "c0ffee" * 6 + "abcd"
PYTHON = {"pyproject.toml": '[project]\nname = "shop"\n', "tests/test_a.py": "def test(): pass\n"}


@pytest.fixture
def run(repo, monkeypatch, capsys):
    def run(force=False, action=None, installed_from=None):
        package = SimpleNamespace(read_text=lambda _: installed_from and json.dumps(installed_from))
        monkeypatch.setattr(init, "distribution", lambda _: package)
        monkeypatch.chdir(repo.folder / "shop")
        assert init.run_init(force=force, action=action) == 0
        return capsys.readouterr().out

    return run


def test_it_writes_a_workflow_and_the_detected_commands(repo, run):
    repo.write(PYTHON)
    said = run(action=f"octo/gate@{SHA}")
    workflow = repo.read(WORKFLOW_PATH)
    assert faults(workflow) == []
    assert all(
        f"uses: octo/gate{part}@{SHA}" in workflow for part in ("", "/actions/regression", "/actions/ship")
    )
    regression = parse_settings(repo.read(SETTINGS), SETTINGS).regression
    assert regression.setup == "python -m pip install -q -e . pytest"
    assert "--junitxml={report}" in regression.test
    assert all(step in said for step in ("ANTHROPIC_API_KEY", "autoresearch / ship", "CODEOWNERS"))
    assert "cannot run yet" not in said and "can be moved" not in said


@pytest.mark.parametrize(
    "url", ["https://me:word@github.com/octo/gate.git", "ssh://git@github.com/octo/gate"]
)
def test_the_action_is_the_commit_that_was_installed(repo, run, url):
    run(installed_from={"url": url, "vcs_info": {"vcs": "git", "commit_id": SHA}})
    assert f"uses: octo/gate@{SHA}" in repo.read(WORKFLOW_PATH)


@pytest.mark.parametrize(
    "origin",
    [None, {"url": "file:///src"}, {"url": "https://example.com/a/b", "vcs_info": {"commit_id": SHA}}],
)
def test_placeholders_that_are_left_are_pointed_out(repo, run, origin):
    assert "cannot run yet" in run(installed_from=origin)
    assert repo.read(WORKFLOW_PATH) == template()


def test_a_tag_is_taken_with_a_warning(run):
    assert "`v1` can be moved" in run(action="octo/gate@v1")


@pytest.mark.parametrize("action", ["", "octo/gate", "gate@v1", "octo/gate@v1\nrun: x"])
def test_a_malformed_action_writes_nothing(repo, run, action):
    with pytest.raises(UsageError):
        run(action=action)
    assert not (repo.folder / ".github").exists()


def test_without_tests_the_settings_are_the_defaults(repo, run):
    assert "No tests were detected" in run()
    assert parse_settings(repo.read(SETTINGS), SETTINGS) == Settings()


def test_several_runners_are_left_to_detection(repo, run):
    repo.write(PYTHON | {"go.mod": "module shop\n", "a_test.go": "package shop\n"})
    assert "Check the commands for pytest and go" in run()
    assert parse_settings(repo.read(SETTINGS), SETTINGS) == Settings()
    assert "#   test: go test" in repo.read(SETTINGS)


@pytest.mark.parametrize("name", [WORKFLOW_PATH, SETTINGS, ".github/autoresearch.yaml"])
def test_only_force_replaces_a_file(repo, run, name):
    repo.write({name: "# mine\n"})
    assert f"Kept {name}" in run()
    assert repo.read(name) == "# mine\n"
    run(force=True)
    assert repo.read(name) != "# mine\n"
    assert len(list((repo.folder / ".github").rglob("*.y*ml"))) == 3


def test_it_writes_through_no_link(repo, run, tmp_path):
    (repo.folder / ".github").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="symbolic link"):
        run(force=True)


def test_the_placeholder_is_refused(cli, repo):
    run = cli("init", "--action", "OWNER/REPO@COMMIT")
    assert (run.status, "placeholder" in run.err, (repo.folder / ".github").exists()) == (2, True, False)
