import json
import re

import pytest

from benchmarks.quality import plain
from benchmarks.quality.cli import main
from tests.fakes.model import Stop
from tests.support.panel import claim, task
from tests.support.shop import AFTER, DIVISION, INJECTION, OUTSIDE_HUNKS, PAGING

MINOR = OUTSIDE_HUNKS | {"severity": "LOW"}


def label(about, line, category="Code Defect"):
    note = f"Labelled: {about['title']}"
    return {"path": about["path"], "from_line": line, "to_line": line, "category": category, "note": note}


def compared(request):
    """Plays a judge for whom equal titles are the same point."""
    references = dict(re.findall(r"^## (R\d+).*\n> Labelled: (.+)", request.context, re.MULTILINE))
    return {
        "entries": [
            {"candidate": id, "reason": "", "same_as": [r for r in references if references[r] == title]}
            for id, title in re.findall(r"^## (C\d+).*\n> (.+)", request.context, re.MULTILINE)
        ]
    }


def rows(report, heading):
    section = report.split(f"## {heading}\n")[1].split("\n## ")[0]
    cells = [line.strip("| ").replace("*", "").split(" | ") for line in section.splitlines() if "| " in line]
    return {" ".join(row[:2]): row[2:] for row in cells[1:]}


@pytest.fixture
def pull(repo, tmp_path):
    head = repo.commit(AFTER)
    repo.commit({"shop/tax.py": "HINDSIGHT = 1\n"}, message="HINDSIGHT")
    repo.git("checkout", "main")
    base = repo.commit({"AGENTS.md": "HINDSIGHT\n"})
    repo.git("clone", "--bare", ".", tmp_path / "clones/acme+shop/repo")
    return {
        "repo": "acme/shop",
        "url": "https://example.com/acme/shop/pull/7",
        "base": base,
        "head": head,
        # The second is labelled far from where it is raised, so only the judge pairs it.
        "valid": [label(DIVISION, 6), label(INJECTION, 40, "Security Vulnerability")],
        "rejected": [label(PAGING, 7)],
    }


@pytest.fixture
def run(pull, panel, model, tmp_path, capsys):
    panel.claims = [DIVISION, INJECTION, PAGING, MINOR]
    panel._review = lambda _: {"comments": [DIVISION, PAGING, MINOR]}
    panel._compare = compared

    def run(*words, status=0):
        data = tmp_path / "data.json"
        data.write_text(json.dumps({"pull_requests": [pull]}))
        folders = ["--clones", str(tmp_path / "clones"), "--out", str(tmp_path / "out")]
        ended = main([str(data), *folders, "--arms", "plain,shallow", *words])
        printed = capsys.readouterr()
        assert ended == status, printed.err
        return printed

    return run


def test_each_stage_is_scored_against_the_plain_call(run, panel, model, tmp_path):
    def clone():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "clones").rglob("*")}

    panel.claims.append(
        claim("shop/tax.py", "return amount // 5", "Zebra", because_of="shop/cart.py", severity="LOW")
    )
    panel.ballot = lambda persona, title, round: {"vote": "dispute"} if title == "Zebra" else {}
    panel.ruling = lambda title: {"outcome": "refuted"} if title == PAGING["title"] else {}
    before = clone()
    report = run("--jobs", "2", "--only", "7", "--details").out

    assert rows(report, "Matched by the judge") == {
        "plain raised": ["33.3", "50.0", "40.0", "1", "3", "3.0", "1", "0"],
        "plain prominent": ["50.0", "50.0", "50.0", "1", "2", "2.0", "1", "0"],
        "shallow raised": ["40.0", "100.0", "57.1", "2", "5", "5.0", "1", "0", "+17.1", "+7.1"],
        "shallow debated": ["50.0", "100.0", "66.7", "2", "4", "4.0", "1", "0", "+26.7", "+16.7"],
        "shallow verified": ["66.7", "100.0", "80.0", "2", "3", "3.0", "0", "0", "+40.0", "+30.0"],
        "shallow prominent": ["100.0", "100.0", "100.0", "2", "2", "2.0", "0", "0", "+60.0", "+50.0"],
        "shallow blocking": ["100.0", "100.0", "100.0", "2", "2", "2.0", "0", "0", "+60.0", "+50.0"],
    }
    assert rows(report, "Matched by place")["shallow prominent"][:3] == ["50.0", "50.0", "50.0"]
    assert list(rows(report, "Cost")) == ["plain 1", f"shallow {len(model.requests) - 2}"]
    assert "- Missed (never raised) shop/orders.py:40: Labelled: The name is pasted into SQL" in report
    assert "- False alarm (a rejected comment) shop/orders.py:7, MEDIUM" in report

    *reviewers, judge = model.requests
    assert not [r for r in reviewers if "Labelled" in r.text or "HINDSIGHT" in r.text]
    assert len(re.findall(r"^## C\d+", judge.context, re.MULTILINE)) == 5
    assert not re.search("plain|shallow|rejected|valid", judge.text)
    assert clone() == before


def test_steps_resume_and_the_report_needs_no_key(run, model, monkeypatch):
    run("--arms", "plain", "--steps", "review,judge")
    run("--steps", "review")
    assert "not judged" in run("--steps", "report").out
    report = run().out
    tasks = [task(request) for request in model.requests]
    assert (tasks.count("review"), tasks.count("analyse"), tasks.count("compare")) == (1, 3, 2)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert run().out == report
    assert "Matched by the judge" in report and "Labelled" not in report


def test_an_unfinished_review_with_a_blocker_is_not_scored_until_it_is_resumed(run, panel, model):
    verify = panel._verify
    panel._verify = lambda request: (
        Stop("refusal") if f"MEDIUM: {PAGING['title']}" in request.question else verify(request)
    )
    report = run("--steps", "review,report", status=3).out
    assert "Scored: 0 of 1" in report and "acme/shop#7, shallow: INCOMPLETE" in report
    assert "Precision" not in report

    panel._verify, asked = verify, len(model.requests)
    report = run("--steps", "review,report").out
    assert [task(request) for request in model.requests[asked:]] == ["verify"]
    assert list(rows(report, "Cost")) == ["plain 1", f"shallow {asked}"]


def test_the_plain_call_has_no_tools_and_drops_whole_files_before_diffs(run, model, monkeypatch, tmp_path):
    run("--arms", "plain", "--steps", "review")
    monkeypatch.setattr(plain, "MOST_TOKENS", 1)
    run("--arms", "plain", "--steps", "review", "--out", str(tmp_path / "small"))
    roomy, tight = model.requests
    assert "tools" not in roomy.body
    assert "return items[0]" in roomy.context and "return items[0]" not in tight.context
    assert "6+|    average = amount / len(items)" in tight.context


def test_sizes_ask_nothing(run, model):
    assert re.search(r"\| acme/shop#7 \| 2 \| 2 of 2 \| 11 \| \d+ \| 1 \(", run("--steps", "sizes").out)
    assert model.requests == []


@pytest.mark.parametrize(
    ("changes", "words", "message"),
    [
        ({"head": "1" * 40}, (), f"The head of acme/shop#7, {'1' * 40}, is not in"),
        ({"repo": "acme/till"}, (), "There is no clone of acme/till."),
        ({"valid": [{}]}, (), "pull_requests.0.valid.0.path: Field required."),
        ({}, ("--only", "8"), "`8` names 0 of the pull requests."),
    ],
)
def test_bad_input_is_named_before_anything_is_asked(run, pull, model, changes, words, message):
    pull.update(changes)
    assert message in run(*words, status=2).err
    assert model.requests == []
