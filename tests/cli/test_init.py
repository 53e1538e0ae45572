import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
import yaml

from autoresearch.cli import init
from autoresearch.cli.workflow_file import BASELINE_PATH, WORKFLOW_PATH, faults, template
from autoresearch.errors import UsageError
from autoresearch.settings.file import parse_settings
from autoresearch.settings.schema import Settings
from tests.support.runners import needs

SETTINGS = ".github/autoresearch.yml"
SHA = "c0ffee" * 6 + "abcd"
PYTHON = {"pyproject.toml": '[project]\nname = "shop"\n', "tests/test_a.py": "def test(): pass\n"}


@pytest.fixture
def run(repo, monkeypatch, capsys):
    def run(force=False, action=None, installed_from=None, tried=False):
        package = SimpleNamespace(read_text=lambda _: installed_from and json.dumps(installed_from))
        monkeypatch.setattr(init, "distribution", lambda _: package)
        monkeypatch.chdir(repo.folder / "shop")
        assert init.run_init(force=force, action=action, run=tried) == 0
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
    [regression] = parse_settings(repo.read(SETTINGS), SETTINGS).regression.suites
    assert regression.setup.endswith("python -m pip install -q pytest")
    assert "--junitxml={report}" in regression.test
    steps = ("1. Add the repository secret", "mode: shadow", "merge the files", "autoresearch / ship")
    places = [said.index(step) for step in (*steps, "CODEOWNERS", "Optional:", "queue: max")]
    assert places == sorted(places)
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
    assert "`v1` is a tag or branch, which can be moved" in run(action="octo/gate@v1")


@pytest.mark.parametrize("action", ["", "octo/gate", "gate@v1", "octo/gate@v1\nrun: x"])
def test_a_malformed_action_writes_nothing(repo, run, action):
    with pytest.raises(UsageError):
        run(action=action)
    assert not (repo.folder / ".github").exists()


def test_without_tests_the_settings_are_the_defaults(repo, run):
    assert "No tests were detected" in run()
    assert parse_settings(repo.read(SETTINGS), SETTINGS) == Settings()


@pytest.mark.parametrize("name", [WORKFLOW_PATH, SETTINGS, ".github/autoresearch.yaml"])
def test_only_force_replaces_a_file(repo, run, name):
    repo.write({name: "# mine\n"})
    assert f"Kept {name}" in run()
    assert repo.read(name) == "# mine\n"
    run(force=True)
    assert repo.read(name) != "# mine\n"
    assert len(list((repo.folder / ".github").rglob("*.y*ml"))) == 5


def test_it_writes_through_no_link(repo, run, tmp_path):
    (repo.folder / ".github").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UsageError, match="symbolic link"):
        run(force=True)


def test_the_placeholder_is_refused(cli, repo):
    run = cli("init", "--action", "OWNER/REPO@COMMIT")
    assert (run.status, "placeholder" in run.err, (repo.folder / ".github").exists()) == (2, True, False)


WEB = {
    "web/package.json": '{"scripts": {"test": "node --test"}}',
    "web/.nvmrc": "22\n",
    "web/test/a.test.js": "require('node:test')('is one', () => {});",
}
API = {"api/pytest.ini": "[pytest]\n", "api/tests/test_a.py": "def test(): pass\n"}


def regression_job(repo):
    return yaml.safe_load(repo.read(WORKFLOW_PATH))["jobs"]["regression"]


@needs("node")
def test_every_suite_that_works_is_written_with_its_toolchain(repo, run):
    repo.write(API | WEB)
    repo.git("add", "web/.nvmrc")
    said = run(tried=True)
    assert "pytest in api. 1 test passed." in said and "node in web. 1 test passed." in said
    suites = parse_settings(repo.read(SETTINGS), SETTINGS).regression.suites
    assert [(suite.folder, suite.test.split()[0]) for suite in suites] == [("api", "python"), ("web", "node")]
    steps = {step["uses"].partition("@")[0]: step.get("with") for step in regression_job(repo)["steps"]}
    assert steps["actions/setup-node"] == {"node-version-file": "web/.nvmrc"}
    assert steps["actions/setup-python"] == {"python-version": "{}.{}".format(*sys.version_info)}
    assert next(iter(steps)) == "actions/checkout"


@needs("node")
def test_a_suite_that_fails_is_only_a_comment_and_its_cause_is_told(repo, run):
    repo.write(API | WEB | {"api/tests/test_a.py": "import absent\ndef test(): pass\n"})
    said = run(tried=True)
    assert "No module named 'absent'" in said and "The commands for pytest in api failed here" in said
    assert [suite.folder for suite in parse_settings(repo.read(SETTINGS), SETTINGS).regression.suites] == [
        "web"
    ]
    assert "# - folder: api" in repo.read(SETTINGS)


