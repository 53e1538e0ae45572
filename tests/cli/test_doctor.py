import json
import re
import shutil

import pytest

from autoresearch.cli import doctor
from autoresearch.cli.main import app
from autoresearch.cli.workflow_file import WORKFLOW_PATH, faults, render_workflow, template
from tests.fakes.model import HttpError, Stop, ToolCall
from tests.support.organisation import SHARED

WORKFLOW = render_workflow("octo/gate", "v1")
SETTINGS, OWNERS = ".github/autoresearch.yml", ".github/CODEOWNERS"
NOTHING = {"findings": [], "ballots": [], "outside_cause": "", "ruling": None}


@pytest.fixture
def run(repo, hub, model, monkeypatch, capsys):
    """A healthy repository. Returns the exit status, and each check's line by its name."""
    repo.write({WORKFLOW_PATH: WORKFLOW, SETTINGS: "depth: deep\n", OWNERS: "/.github/ @octo/leads\n"})
    repo.git("remote", "add", "origin", hub.clone_url.replace("//", "//me:hunter2@"))
    repo.git("push", hub.git_dir, "main")
    model.script = lambda request: NOTHING if request.tool_results else ToolCall("search", {"text": "test"})
    monkeypatch.chdir(repo.folder)

    def run():
        status = doctor.run_doctor()
        out = capsys.readouterr().out
        assert not any(secret in out for secret in (hub.token, model.key, "hunter2"))
        assert hub.writes == []
        return status, {line.split()[1]: line for line in out.splitlines()}

    return run


def unwell(lines):
    """Whether the sandbox works depends on the machine."""
    return {
        name: line[:4]
        for name, line in lines.items()
        if line[:2] != "ok" and name not in ("sandbox", "proofs")
    }


def test_a_healthy_repository(run, model):
    status, lines = run()
    assert (status, unwell(lines), len(lines)) == (0, {}, 12)
    assert (
        "answered, for $0.0" in lines["model"] and "claude-sonnet-5 answered, for $0.0" in lines["fallback"]
    )
    assert [request.turns for request in model.requests] == [1, 3, 1, 3]
    assert "octo/shop" in lines["token"]


def test_the_trial_sends_the_schema_and_tools_of_a_review(run, repo, model, panel):
    run()
    trial, model.script = model.requests[0].body, panel
    repo.write({"shop/new.py": "x = 1\n"})
    with pytest.raises(SystemExit):
        app(["review", "--gates", "predict"])
    review = model.requests[-1].body
    assert (trial["output_config"], trial["tools"]) == (review["output_config"], review["tools"])
    assert trial["max_tokens"] < review["max_tokens"] / 10


def test_with_proofs_on_their_schemas_are_tried_too(run, repo, model):
    repo.write({SETTINGS: "prove: true\nmodel: {fallback: off}\n"})
    rejected = HttpError(400, message="The schema is too complex.")
    model.script = lambda request: rejected if "experiment" in str(request.body["output_config"]) else NOTHING
    assert "the schema and tools of a proof." in run()[1]["model"]


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (HttpError(400, message="output_config.format: Extra inputs are not permitted"), "Extra inputs"),
        ("I am ready.", "could not be used"),
        (Stop("refusal", category="reasoning_extraction"), "reasoning_extraction"),
    ],
)
def test_a_mismatch_is_named(run, model, reply, named):
    model.script = lambda _: reply
    status, lines = run()
    assert (status, unwell(lines)) == (3, {"model": "FAIL"})
    assert "schema and tools of a review" in lines["model"] and named in lines["model"]


def test_a_gateway_that_drops_the_tools_is_not_called_healthy(run, model):
    model.script = lambda _: NOTHING
    _, lines = run()
    assert unwell(lines)["model"] == "warn" and "did not call the tool" in lines["model"]


