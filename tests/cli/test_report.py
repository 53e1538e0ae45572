"""`autoresearch report`, on what real reviews have left on pull requests."""

import json
import time

import pytest

from autoresearch.github import outcomes
from tests.fakes.github.values import timestamp
from tests.support.shop import AFTER, BEFORE, DIVISION, PAGING

SETTINGS = ".github/autoresearch.yml"


@pytest.fixture
def report(cli, hub, monkeypatch):
    """As a lead runs it, with a token of their own."""

    def run(*flags):
        with monkeypatch.context() as patch:
            patch.setenv("GITHUB_TOKEN", hub.add_token("lead", write=()))
            done = cli("report", "--repo", "octo/shop", "--format", "json", *flags)
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run


@pytest.fixture
def faulty(repo, panel):
    repo.commit(AFTER)
    panel.claims = [DIVISION, PAGING]


def fates(change):
    return {finding["title"]: finding["fate"] for finding in change["findings"]}


def test_a_block_that_was_fixed_counts_with_its_fates_cost_and_time(
    faulty, either_host, workflow, repo, panel, hub, report
):
    assert either_host.review() == "FAIL"
    accounts = ("--account", workflow.pull.comments[0].author.upper())
    (first,) = report(*accounts)["changes"]
    assert (first["verdict"], first["blocked_by"][0]["gate"], first["merged"]) == ("FAIL", "predict", False)
    assert first["cost_usd"] > 0 and first["seconds"] is not None
    repo.commit({"shop/cart.py": BEFORE["shop/cart.py"]})
    panel.claims = [PAGING]
    assert either_host.review() == "PASS"
    spent = report(*accounts)["changes"][0]["cost_usd"]
    either_host.say("/autoresearch review")
    workflow.pull.merge()
    writes = len(hub.writes)

    data = report(*accounts)

    (change,) = data["changes"]
    assert (change["verdict"], change["blocked_earlier"], change["comments"]) == ("PASS", True, 2)
    assert fates(change) == {DIVISION["title"]: "fixed", PAGING["title"]: "ignored"}
    assert change["cost_usd"] >= spent >= first["cost_usd"]
    assert [data["summary"][key] for key in ("blocked", "disputed", "acted_on_share")] == [1, 0, 0.5]
    assert len(hub.writes) == writes


def test_an_override_does_not_hide_the_verdict(faulty, workflow, report):
    workflow.run_all()
    workflow.say("/autoresearch override The release is due")
    assert workflow.ship().status == 0
    data = report()
    assert [data["summary"][key] for key in ("blocked", "disputed", "overridden")] == [1, 1, 1]
    assert (data["changes"][0]["verdict"], "release is due" in data["changes"][0]["override"]) == (
        "FAIL",
        True,
    )


@pytest.mark.parametrize(
    ("mode", "fate", "share"), [("shadow", "not shown", None), ("advisory", "ignored", 0)]
)
def test_the_verdict_that_a_trial_mode_withheld_counts(faulty, repo, workflow, report, mode, fate, share):
    repo.configure(f"mode: {mode}")
    assert workflow.run_all().status == 0
    workflow.pull.merge()
    data = report()
    (change,), summary = data["changes"], data["summary"]
    assert (change["verdict"], change["comments"], set(fates(change).values())) == ("FAIL", 2, {fate})
    assert (summary["modes"], summary["disputed"], summary["acted_on_share"]) == ({mode: 1}, 1, share)


def test_causes_of_incomplete_and_flaky_tests_are_named(repo, workflow, report, tmp_path):
    fails_once = f"grep -q x change.sh && mkdir {tmp_path}/failed && exit 1; true"
    repo.configure(json.dumps({"regression": {"test": fails_once}}))
    repo.commit({"change.sh": "x=1\n"})
    ship = workflow.run_all(ANTHROPIC_API_KEY="")
    summary = report()["summary"]
    assert (
        ship.regression.json["gates"]["regression"]["flaky"]
        == [each["test"] for each in summary["flaky"]]
        != []
    )
    assert summary["verdicts"]["INCOMPLETE"] == 1 and "no key" in summary["causes"][0]["text"]


@pytest.mark.parametrize("later", ["merged", "idle"])
def test_a_push_with_no_verdict_is_incomplete_only_once_none_can_come(repo, workflow, report, later):
    repo.commit(AFTER)
    workflow.run_all()
    assert report()["changes"][0]["verdict"] == "PASS"
    repo.commit({"shop/more.py": "x = 1\n"})
    pull = workflow.push()
    running = report()
    assert running["changes"] == [] and "has no verdict yet (#1)" in running["notes"][0]
    if later == "merged":
        pull.merge()
    else:
        pull.updated_at = timestamp(time.time() - 7 * 3600)
    (change,) = report()["changes"]
    assert (change["verdict"], "No verdict" in change["incomplete"][0]["text"]) == ("INCOMPLETE", True)