@needs("node")
@pytest.mark.parametrize(("answer", "on"), [(None, False), ("", False), ("y", True)])
def test_prove_is_offered_where_the_tests_ran(repo, run, monkeypatch, answer, on):
    repo.write(WEB)
    monkeypatch.setattr(init, "at_a_terminal", lambda: answer is not None)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{answer}\n"))
    assert ("uncomment `prove: true`" in run(tried=True)) is (answer is None)
    assert parse_settings(repo.read(SETTINGS), SETTINGS).prove is on
    assert parse_settings(repo.read(SETTINGS).replace("# prove:", "prove:"), SETTINGS).prove


@pytest.mark.parametrize("folder", ["", "api/"])
def test_if_nothing_works_detection_goes_on(repo, run, folder):
    repo.write({f"{folder}pytest.ini": "[pytest]\n", f"{folder}tests/test_a.py": "def test(): assert 0\n"})
    assert "No test passed" in run(tried=True)
    assert "prove" not in repo.read(SETTINGS)
    assert parse_settings(repo.read(SETTINGS), SETTINGS) == Settings()


THEIR_WORKFLOW = """
on: [push]
env:
  DATABASE_URL: postgresql://localhost/shop
jobs:
  lint:
    steps: [{uses: actions/setup-go@v6}, {run: ruff check}]
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix: {os: [windows-latest, ubuntu-latest], python: ["3.9", "3.10", "pypy3.10"]}
    defaults: {run: {working-directory: api}}
    env: {STRIPE_KEY: "${{ secrets.STRIPE_KEY }}"}
    services:
      db: {image: "postgres:17", ports: ["5432:5432"], env: {POSTGRES_HOST_AUTH_METHOD: trust}}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with: {python-version: "${{ matrix.python }}", cache: pip}
      - run: |
          sudo apt-get update
          sudo apt-get install -y libpq-dev
      - {run: choco install make, if: "runner.os == 'Windows'"}
      - run: docker compose up -d mail
      - run: uv run bash scripts/prepare.sh
      - run: pytest
      - uses: octo/setup-deploy@v1
"""


@needs("actionlint")
def test_the_job_gets_what_the_projects_own_workflow_gives_its_tests(repo, run, tmp_path):
    files = {".github/workflows/ci.yml": THEIR_WORKFLOW, "api/scripts/prepare.sh": "alembic upgrade head\n"}
    repo.write(API | files | {"api/tests/test_a.py": f"def test(): open({str(tmp_path / 'ran')!r}, 'w')\n"})
    said = run(action=f"octo/gate@{SHA}", tried=True)
    assert "need postgres:17, mail, and were not run here" in said and not (tmp_path / "ran").exists()
    assert "the variable `STRIPE_KEY`, which could not be copied" in said
    job = regression_job(repo)
    assert (job["env"], job["services"]["db"]["ports"]) == (
        {"DATABASE_URL": "postgresql://localhost/shop"},
        ["5432:5432"],
    )
    assert job["steps"][1:4] == [
        {"uses": "actions/setup-python@v7", "with": {"python-version": "3.10"}},
        {"run": "sudo apt-get update\nsudo apt-get install -y libpq-dev\n", "working-directory": "api"},
        {"run": "docker compose up -d mail", "working-directory": "api"},
    ]
    assert job["steps"][4]["id"] == "regression" and faults(repo.read(WORKFLOW_PATH)) == []
    [suite] = parse_settings(repo.read(SETTINGS), SETTINGS).regression.suites
    assert suite.setup.endswith('\nif [ -n "${CI:-}" ]; then\n  bash scripts/prepare.sh\nfi')
    lint = subprocess.run(
        ["actionlint", "-ignore", '"queue"', WORKFLOW_PATH], cwd=repo.folder, capture_output=True
    )
    assert lint.returncode == 0, lint.stdout


@pytest.mark.parametrize(
    "text",
    [
        "on: [push\n",
        "- a list",
        "on: push\njobs: {a: 1, b: {steps: 2}, c: {strategy: {matrix: {include: [], os: []}}, steps: [3, {run: []}]}}",
        "on: push\njobs: &a {a: *a}",
        "on: push\na0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
    ],
    ids=["broken", "a list", "wrong types", "a loop", "a bomb"],
)
def test_a_workflow_that_cannot_be_read_teaches_nothing(repo, run, text):
    repo.write(API | {".github/workflows/ci.yml": text})
    assert "Detected pytest in api" in run()


def written_suites(repo):
    return parse_settings(repo.read(SETTINGS), SETTINGS).regression.suites


def with_steps(*steps, **job):
    workflow = {"on": "push", "jobs": {"test": {**job, "steps": [*steps, {"run": "pytest"}]}}}
    return PYTHON | {".github/workflows/ci.yml": json.dumps(workflow)}