@pytest.mark.parametrize(("fallback", "health"), [("auto", "warn"), ("claude-sonnet-5", "FAIL")])
def test_a_fallback_that_does_not_work(run, repo, model, fallback, health):
    repo.write({SETTINGS: f"model: {{fallback: {fallback}}}\n"})
    works = model.script
    model.script = lambda r: HttpError(404) if r.body["model"] == "claude-sonnet-5" else works(r)
    _, lines = run()
    assert unwell(lines) == {"fallback": health} and "`model.fallback`" in lines["fallback"]


def test_what_is_optional_and_absent_is_a_warning(run, repo, hub, model, monkeypatch, tmp_path):
    shutil.rmtree(repo.folder / ".github")
    (tmp_path / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("GITHUB_TOKEN")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    status, lines = run()
    assert unwell(lines) == dict.fromkeys(("settings", "workflow", "trust", "token", "key", "model"), "warn")
    assert lines["sandbox"].startswith("warn") and "Install bubblewrap" in lines["sandbox"]
    assert (status, hub.requests, model.requests) == (0, [], [])


def test_bad_settings_outrank_other_failures(run, repo, model):
    repo.write({SETTINGS: '"dept\\n::error::x ##[error]": deep\n', WORKFLOW_PATH: template()})
    status, lines = run()
    assert (status, unwell(lines)) == (2, {"settings": "FAIL", "workflow": "FAIL", "model": "warn"})
    assert "line 1" in lines["settings"] and "##[" not in lines["settings"]
    assert "Correct the file. For help" in lines["settings"] and "doctor" not in lines["settings"]
    assert "placeholders" in lines["workflow"] and model.requests == []


def test_refused_credentials(run, hub, model, monkeypatch):
    model.script = lambda _: HttpError(401, "authentication_error", f"Neither {model.key} nor expired-token")
    monkeypatch.setenv("GITHUB_TOKEN", "expired-token")
    status, lines = run()
    assert (status, unwell(lines)) == (3, {"token": "FAIL", "model": "FAIL"})
    assert "Check GITHUB_TOKEN" in lines["token"] and "Check ANTHROPIC_API_KEY" in lines["model"]
    assert "expired-token" not in lines["model"]


@pytest.mark.parametrize(
    ("path", "answer", "health"),
    [("/pulls", 403, "FAIL"), ("/check-runs", 403, "warn"), ("/shop$", 404, "FAIL"), ("/pulls", 502, "FAIL")],
)
def test_what_the_token_may_not_do(run, hub, path, answer, health):
    hub.fail("GET", path, answer, times=9)
    assert unwell(run()[1]) == {"token": health}


def test_origin(run, repo):
    repo.git("remote", "set-url", "origin", "git@127.0.0.1:octo/shop.git")
    assert unwell(run()[1]) == {}
    repo.git("remote", "remove", "origin")
    assert unwell(run()[1]) == {"token": "warn"}


def test_outside_a_repository(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    status, lines = run()
    assert (status, unwell(lines)) == (3, {"git": "FAIL", "model": "warn"})


def test_a_missing_scanner(run, monkeypatch):
    monkeypatch.setattr(doctor, "_SCANNER_PROGRAMS", ("absent-scanner",))
    status, lines = run()
    assert status == 3 and "Not installed: absent-scanner" in lines["scanners"]


@pytest.mark.parametrize(
    ("rules", "covered"),
    [
        ("# all\n\n* @octo\n\\\n", True),
        ("* @octo\n/.github/workflows/ # nobody\n", False),
        ("/.github/* @octo\n", False),
        ("/.github/workflows/autoresearch.yml @octo\n", False),
    ],
)
def test_code_owners(run, repo, rules, covered):
    repo.write({OWNERS: rules})
    assert unwell(run()[1]) == ({} if covered else {"trust": "warn"})


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("merge_group:", "push:", "does not run on `merge_group`"),
        (" ready_for_review,", "", "lacks the types ready_for_review"),
        ("  pull_request:\n", "  pull_request:\n    paths: [src]\n", "path filter"),
        ("pull-requests: write", "pull-requests: read", "`review` lacks `pull-requests: write`"),
        ("\n  ship:", "\n  other:", "no job `ship`"),
        ("name: autoresearch / ship", "name: ship", "not named"),
        ("jobs:", "jobs: [", "not a valid workflow"),
    ],
)
def test_faults_of_a_workflow(old, new, fault):
    assert fault in " ".join(faults(WORKFLOW.replace(old, new)))


