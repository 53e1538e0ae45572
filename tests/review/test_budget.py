"""Every dollar finishes something, with a model that thinks at length."""

import json

import pytest

from tests.support.panel import claim, shown, task
from tests.support.shop import AFTER, DIVISION, PAGING


def module(name, lines=220):
    return "".join(f"{name}_{n} = compute({n}, 'some words to fill a line')\n" for n in range(lines))


@pytest.fixture
def large(repo, panel, model):
    """36 files, with a blocker in every sixth."""
    model.output_tokens = 6_000
    paths = [f"part{n // 4}/m{n}.py" for n in range(35)] + ["zone/auth.py"]
    repo.commit({path: module(f"m{n}") for n, path in enumerate(paths)})
    panel.claims = [claim(paths[n], f"m{n}_7 = compute", f"Fault {n}") for n in range(5, 36, 6)]
    return paths


@pytest.mark.parametrize(("depth", "cap"), [("auto", 0.4), ("auto", 3), ("standard", 3)])
def test_each_run_only_goes_forward_and_the_riskiest_come_first(
    workflow, repo, model, large, tmp_path, depth, cap
):
    repo.configure(f"depth: {depth}\nmax_cost: {cap}")
    read = []
    for runs in range(1, 12):
        model.requests.clear()
        run = workflow.run(AUTORESEARCH_CACHE_DIR=tmp_path / f"cache{runs}")
        assert run.json["usage"]["cost_usd"] <= cap
        read += [
            path
            for r in model.requests
            if "You are the Lead" in r.question
            or (task(r) == "analyse" and "You are the Devil" in r.question)
            for path in shown(r)
        ]
        assert "zone/auth.py" in read or not read
        if "unreviewed" not in run.files.values() and not run.json["set_aside"]:
            break
    assert (sorted(read), len(run.titles)) == (sorted(large), 6)
    assert (runs == 1) is ((depth, cap) == ("auto", 3))


def test_the_estimate_needs_no_key_and_is_close(cli, repo, model, large, panel, monkeypatch):
    panel.claims = []
    with monkeypatch.context() as keyless:
        keyless.delenv("ANTHROPIC_API_KEY")
        run = cli("review", "--estimate", "--format", "json")
    planned = json.loads(run.out)["estimate"]
    assert (run.status, model.requests, planned["files"]) == (0, [], 36)
    assert not (repo.folder / "autoresearch").exists()
    used = cli("review").json["usage"]
    assert (planned["calls"], planned["cost_usd"]) == (
        used["calls"],
        pytest.approx(used["cost_usd"], rel=0.2),
    )
    assert "needs no model calls" in cli("review", "--estimate").out


def test_the_estimate_says_why_and_warns_of_the_cap(cli, repo, large):
    repo.configure("max_cost: 0.3")
    said = cli("review", "--estimate").out
    assert "because `zone/auth.py` handles access control" in said and "over the cap" in said
    assert "the full panel, because `depth` is `deep`" in cli("review", "--estimate", "--depth", "deep").out


def test_a_pull_request_can_be_estimated_and_nothing_is_written(cli, workflow, repo, hub, model):
    repo.commit(AFTER)
    url = f"{hub.url}/octo/shop/pull/{workflow.push().number}"
    assert "Planned: 1 call to" in cli("review", "--estimate", "--pr", url).out
    assert (cli("review", "--estimate", "--pr", url, "--post").status, workflow.pull.comments) == (2, [])


@pytest.mark.parametrize(
    ("depth", "cap", "affordable"),
    [("auto", 0.06, False), ("auto", 0.1, True), ("standard", 0.15, False), ("standard", 0.4, True)],
)
def test_a_small_cap_goes_forward_or_is_not_spent(
    workflow, repo, panel, model, tmp_path, depth, cap, affordable
):
    repo.configure(f"depth: {depth}\nmax_cost: {cap}")
    repo.commit(AFTER)
    model.output_tokens, panel.claims = 6_000, [DIVISION]
    *_, last = (workflow.run(AUTORESEARCH_CACHE_DIR=tmp_path / f"cache{n}") for n in range(4))
    assert (last.status, last.json["usage"]["calls"]) == (1 if affordable else 3, 0)
    assert ("The next step alone takes about" in last.json["gates"]["security"]["reason"]) is not affordable


def test_the_part_of_a_file_that_only_security_read_is_read_for_predict(cli, repo, model):
    repo.configure("max_cost: 0.4")
    repo.commit({"big.py": module("m", 5_000)})
    model.output_tokens = 6_000
    assert cli("review", "--gates", "security").status == 3
    model.requests.clear()
    cli("review")
    assert any("+|m_0 = " in request.context for request in model.requests)


def test_a_debate_that_the_cap_cuts_off_is_incomplete_and_a_rerun_verifies(
    workflow, repo, panel, model, tmp_path
):
    repo.configure("depth: shallow\ngates: [predict]\nmax_cost: 0.22")
    repo.commit(AFTER)
    model.output_tokens, panel.claims = 6_000, [PAGING]
    panel.raises = lambda name, _: "Devil" in name
    run = workflow.run(AUTORESEARCH_CACHE_DIR=tmp_path / "lost")
    assert (run.status, "`max_cost`" in run.reason) == (3, True)
    model.requests.clear()
    assert (workflow.run().status, list(map(task, model.requests))) == (0, ["verify"])
    assert workflow.places == [("shop/orders.py", 7)]
