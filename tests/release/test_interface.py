"""Everything that the release offered is still there. Additions pass."""

import json
import re
from pathlib import Path

import pytest
import yaml

from tests.release import promises, runs, samples
from tests.release.project import ROUNDING, SETTINGS_FILE, switch
from tests.support.server import Server

EVERY_SETTING = Path(__file__).with_name("every-setting.yml").read_text(encoding="utf-8")
OPERATORS_NUMBERS = """DAILY_CAP DAILY_FORK_CAP SLOTS JOB_MINUTES PATIENCE_MINUTES RETRY_SECONDS DRAIN_SECONDS
    LEASE_SECONDS KEEP_DAYS"""


def test_commands_and_flags(cli):
    assert promises.broken("commands", promises.commands(cli)) == []


def test_settings_keep_their_types_defaults_and_values():
    schema = promises.Schema()
    assert [line for line in promises.broken("settings", schema.lines) if not schema.accepts(line)] == []
    assert promises.demands("settings", schema.lines) == []


def test_a_file_with_every_setting_loads(cli, repo):
    keys = {
        line.split()[0] for line in promises.promised("settings") if line.endswith(("optional", "required"))
    }
    assert {f".{key}" for key in keys} - set(promises.shape(yaml.safe_load(EVERY_SETTING))) == set()
    switch(repo, "clean")
    repo.configure(EVERY_SETTING)
    run = cli("security", "--no-model")
    assert (run.status, run.json["verdict"]) == (0, "PASS")


def test_the_actions_inputs_and_outputs():
    assert promises.broken("actions", promises.actions()) == []
    assert promises.demands("actions", promises.actions()) == []


def test_the_jobs_set_their_outputs(workflow, repo):
    switch(repo, "clean")
    assert promises.broken("outputs", promises.outputs(workflow.run_all())) == []


def test_slash_commands(workflow, hub):
    reply = workflow.say("/autoresearch help", on=hub.open_issue()).reply
    assert promises.broken("slash-commands", promises.slash_commands(reply)) == []


@pytest.mark.parametrize("words", ["review --full", "predict", "security", "regression", "ship"])
def test_a_gates_slash_command_asks_for_the_record_stage(workflow, words):
    assert workflow.say(f"/autoresearch {words}", AUTORESEARCH_STAGE="answer").outputs["record"] == "true"


@pytest.mark.parametrize("name", runs.RUNS)
def test_a_run_keeps_its_files_and_its_json_keys(name, cli, repo, model, panel):
    run = runs.run(name, cli, repo, model, panel)
    assert promises.broken(f"files/{name}", runs.file_names(run.folder)) == []
    folder, today = samples.SAMPLES / "runs" / name, runs.documents(run)
    released = {
        file.relative_to(folder).as_posix(): json.loads(file.read_bytes()) for file in folder.rglob("*.json")
    }
    released.setdefault("stdout.json", released.get("review.json"))
    lost = {file: promises.lost_keys(old, json.loads(today[file])) for file, old in released.items()}
    assert lost == {file: [] for file in released}
    assert json.loads(run.out)["verdict"] == released["stdout.json"]["verdict"]


@pytest.mark.parametrize(
    ("branch", "settings", "key", "status"),
    [
        ("clean", "", True, 0),
        ("rounding", "", True, 1),
        ("clean", "no_such_key: 1", True, 2),
        ("clean", "", False, 3),
        ("clean", "on_incomplete: pass", False, 0),
    ],
)
def test_exit_statuses(cli, repo, model, panel, monkeypatch, branch, settings, key, status):
    switch(repo, branch)
    repo.on_main({SETTINGS_FILE: settings})
    panel.claims = [ROUNDING] * (branch == "rounding")
    if not key:
        monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert cli("review").status == status


def test_an_unknown_flag_is_bad_usage(cli):
    assert cli("review", "--no-such-flag").status == 2


def test_a_token_may_stand_in_for_the_models_key(cli, repo, model, monkeypatch):
    switch(repo, "clean")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", model.key)
    assert (cli("review").status, bool(model.requests)) == (0, True)


def test_graphql_may_have_an_address_of_its_own(workflow, hub):
    workflow.say("/autoresearch help", on=hub.open_issue(), GITHUB_GRAPHQL_URL=f"{hub.url}/graphql?own=yes")
    assert {request.query.get("own") for request in hub.requests if request.is_graphql} == {"yes"}


@pytest.mark.parametrize("name", [*OPERATORS_NUMBERS.split(), "APP_ID", "PRIVATE_KEY"])
def test_the_server_reads_each_variable(cli, monkeypatch, tmp_path, name):
    """The key is never valid, so no server starts."""
    usual = {"DATA_DIR": str(tmp_path), "APP_ID": "1", "PRIVATE_KEY": "none", "WEBHOOK_SECRET": "none"}
    for key, value in (usual | {name: "nonsense"}).items():
        monkeypatch.setenv(f"AUTORESEARCH_{key}", value)
    run = cli("serve", "--host", "127.0.0.1", "--port", "0")
    assert (run.status, re.search(r"AUTORESEARCH_\w+", run.err)[0]) == (2, f"AUTORESEARCH_{name}")


def test_the_server_reads_a_key_file_and_then_the_databases_address(hub, model, tmp_path):
    key = tmp_path / "key"
    server = Server(hub.create_app(), model, tmp_path / "app", private_key_file=key, database_url="nonsense")
    key.write_text(server.environment.pop("AUTORESEARCH_PRIVATE_KEY"))
    server.launch()
    try:
        assert (server.process.wait(60), "AUTORESEARCH_DATABASE_URL" in server.output) == (2, True)
    finally:
        server.process.kill()


def test_the_compose_files_variables():
    assert promises.broken("compose", promises.compose_variables()) == []
