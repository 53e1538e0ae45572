import json
import os
import pty
import signal
import subprocess
import sys
import threading

import pytest

from tests.fakes.model import Hang
from tests.support.harness import PROGRAM
from tests.support.panel import claim, task
from tests.support.repository import Repository
from tests.support.shop import AFTER, DIVISION, INJECTION


def test_text_shows_each_finding_with_its_code(cli, repo, panel, model):
    repo.write(AFTER)
    panel.claims = [DIVISION]
    run = cli("review")
    assert run.status == 1
    assert run.out.startswith(
        "HIGH, blocking  An empty cart divides by zero\n"
        f"  shop/cart.py:6  ID {run.json['findings'][0]['fingerprint'][:7]}, verified\n"
        "      6 |     average = amount / len(items)\n"
        "      + |     average = amount / len(items) if items else 0\n"
    )
    assert "Reading 2 files" in run.err


def test_json_has_the_public_fields(cli, repo, panel, model):
    repo.commit(AFTER | {"uv.lock": "x"})
    panel.claims = [INJECTION]
    result = json.loads(cli("review", "--base", "main", "--head", "feature", "--format", "JSON").out)
    assert (result["version"], result["verdict"]) == (1, "FAIL")
    assert result["gates"]["security"] == {
        "result": "FAIL",
        "reason": "1 blocking finding.",
        "advisory": False,
    }
    expected = {
        "gate": "security",
        "title": INJECTION["title"],
        "path": "shop/orders.py",
        "line": 2,
        "severity": "CRITICAL",
        "confidence": "HIGH",
        "consensus": "confirmed",
        "evidence_level": "verified",
        "priority_score": 2.2,
        "cwe": 89,
    }
    assert expected.items() <= result["findings"][0].items()
    assert result["files"][-1] == {"path": "uv.lock", "status": "skipped", "reason": "lock file"}
    billed = {name: sum(r.usage[name] for r in model.requests) for name in model.requests[0].usage}
    cents = (
        2 * billed["input_tokens"]
        + 2.5 * billed["cache_creation_input_tokens"]
        + 0.2 * billed["cache_read_input_tokens"]
    )
    assert result["usage"] == {
        "fallback_calls": 0,
        "calls": 2,
        "input_tokens": billed["input_tokens"],
        "cache_write_tokens": billed["cache_creation_input_tokens"],
        "cache_read_tokens": billed["cache_read_input_tokens"],
        "output_tokens": billed["output_tokens"],
        "cost_usd": pytest.approx((cents + 10 * billed["output_tokens"]) / 1e6, abs=1e-6),
    }


def test_markdown_and_sarif(cli, repo, panel, model, tmp_path):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    run = cli("review", "--format", "markdown", "--output-dir", tmp_path / "out")
    assert (run.out.split("\n")[0], run.folder.parent) == ("## Autoresearch: FAIL", tmp_path / "out")
    again = cli("review", "--format", "sarif", "--output-dir", tmp_path / "out")
    (result,) = json.loads(again.out)["runs"][0]["results"]
    assert (result["level"], result["locations"][0]["physicalLocation"]["region"]["startLine"]) == (
        "error",
        6,
    )
    assert again.folder != run.folder


def test_no_key_is_incomplete_unless_the_model_is_off_or_not_needed(cli, repo):
    assert cli("review").reason == "Nothing has changed."
    repo.commit({"uv.lock": "x"})
    assert cli("review").status == 0
    repo.commit(AFTER)
    run = cli("review")
    assert (run.status, run.files["shop/cart.py"], "ANTHROPIC_API_KEY" in run.out) == (3, "unreviewed", True)
    assert "status: incomplete" in (run.folder / "overview.md").read_text()
    assert (run.folder / "partial-findings.md").exists()
    off = cli("review", "--no-model")
    assert (off.status, off.json["gates"]["predict"]["result"]) == (0, "SKIPPED")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("review", "--base", "nope"), "no branch, tag or commit `nope`"),
        (("review", "--head=--all"), "no branch, tag or commit `--all`"),
        (("review", "--gates", "predict,luck"), "no gate `luck`"),
        (("review", "--post"), "--post needs a pull request"),
        (("review", "--pr", "12"), "not a pull request's URL"),
        (("review", "--pr", "http://127.0.0.1/a/b/pull/1", "--post"), "Set GITHUB_TOKEN"),
        (("review", "--depth", "huge"), "'shallow', 'standard' or 'deep'"),
        (("review", "--output-dir", "README.md/x"), "cannot be written"),
        (("predict", "--scope", "*.rs"), "No file matches *.rs"),
        (("predict",), "no change to analyse"),
    ],
)
def test_bad_usage_gets_a_sentence_and_a_remedy(cli, model, arguments, message):
    run = cli(*arguments)
    assert (run.status, message in run.err, model.requests) == (2, True, [])