def test_only_believed_accounts_count_and_the_rest_is_named(faulty, workflow, hub, report):
    workflow.run_all()
    summary = workflow.pull.comments[0]
    # A person may have the name of an App.
    hub.open_pull().comment(summary.body, "github-actions")
    hub.open_pull().comment(summary.body, "our-gate[bot]")
    hub.open_pull().comment(summary.body, summary.author).edit(summary.body, by="contributor")
    hub.open_pull(draft=True).comment(summary.body, summary.author)
    data = report()
    assert ([change["number"] for change in data["changes"]], data["unread"]) == ([1], 1)
    for words in ("newer release (#4)", "no review (#3, #2)", "in draft (#5)", "--account 'our-gate[bot]'"):
        assert words in " ".join(data["notes"])
    assert {change["number"] for change in report("--account", "our-gate[bot]")["changes"]} == {1, 3}


def test_every_page_of_the_period_is_read_and_no_more(faulty, workflow, hub, report, monkeypatch):
    monkeypatch.setattr(outcomes, "_PAGE", 1)
    monkeypatch.setattr(outcomes, "_PAGE_OF_ONE", 1)
    old = [workflow.push(), hub.open_pull()][0]
    workflow.pull = hub.open_pull()
    for _ in range(3):
        workflow.pull.comment("Looks good")
    workflow.run_all()
    workflow.pull.threads[1].resolve()
    summary = workflow.pull.comments[3]
    later = hub.open_pull()
    for pull in (old, later):
        pull.comment(summary.body, summary.author)
    days = ("2020-01-01T00:00:00Z", "2020-01-31T23:59:59Z", "2020-03-05T00:00:00Z", "2020-03-06T00:00:00Z")
    for pull, day in zip(hub.repository.pulls.values(), days, strict=True):
        pull.updated_at = day
    workflow.pull.merge()
    workflow.pull.closed_at = "2020-02-29T23:59:59Z"
    data = report("--since", "2020-02-01", "--until", "2020-02-29")
    assert ([change["number"] for change in data["changes"]], data["notes"]) == ([3], [])
    assert sorted(fates(data["changes"][0]).values()) == ["dismissed", "ignored"]
    assert report()["changes"] == []


def test_a_token_that_may_not_ask_about_people_still_gets_a_report(faulty, workflow, hub, report):
    workflow.run_all()
    workflow.pull.threads[0].resolve()
    hub.fail("GET", r".*/permission", status=403)
    assert "may not ask who is a maintainer" in report()["notes"][0]


def test_a_backtest_is_shown_again_from_its_folder_or_its_json(repo, cli, tmp_path):
    repo.commit(AFTER)
    first = cli("backtest", "--no-model", "--gates", "ship", "--format", "json")
    assert cli("report", first.folder, "--format", "json").out == first.out
    saved = tmp_path / "saved.json"
    for encoding in ("utf-8-sig", "utf-16"):
        saved.write_text(first.out, encoding=encoding)
        assert cli("report", saved, "--format", "html").out == (first.folder / "report.html").read_text()
    spoilt = {"url": ("javascript:alert(1)", 2), "changes": ([{}], 2), "version": (2, 3)}
    for key, (value, status) in spoilt.items():
        saved.write_text(json.dumps(json.loads(first.out) | {key: value}))
        assert cli("report", saved).status == status


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "Give --repo"),
        (("--repo", "octo/shop"), "Set GITHUB_TOKEN"),
        (("--repo", "octo/.."), "not a repository's name"),
        (("--since", "last week"), "is not a day"),
        (("--since", "1d", "--until", "2d"), "ends before it starts"),
        (("nowhere",), "cannot be read"),
        (("README.md",), "not the result of a backtest"),
        (("README.md", "--since", "1d"), "covers the changes in that backtest"),
        (("--app", "--repo", "octo/shop"), "has no database"),
    ],
)
def test_bad_usage_is_named(cli, flags, words, monkeypatch, tmp_path):
    monkeypatch.setenv("AUTORESEARCH_DATA_DIR", str(tmp_path))
    run = cli("report", *flags)
    assert (run.status, words in run.err, list(tmp_path.glob("*.sqlite"))) == (2, True, [])


def test_a_goal_that_starts_like_a_command_is_still_a_goal(cli):
    assert "Did you mean 'report'" in cli("reprot").err
    assert "No such command" not in cli("export", "the", "orders", "--help").err
