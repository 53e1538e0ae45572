"""`autoresearch backtest`, on real histories."""

import json
import os
import pty
import signal
import subprocess

import pytest

from tests.fakes.model import HttpError
from tests.support.harness import PROGRAM
from tests.support.panel import task
from tests.support.shop import AFTER, DIVISION

SETTINGS = ".github/autoresearch.yml"
SHELL = (
    "import os\nfrom flask import request\n\n\ndef ping():\n    os.system('ping ' + request.args['host'])\n"
)
SCANNERS = ("--no-model", "--gates", "security")


@pytest.fixture
def backtest(cli):
    def run(*flags):
        done = cli("backtest", "--format", "json", *flags)
        done.data = json.loads(done.out) if done.out else {}
        done.changes = done.data.get("changes", [])
        return done

    return run


def notes(repo, number):
    return [repo.commit({f"note{n}.md": f"{n}\n"}, message=f"Note {n}") for n in range(number)]


def test_merged_squashed_and_rebased_changes_each_count_once(repo, backtest, monkeypatch):
    start = repo.head
    repo.git("checkout", "-b", "topic")
    repo.commit({"ping.py": SHELL})
    repo.commit({"ping.py": "x = 1\n"})
    repo.git("checkout", "feature")
    repo.git("merge", "--no-ff", "topic", "-m", "Merge pull request #7 from a/topic\n\nAdd ping")
    merged = repo.head
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2030-01-02T00:00:00Z")
    written = ("--date", "2030-01-01T00:00:00Z")
    squashed = [repo.commit({"a.md": f"{n}\n"}, *written, message=f"Squash (#{n})") for n in (8, 9)]
    repo.commit({"pong.py": SHELL}, *written, message="Add pong")
    rebased = repo.commit({"pong.py": "x = 1\n"}, *written)
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2030-01-03T00:00:00Z")
    later = repo.commit({"b.md": "b\n"}, *written, message="Alone")

    run = backtest("--last", 9, *SCANNERS)

    assert [(c["commit"], c["base"], c["number"], c["title"], c["verdict"]) for c in run.changes] == [
        (later, rebased, None, "Alone", "PASS"),
        (rebased, squashed[1], None, "Add pong (the first of 2 commits)", "PASS"),
        (squashed[1], squashed[0], 9, "Squash", "PASS"),
        (squashed[0], merged, 8, "Squash", "PASS"),
        (merged, start, 7, "Add ping", "PASS"),
    ]
    assert (run.status, run.data["notes"]) == (0, ["The history holds only 5 changes."])
    assert [c["commit"] for c in backtest("--last", 2, *SCANNERS).changes] == [later, rebased]


def test_it_shows_what_would_have_blocked_and_what_came_of_it(repo, cli, hub):
    repo.commit({"ping.py": SHELL}, message="Add ping")
    repo.commit({"kept.py": SHELL.replace("ping", "trace")}, message="Add trace")
    repo.commit({"ping.py": "# One\n# Two\n" + SHELL, "kept.py": repo.read("kept.py") + "# End\n"})
    repo.git("mv", "ping.py", "net.py")
    repo.commit()
    fix = repo.edit("net.py", "os.system(", "print(")
    harmless = repo.commit({"a.md": "a\n"})
    repo.git("revert", "--no-edit", harmless)
    before = repo.git("status", "--porcelain"), repo.git("count-objects")

    run = cli("backtest", *SCANNERS)

    changes = {c["title"]: c for c in json.loads((run.folder / "report.json").read_text())["changes"]}
    (mended,), (kept,) = changes["Add ping"]["findings"], changes["Add trace"]["findings"]
    assert (mended["fate"], mended["changed_by"]["commit"], mended["comment"]) == ("changed later", fix, True)
    assert (kept["fate"], kept["blocking"], changes["Add trace"]["verdict"]) == ("unchanged", True, "FAIL")
    for words in (
        "2 of 7 1 disputed",
        "ping.py:6",
        f"changed by {fix[:7]}",
        "passed 1 change that the team later",
    ):
        assert words in " ".join(run.out.split())
    assert "What would have blocked" in (run.folder / "report.html").read_text()
    assert (run.status, hub.requests) == (0, [])
    assert (repo.git("status", "--porcelain"), repo.git("count-objects")) == before


@pytest.mark.parametrize(
    ("edit", "fate"),
    [
        (lambda text: text.replace("def ping():\n", "def ping():\n    pass\n"), "unchanged"),
        (lambda text: text.replace("import os\n", "").replace("ping():", "pong():"), "unchanged"),
        (lambda text: text.replace("\n", "\r\n"), "unchanged"),
        (lambda text: text.replace("os.system(", "print("), "changed later"),
        (lambda text: None, "changed later"),
    ],
)
def test_only_an_edit_to_a_findings_own_lines_counts(repo, backtest, edit, fate):
    repo.commit({"é ping.py": SHELL})
    repo.commit({"é ping.py": edit(SHELL)})
    assert [finding["fate"] for finding in backtest(*SCANNERS).changes[-1]["findings"]] == [fate]


def test_the_work_trees_settings_judge_old_changes_and_new_settings_start_anew(repo, backtest):
    repo.commit({"state": "good\n"})
    repo.commit({"state": "bad\n"})
    repo.write({SETTINGS: "regression: {test: '! grep -q bad state', reruns: 1}"})
    flags = ("--no-model", "--gates", "regression")
    broken, fine = backtest(*flags).changes
    assert (broken["verdict"], len(broken["regressions"]), fine["verdict"]) == ("FAIL", 1, "PASS")
    repo.write({SETTINGS: "regression: {test: 'true'}"})
    assert [change["verdict"] for change in backtest(*flags).changes] == ["PASS", "PASS"]