def test_a_scope_that_the_shell_expanded_keeps_every_file(cli, repo, model):
    repo.commit(dict.fromkeys(("a.py", "b.py", "c.py", "d.py"), "x = 1\n"))
    run = cli("predict", "--scope", "a.py", "b.py", "c.py", "races", "--depth", "shallow")
    assert (set(run.files), run.folder.name[-6:]) == ({"a.py", "b.py", "c.py"}, "-races")


def test_outside_a_repository_and_before_the_first_commit(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "is not in a git repository" in cli("review").err
    monkeypatch.chdir(Repository(tmp_path / "new").folder)
    assert "no commits yet" in cli("review").err


def test_a_shallow_clone_is_deepened(cli, repo, model, tmp_path, monkeypatch):
    repo.commit(AFTER)
    repo.on_main({"other.py": "x = 1\n"}, then=None)
    repo.git("clone", "--depth=1", "--no-single-branch", f"file://{repo.folder}", tmp_path / "shallow")
    Repository(tmp_path / "shallow", create=False).commit({"local.py": "y = 2\n"})
    monkeypatch.chdir(tmp_path / "shallow/shop")
    assert set(cli("review", "--base", "origin/main").files) == {*AFTER, "local.py"}


def test_a_pull_request_is_posted_to_only_when_asked(cli, workflow, repo, panel, hub):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    url = workflow.push().html_url
    assert (cli("review", "--pr", f"{url}/files").status, hub.writes) == (1, [])
    cli.monkeypatch.setenv("GITHUB_TOKEN", hub.add_token("maintainer", write={"pull_requests", "issues"}))
    run = cli("review", "--pr", url, "--post")
    assert (run.status, workflow.places, "No check run" in run.err) == (1, [("shop/cart.py", 6)], True)
    missing = cli("review", "--pr", url + "9")
    assert (missing.status, "GitHub answered 404" in missing.err) == (3, True)


def test_the_demo_says_what_it_skipped(cli):
    run = cli("demo")
    assert (run.status, "predict: SKIPPED  It needs a model." in run.out) == (0, True)
    assert "</details>\n\n| | Severity" in (run.folder / "summary.md").read_text()
    assert {finding["cwe"] for finding in run.json["findings"] if finding["blocking"]} == {798, 89}
    assert run.json["gates"]["regression"]["regressions"] == ["test_pricing.Totals.test_fifty_ships_free"]


def test_the_demo_really_reviews_when_there_is_a_key(cli, panel, model):
    panel.claims = [claim("pricing.py", "amount > 5000", "Fifty no longer ships free")]
    run = cli("demo")
    assert (run.status, "Fifty no longer ships free" in run.titles) == (0, True)


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", PROGRAM, "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "review" in done.stdout and "typer" in imported
    assert not imported & {"anthropic", "github", "pydantic", "tree_sitter", "rich.console"}


def test_ctrl_c_keeps_what_was_found(repo, panel, model):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    verifying = threading.Event()
    model.script = lambda request: panel(request) if task(request) == "lead" else (verifying.set(), Hang())[1]
    command = [PROGRAM, "review", "--gates", "predict", "--format", "json"]
    process = subprocess.Popen(command, cwd=repo.folder, stdout=subprocess.PIPE, start_new_session=True)
    try:
        assert verifying.wait(60)
        os.killpg(process.pid, signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    finally:
        process.kill()
    assert (process.returncode, result["findings"][0]["title"]) == (3, DIVISION["title"])
    assert "interrupted" in result["gates"]["predict"]["reason"]


def test_a_terminal_is_asked_for_what_is_missing(repo, model):
    ours, theirs = pty.openpty()
    os.write(ours, b"shop/tax.py\nshallow\n\n")
    command = [PROGRAM, "predict", "--goal", "rounding", "--format", "json"]
    done = subprocess.run(
        command, cwd=repo.folder, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    result = json.loads(done.stdout)
    assert ([file["path"] for file in result["files"]], result["usage"]["calls"]) == (["shop/tax.py"], 3)


def test_a_renamed_repository_gets_its_review(cli, workflow, repo, panel, hub):
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    url = workflow.push().html_url
    hub.repository.rename("acme/store")
    run = cli("review", "--pr", url, "--post")
    assert (run.status, workflow.places, "FAIL" in workflow.summary) == (1, [("shop/cart.py", 6)], True)