TEST = "def test_a():\n    pass\n"
PROJECTS = {
    "api/pyproject.toml": '[project]\nname = "api"\n',
    "api/tests/unit/test_a.py": TEST,
    "api/tests/slow/test_b.py": TEST,
    "web/package.json": '{"scripts": {"test": "jest"}}',
    "web/a.test.js": "test('a', () => {})",
    "Makefile": "all-tests:\n\tcd api && pytest\n\tcd web && npm test\nsome-tests:\n\tpytest api\n",
}


@pytest.mark.parametrize(
    ("regression", "named"),
    [
        ({}, []),
        ({"suites": [{"folder": "api", "test": "pytest"}, {"folder": "web", "test": "npm test"}]}, []),
        ({"test": "make all-tests"}, []),
        ({"test": "./something-else"}, []),
        ({"test": "cd api && pytest", "e2e": "cd web && yarn test"}, []),
        ({"test": "cd api && pytest", "allow_not_run": "web/"}, []),
        ({"test": "cd api && uv run pytest"}, ["a.test.js"]),
        ({"test": "make some-tests"}, ["a.test.js"]),
        ({"suites": [{"folder": "web", "test": "npm test"}]}, ["test_b.py and 1 more file"]),
        ({"test": "pytest api/tests/unit"}, ["test_b.py", "a.test.js"]),
        ({"test": "pytest api --ignore=api/tests/unit"}, ["test_a.py", "a.test.js"]),
    ],
)
def test_tests_that_the_settings_do_not_run_are_named(run, repo, regression, named):
    repo.write(PROJECTS | {SETTINGS: json.dumps({"regression": regression})})
    line = run()[1]["tests"]
    assert re.findall(r"[\w.]+\.(?:py|js)(?: and \d more file)?", line) == named
    assert line.startswith("warn" if named else "ok")


def test_a_workflow_without_the_memorys_permission_is_sound(run, repo):
    older = re.sub(r" +issues: read.*\n", "", WORKFLOW)
    repo.write({WORKFLOW_PATH: older})
    assert (older != WORKFLOW, unwell(run()[1])) == (True, {})


def test_services_that_the_regression_job_lacks_are_named(run, repo):
    job = {"services": {"db": {"image": "postgres:17"}}, "steps": [{"run": "cd api && pytest"}]}
    repo.write(PROJECTS | {".github/workflows/ci.yml": json.dumps({"on": "push", "jobs": {"test": job}})})
    assert "lacks the services of your own workflow: postgres:17" in run()[1]["tests"]
    name = "    name: autoresearch / regression\n"
    repo.write({WORKFLOW_PATH: WORKFLOW.replace(name, name + "    services: {pg: {image: 'postgres:16'}}\n")})
    assert run()[1]["tests"].startswith("ok")


@pytest.mark.parametrize(("private", "health"), [(False, "ok  "), (True, "FAIL")])
def test_the_action_needs_shared_settings_to_be_public(run, repo, hub, private, health):
    policy = hub.add_repository("octo/policy")
    policy.private = private
    repo.git("remote", "set-url", "origin", hub.clone_url.replace("//", f"//x-access-token:{hub.token}@"))
    repo.commit({SHARED: "mode: shadow\nlocked: mode\nmay_dismiss: octo/leads"})
    repo.git("push", policy.git_dir, "HEAD:refs/heads/main")
    repo.write({SETTINGS: "extends: octo/policy"})
    _, lines = run()
    assert (lines["shared"][:4], "commit a copy" in lines["shared"]) == (health, private)
    assert "`mode` is `shadow`" in lines["settings"] and "Members: read" in lines["teams"]
