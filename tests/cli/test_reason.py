import io
import json
import sys

import pytest

from tests.support.reasoners import ScriptedReasoners, role

ANSWER = "Use a **queue**.\n\n1. It survives restarts.\n2. It is simple.\n\n`::warning::` ##[error] \x1b[2J"
QUICK = ("--convergence", "2", "--no-synthesis")


@pytest.fixture
def script(model):
    model.script = ScriptedReasoners(ANSWER)
    return model.script


def test_it_prints_the_answer_and_leaves_seven_files(cli, script, repo):
    run = cli("reason", "Queue or cron?", *QUICK)

    assert run.status == 0
    assert run.out.startswith("Use a queue.\n")
    assert "Converged after 2 rounds." in run.out
    assert not any(bad in run.out for bad in ("\n::", "##[", "\x1b", "<details>"))
    assert "Round 2: incumbent holds, 2 in a row (3-0)" in run.err
    assert "Cost: 11 calls" in run.err
    assert run.folder.name.endswith("-queue-or-cron")
    assert {path.name for path in run.folder.iterdir()} == {
        *("overview.md", "lineage.md", "candidates.md", "judge-transcripts.md"),
        *("reason-results.tsv", "reason-lineage.jsonl", "handoff.json", ".gitignore"),
    }
    assert repo.git("status", "--porcelain") == ""


def test_a_repeat_is_free_unless_it_is_fresh(cli, script):
    def calls(*more):
        printed = json.loads(
            cli("reason", "--task", "Queue?", "--iterations", "1", "--format", "json", *more).out
        )
        assert (printed["verdict"], printed["handoff"]["task"]) == ("PASS", "Queue?")
        return printed["usage"]["calls"]

    assert [calls(), calls(), calls("--fresh")] == [7, 0, 7]


def test_it_needs_no_repository(cli, script, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = cli("reason", "Queue or cron?", "--format", "markdown", *QUICK)

    assert (run.status, run.folder.parent) == (0, tmp_path / "autoresearch")
    assert run.out.startswith("Use a **queue**.\n\n1. It survives restarts.\n2. It is simple.")
    assert not any("tools" in request.body for request in model.requests)


def test_flags_beat_lines_and_lines_beat_settings(cli, script, model, repo):
    repo.write(
        {".github/autoresearch.yml": "reason: {domain: product, judges: 7, iterations: 5, mode: debate}"}
    )
    run = cli("reason", "Queue?", "Judges: 5", "Iterations: 1", "--judges", "4", "--format", "json")

    assert [role(request) for request in model.requests] == ["author", "critic", "challenger", *["judge"] * 4]
    assert json.loads(run.out)["handoff"]["domain"] == "product"


def test_out_of_budget_it_gives_its_best_and_is_incomplete(cli, script, repo):
    repo.write({".github/autoresearch.yml": "max_cost: 0.05"})
    run = cli("reason", "Queue?", "--mode", "creative", "--iterations", "unlimited", "--format", "markdown")

    assert run.status == 3
    assert run.out.startswith("Use a **queue**.")
    assert "it did not converge.** This is the best candidate after" in run.out
    assert "`max_cost`" in run.out


def test_with_no_key_there_is_no_answer(cli):
    run = cli("reason", "Queue?", "--format", "markdown")

    assert run.status == 3
    assert "There is no answer. There is no key" in run.out
    assert json.loads((run.folder / "handoff.json").read_text())["converged_candidate"] is None


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ((), "no task"),
        (("Q", "--judges", "2"), "judges"),
        (("Q", "--judges", "8"), "judges"),
        (("Q", "--convergence", "1"), "convergence"),
        (("Q", "--iterations", "0"), "iterations"),
        (("Q", "Mode: loud"), "mode"),
        (("Q", "--temperature", "0.7"), "temperature"),
        (("Q", "--judge-personas", "a,b,c,d,e,f,g,h"), "judge-personas"),
        (("Q", "Chain: nothing"), "chain"),
        (("Q", "--format", "sarif"), "sarif"),
    ],
)
def test_bad_usage_spends_nothing(cli, model, words, named):
    run = cli("reason", *words)

    assert (run.status, model.requests) == (2, [])
    assert named in run.err


def test_a_terminal_is_asked_once_for_what_is_missing(cli, script, repo, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Queue or cron?\nSoftware architecture\n\n"))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    run = cli("reason", "--mode", "debate", "--iterations", "1")

    handoff = json.loads(next(repo.folder.glob("autoresearch/*/handoff.json")).read_text())
    assert (handoff["task"], handoff["domain"], handoff["mode"]) == ("Queue or cron?", "software", "debate")
    assert "In which mode" not in run.err