@pytest.mark.parametrize(
    ("condition", "is_copied"),
    [
        ("matrix.db == 'mysql'", False),
        ("${{ matrix.db != 'sqlite' && github.ref }}", False),
        ("matrix.debug || endsWith(matrix.db, 'sql')", False),
        ("matrix.db == 'mysql' || github.ref", True),
        ("!(github.ref && matrix.db == 'mysql' && github.sha)", True),
        ("!matrix.debug && matrix.db == 'SQLite'", True),
    ],
)
def test_a_step_for_another_leg_of_the_matrix_is_not_copied(repo, run, condition, is_copied):
    step = {"if": condition, "run": "sudo systemctl start mysql"}
    repo.write(with_steps(step, strategy={"matrix": {"db": ["sqlite", "mysql"]}}))
    run()
    assert ("start mysql" in repo.read(WORKFLOW_PATH)) == is_copied


def test_the_job_for_sqlite_is_preferred(repo, run):
    plain = {"steps": [{"run": "pytest"}]}
    jobs = {"mysql": plain | {"services": {"db": {"image": "mysql"}}}, "sqlite": plain}
    repo.write(PYTHON | {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": jobs})})
    run()
    assert "services" not in regression_job(repo)


def test_a_toolchain_keeps_the_version_that_another_action_was_given(repo, run):
    repo.write(with_steps({"uses": "pdm-project/setup-pdm@v4", "with": {"python-version": "3.99"}}))
    run()
    assert [step["with"] for step in regression_job(repo)["steps"][1:3]] == [{"python-version": "3.99"}] * 2


def test_a_retired_action_is_replaced_and_a_commit_keeps_its_comment(repo, run):
    steps = f"- uses: actions/setup-python@v2\n    - uses: a/setup-b@{SHA} # v1.2\n    - run: pytest\n"
    repo.write(PYTHON | {".github/workflows/ci.yml": f"on: push\njobs:\n  test:\n    steps:\n    {steps}"})
    run()
    assert "setup-python@v2" not in (text := repo.read(WORKFLOW_PATH)) and f"{SHA} # v1.2\n" in text


def test_the_repositorys_text_stays_text(repo, run):
    folder = "${{ github.token }}"
    repo.write(with_steps({"uses": "a/setup-b@v1 # c\n- run: added"}))
    repo.write({path.replace("web", folder): text for path, text in WEB.items()})
    repo.commit()
    run()
    assert folder not in repo.read(WORKFLOW_PATH) and written_suites(repo)[1].folder == folder
    assert not any("run" in step for step in regression_job(repo)["steps"])


@pytest.mark.parametrize("ci", ["", "true"])
def test_a_database_is_migrated_only_in_ci(repo, run, tmp_path, ci):
    step = {"run": "touch $RAILS_ENV db:schema:load", "env": {"RAILS_ENV": "test"}}
    repo.write(with_steps(step, services={"db": {"image": "postgres"}}))
    run()
    setup = written_suites(repo)[0].setup
    script = f"CI={ci}\n{setup[setup.index('if [') :]}"
    subprocess.run(["sh", "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "test").exists() == bool(ci)


def test_versions_that_a_manifest_pins_are_not_frozen_in_the_settings(repo, run):
    repo.write(PYTHON | {"pyproject.toml": '[dependency-groups]\ntest = ["pytest==8.0"]\n'})
    run()
    assert not written_suites(repo) and "pytest==8.0" in repo.read(SETTINGS)


@needs("node")
def test_a_failed_suite_is_not_hidden_behind_a_working_one_beside_it(repo, run):
    scripts = {"test": "node --test test/a.test.js && node --test test/b.test.js"}
    more = {"web/package.json": json.dumps({"scripts": scripts}), "web/test/b.test.js": "require('absent')"}
    repo.write(WEB | more)
    assert "failed here. Fix them in" in run(tried=True) and len(written_suites(repo)) == 2


def test_browser_tests_are_proposed_with_their_package_manager(repo, run):
    manifest = {"scripts": {"test": "playwright test"}, "devDependencies": {"@playwright/test": "1"}}
    bun = {"uses": "oven-sh/setup-bun@v2", "with": {"bun-version": "1.3"}}
    job = {"steps": [bun, {"run": "bun ci", "working-directory": "web"}]}
    repo.write(
        API | {"web/package.json": json.dumps(manifest), "web/playwright.config.ts": "", "web/bun.lock": ""}
    )
    repo.write({".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": {"test": job}})})
    assert "The Playwright tests in `web` need" in run() and bun in regression_job(repo)["steps"]
    assert (
        "#   setup: bun install --frozen-lockfile" in repo.read(SETTINGS) and len(written_suites(repo)) == 1
    )


def test_a_makefile_that_calls_itself_is_read_to_an_end(repo, run):
    repo.write(PYTHON | {"Makefile": "test:\n" + "\tmake test\n" * 200})
    assert "Detected pytest" in run()


def test_the_baseline_is_stored_for_the_default_branch(repo, run):
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    run()
    assert yaml.safe_load(repo.read(BASELINE_PATH))[True] == {"push": {"branches": ["develop"]}}