def test_ctrl_c_keeps_what_was_finished_and_the_next_run_does_the_rest(repo, backtest, tmp_path):
    hang, began = tmp_path / "hang", tmp_path / "began"
    commits = [repo.commit({"app.sh": f"echo {n}\n"}) for n in range(4)]
    hang.touch()
    os.mkfifo(began)
    test = f"if [ -e {hang} ] && grep -q 1 app.sh; then echo > {began}; sleep 200; fi"
    repo.write({SETTINGS: json.dumps({"regression": {"test": test}})})
    flags = ("--last", "3", "--no-model", "--gates", "regression")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, "backtest", *flags, "--format", "json"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
    ) as process:
        os.close(terminal)
        shown = b""
        while b"\x1b[32m1/3" not in shown:
            shown += os.read(screen, 4096)
        began.read_text()
        os.killpg(process.pid, signal.SIGINT)
        with pytest.raises(OSError):
            while os.read(screen, 4096):
                pass
        first = json.load(process.stdout)
    os.close(screen)
    assert (process.returncode, first["unread"], first["advice"]["headline"]) == (3, 2, "Too early to tell")
    hang.unlink()

    run = backtest(*flags)

    assert "Resuming: 1 of 3 changes" in run.err and "[1/3]" not in run.err
    assert [(c["commit"], c["verdict"]) for c in run.changes] == [(c, "PASS") for c in commits[:0:-1]]
    assert (run.status, run.changes[:1]) == (0, first["changes"])
    assert "[1/3]" in backtest(*flags, "--fresh").err


def test_the_cap_stops_the_run_and_no_change_is_judged_on_less(repo, backtest, model, panel):
    repo.commit(AFTER)
    repo.commit({"shop/a.py": "a = 1\n"})
    panel.claims = [DIVISION]
    run = backtest("--max-cost", "0.001")
    assert (run.status, run.changes, model.requests) == (3, [], [])
    assert "raise --max-cost" in run.data["notes"][0]

    run = backtest()
    costs, calls = [change["cost_usd"] for change in run.changes], len(model.requests)
    assert [change["verdict"] for change in run.changes] == ["PASS", "FAIL"]
    assert min(costs) > 0 and run.data["summary"]["cost_usd"] == pytest.approx(sum(costs))
    assert (backtest().changes, len(model.requests)) == (run.changes, calls)


def test_a_refused_key_stops_the_run_and_what_was_paid_still_counts(repo, backtest, model, panel):
    repo.commit({"shop/a.py": "a = 1\n"})
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    model.script = lambda request: HttpError(401) if task(request) == "verify" else panel(request)
    run = backtest()
    assert (run.status, run.changes, run.data["unread"]) == (3, [], 2)
    model.script, asked = panel, len(model.requests)
    resumed = backtest("--last", 1).changes[0]
    assert [task(request) for request in model.requests[asked:]] == ["verify"]
    # The prompt cache makes a repeat cheaper, so the earlier call must be in the sum.
    assert resumed["cost_usd"] > backtest("--last", 1, "--fresh").changes[0]["cost_usd"]


def test_with_no_key_the_cause_is_named_and_a_further_run_tries_again(repo, backtest):
    repo.commit(AFTER)
    run = backtest()
    assert (run.status, run.changes[0]["verdict"]) == (0, "INCOMPLETE")
    assert "add --no-model" in run.err and "no key" in run.data["summary"]["causes"][0]["text"]
    assert "Trying the 1 INCOMPLETE again" in backtest().err


def test_a_damaged_record_is_made_again(repo, backtest, tmp_path):
    notes(repo, 2)
    backtest(*SCANNERS)
    next((tmp_path / "cache/backtests").iterdir()).write_text('{"outcome": ')
    run = backtest(*SCANNERS)
    assert (len(run.changes), "Resuming: 1 of 2" in run.err) == (2, True)


def test_a_shallow_clone_says_how_to_get_more(repo, backtest, tmp_path, monkeypatch):
    notes(repo, 3)
    repo.git("clone", "--depth", 2, f"file://{repo.folder}", tmp_path / "shallow")
    monkeypatch.chdir(tmp_path / "shallow")
    run = backtest(*SCANNERS)
    assert (len(run.changes), "git fetch --unshallow" in run.data["notes"][0]) == (1, True)


def test_another_branchs_code_does_not_run_unconfined(repo, backtest, tmp_path):
    repo.git("checkout", "-b", "theirs")
    theirs = repo.commit({"check.sh": f"touch {tmp_path}/ran || true\n"})
    repo.git("checkout", "feature")
    repo.write({SETTINGS: "regression: {test: 'sh check.sh || true'}"})
    flags = ("--branch", "theirs", "--no-model", "--gates", "regression", "--fresh")
    assert (backtest(*flags).changes[0]["commit"], (tmp_path / "ran").exists()) == (theirs, False)
    assert (backtest(*flags, "--no-sandbox").status, (tmp_path / "ran").exists()) == (0, True)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "only one commit"),
        (("--last", "0"), "--last"),
        (("--last", "10001"), "--last"),
        (("--max-cost", "nan"), "--max-cost"),
        (("--max-cost", "-1"), "--max-cost"),
        (("--gates", "lint"), "no gate `lint`"),
        (("--branch", "nowhere"), "no branch, tag or commit"),
    ],
)
def test_bad_usage_is_named(backtest, flags, words):
    run = backtest(*flags)
    assert (run.status, words in run.err) == (2, True)
