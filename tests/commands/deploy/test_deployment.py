import io
import json
import os
import sys

import pytest
import yaml

from autoresearch.commands.deploy.plan import names_commit
from tests.support.harness import PROGRAM

PHASES = ("prepare", "dry_run", "ship", "verify", "rollback")


@pytest.fixture
def ran(tmp_path):
    (tmp_path / "ran").touch()
    return lambda: (tmp_path / "ran").read_text().split()


@pytest.fixture
def configure(repo):
    def configure(settings=None, **then):
        deploy = {phase: f"echo {phase} >> ../ran; {then.get(phase, 'true')}" for phase in PHASES}
        repo.configure(yaml.dump({"gates": [], "ship": {"deploy": deploy}, **(settings or {})}))
        return repo.commit({"notes.md": "Notes\n"})

    return configure


@pytest.fixture
def typing(monkeypatch):
    def typing(text, meanwhile=lambda: None):
        class Keyboard(io.StringIO):
            def readline(self, *size):
                meanwhile()
                return super().readline(*size)

        monkeypatch.setattr(sys, "stdin", Keyboard(text))
        for stream in (sys.stdin, sys.stderr):
            monkeypatch.setattr(stream, "isatty", lambda: True)

    return typing


def logged(repo):
    folder = max(repo.folder.glob("autoresearch/ship-*"), key=lambda path: path.stat().st_mtime_ns)
    return [
        tuple(line.split("\t")[:2]) for line in (folder / "ship-results.tsv").read_text().splitlines()[1:]
    ]


def test_an_approved_commit_goes_through_every_phase(cli, repo, configure, ran):
    head = configure(ship="echo $AUTORESEARCH_COMMIT by ann@corp.io", prepare="touch built")
    run = cli("ship", "--deploy", "--approve", head[:12], "--format", "json")

    assert (run.status, ran(), json.loads(run.out)["verdict"]) == (0, list(PHASES[:4]), "PASS")
    phases = ["identify", "inventory", "checklist", "approval", "prepare", "dry run", "ship", "verify", "log"]
    assert logged(repo) == [(phase, "PASS") for phase in phases]
    assert f"{head} by [REDACTED_EMAIL]" in (run.folder / "output.log").read_text()


def test_a_second_deployment_is_refused_until_the_first_has_ended(cli, configure, ran, tmp_path):
    again = f"{PROGRAM} ship --deploy --rollback --approve $AUTORESEARCH_COMMIT > ../second 2>&1"
    head = configure(ship=f"! {again}")
    assert (cli("ship", "--deploy", "--approve", head).status, ran()) == (0, list(PHASES[:4]))
    assert "Another deployment is under way" in (tmp_path / "second").read_text()
    assert (cli("ship", "--deploy", "--rollback", "--approve", head).status, ran()[4:]) == (0, ["rollback"])


def test_no_command_runs_without_approval(cli, repo, configure, ran, typing, monkeypatch):
    head = configure()
    monkeypatch.setenv("AUTORESEARCH_APPROVE", head)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"ship {head[:7]}\n"))
    for flags in (
        [],
        ["--dry-run"],
        ["--rollback"],
        ["--approve", "HEAD"],
        ["--approve", repo.git("rev-parse", "main")],
    ):
        assert cli("ship", "--deploy", *flags).status == 3
        assert logged(repo)[-2][1] == "INCOMPLETE"
    assert cli("ship", "--deploy", "--checklist-only", "--approve", head).status == 0
    assert cli("ship", "--approve", head).status == 2
    assert cli("ship", "--deploy", "--approve", head, "--chain", "fix").status == 2
    assert cli("regression", "--chain", "ship").status == 0
    for answer in ("yes\n", ""):
        typing(answer)
        assert cli("ship", "--deploy").status == 3
    assert ran() == []


@pytest.mark.parametrize(
    ("given", "expected"), [("AB" * 6, True), ("ab" * 20, True), ("ab" * 5, False), ("", False)]
)
def test_what_names_a_commit(given, expected):
    assert names_commit(given, "ab" * 20) is expected


def test_only_a_checklist_that_looked_and_passed_will_do(cli, repo, configure, ran):
    head = configure({"gates": ["predict"], "on_incomplete": "pass"})
    assert "Nothing differs" in cli("ship", "--deploy", "--approve", head, "--base", head).out
    assert cli("ship", "--deploy", "--approve", head).status == 3
    head = repo.commit({"notes.md": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"})
    assert cli("ship", "--deploy", "--approve", head).status == 1
    assert (logged(repo)[-2], ran()) == (("checklist", "FAIL"), [])


def test_the_work_tree_must_be_the_approved_commit(cli, repo, configure, ran, typing):
    head = configure(prepare="echo more >> notes.md")
    assert "differs from the commit: notes.md" in cli("ship", "--deploy", "--approve", head).out
    assert cli("ship", "--deploy", "--approve", head).status == 3
    head = repo.commit()
    typing(f"ship {head[:7]}\n", meanwhile=repo.commit)
    run = cli("ship", "--deploy")
    assert (run.status, "HEAD has moved" in run.out, ran()) == (3, True, ["prepare"])


def test_a_terminal_sees_the_commands_and_approves_the_rollback_apart(cli, configure, ran, typing):
    head = configure(verify="false")
    typing(f"ship {head[:7]}\nrollback {head[:7]}\n")
    run = cli("ship", "--deploy")
    first, second, _ = run.err.split("to go on")
    assert head in first and "echo ship >> ../ran; true" in first
    assert ("echo rollback" in first, "echo rollback" in second) == (False, True)
    assert (run.status, ran()) == (1, list(PHASES))


@pytest.mark.parametrize(
    ("flags", "failing", "status", "expected"),
    [
        ([], "verify", 1, PHASES[:4]),
        (["--auto-rollback"], "verify", 1, PHASES),
        (["--auto-rollback"], "dry_run", 1, PHASES[:2]),
        (["--dry-run"], "ship", 0, PHASES[:2]),
        (["--rollback"], "ship", 0, PHASES[4:]),
    ],
)
def test_an_approval_covers_only_its_own_commands(cli, configure, ran, flags, failing, status, expected):
    head = configure(**{failing: "false"})
    assert (cli("ship", "--deploy", "--approve", head, *flags).status, tuple(ran())) == (status, expected)


def test_the_log_is_there_while_a_command_runs_and_after_ctrl_c(cli, repo, configure, ran, monkeypatch):
    monkeypatch.setenv("TESTER", str(os.getpid()))
    head = configure(ship="cp autoresearch/*/ship-results.tsv ..; kill -INT $TESTER; sleep 20")
    run = cli("ship", "--deploy", "--approve", head, "--auto-rollback")
    assert "was started" in (repo.folder.parent / "ship-results.tsv").read_text()
    assert (run.status, ran(), logged(repo)[-2]) == (3, list(PHASES[:3]), ("ship", "INCOMPLETE"))
