"""The troubleshooting page against the product, and the commonest troubles resolved as their messages say."""

import ast
import re
from pathlib import Path

import pytest

from autoresearch.commands.learn.references import anchors
from autoresearch.reports.troubleshooting import topics, topics_for
from tests.support.harness import first_screen
from tests.support.shop import AFTER, DIVISION

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/troubleshooting.md").read_text(encoding="utf-8")
QUOTES = [(name, quote) for name, topic in topics().items() for quote in topic.quotes]
TESTED = "regression: {test: 'true'}\n"


def source_strings():
    """With … for each value that is filled in."""
    for path in (ROOT / "bot").rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.JoinedStr):
                yield "".join(part.value if isinstance(part, ast.Constant) else "…" for part in node.values)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
                yield node.value


def test_the_package_holds_a_copy_of_the_page():
    copy = "bot/autoresearch/reports/troubleshooting.md"
    assert (ROOT / copy).read_text(encoding="utf-8") == PAGE, f"Copy docs/troubleshooting.md to {copy}."


def test_every_topic_is_an_anchor_of_the_page_and_reads_alone():
    assert topics().keys() <= anchors(PAGE) and len(topics()) == PAGE.count("\n## ")
    for topic in topics().values():
        # A link to another page would lead nowhere from a terminal or a comment.
        assert topic.quotes and topic.advice and "](" not in topic.advice, topic.name


def test_every_quoted_message_is_one_of_the_products():
    # `count` adds the number and the plural's ending to this one.
    strings = "\n".join(source_strings()).replace("blocking finding", "… blocking finding")
    assert [quote for _, quote in QUOTES if quote not in strings] == []


def test_every_quoted_message_leads_to_its_own_section():
    for name, quote in QUOTES:
        assert [topic.name for topic in topics_for(quote.replace("…", "7"))] == [name]


def test_help_prints_a_section_and_still_shows_a_commands_options(cli):
    assert "anthropic-api-key" in cli("help", "missing-key").out
    assert "--staged" in cli("help", "review").out
    assert "Exit status" in cli("help").out
    unknown = cli("help", "keys")
    assert (unknown.status, "missing-key, " in unknown.err) == (2, True)


def topics_named(run):
    return re.findall(r"For help, run `autoresearch help (.+)`", run.out + run.err)


def test_a_passing_review_offers_no_help(cli, repo, workflow):
    repo.configure(TESTED)
    repo.commit(AFTER)
    assert topics_named(cli("review")) == []
    assert workflow.run_all().status == 0
    assert "Help:" not in workflow.summary


def test_a_missing_key_has_a_remedy_for_each_host(cli, repo, workflow, monkeypatch):
    repo.configure(TESTED)
    repo.commit(AFTER)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    local = cli("review")
    assert (topics_named(local), "repository secret" in local.out) == (["missing-key"], False)
    assert "`autoresearch review --no-model`" in local.out
    assert cli("review", "--no-model").status == 0
    ship = workflow.run_all()
    assert "Add the repository secret" in first_screen(workflow.summary)
    assert workflow.summary.count("<summary>Help: Missing key</summary>") == 1
    stored = (ship.review.folder / "review.json").read_text()
    assert "Help:" not in stored and "autoresearch help" not in stored


def test_a_spent_budget_is_raised_in_a_terminal_by_the_variable(cli, repo, model, monkeypatch):
    repo.configure(f"{TESTED}max_cost: 0.01\n")
    repo.commit(AFTER)
    stopped = cli("review")
    assert (stopped.status, topics_named(stopped)) == (3, ["spent-budget"])
    (variable,) = set(re.findall(r"export (\w+)=DOLLARS", stopped.out))
    for wrong in ("DOLLARS", "0", "-1", "nan"):
        monkeypatch.setenv(variable, wrong)
        refused = cli("review")
        assert (refused.status, "number of dollars" in refused.err) == (2, True)
    monkeypatch.setenv(variable, "2.5")
    assert cli("review").status == 0


@pytest.mark.parametrize(
    ("broken", "topic", "remedy"),
    [
        (f"{TESTED}max_cost: 0.01\n", "Spent budget", "`max_cost` in .github/autoresearch.yml on the base"),
        ("regression: {setup: 'false', test: 'true'}\n", "Broken test setup", "yml on the base branch"),
        ("max_cots: 3\n", "Invalid settings", "first merge a change that edits only that file"),
    ],
)
def test_fixing_the_base_branch_frees_a_pull_request(repo, workflow, broken, topic, remedy):
    repo.configure(broken)
    repo.commit(AFTER)
    # The cap of a job is the base's, whatever the workflow sets.
    assert workflow.run_all(AUTORESEARCH_MAX_COST="5").status
    assert remedy in first_screen(workflow.summary)
    assert f"Help: {topic}" in workflow.summary
    repo.on_main({".github/autoresearch.yml": TESTED}, then=None)
    assert workflow.run_all().status == 0


def test_a_wrong_blocker_is_cleared_as_the_messages_say(cli, repo, workflow, panel):
    repo.configure(TESTED)
    repo.commit(AFTER)
    panel.claims = [DIVISION]
    blocked = cli("review")
    assert (blocked.status, topics_named(blocked)) == (1, ["blocking-finding"])
    words = re.search(r"run `autoresearch (dismiss \w+) REASON`", blocked.out)[1].split()
    assert [cli(*wrong).status for wrong in (words, ("dismiss", "1234567", "Why"))] == [2, 2]
    assert cli(*words, "A cart is never empty").status == 0
    assert [cli(*again).status for again in (["review"], ["review", "--full"])] == [0, 0]
    workflow.run_all()
    command = re.search(r"`(/autoresearch dismiss \w+) REASON`", first_screen(workflow.summary))[1]
    assert workflow.say(f"{command} A cart is never empty").reply.startswith("Dismissed.")
    assert workflow.ship().status == 0


@pytest.mark.parametrize(
    "words", [("predict",), ("security", "--no-model"), ("review", "--staged")], ids=" ".join
)
def test_a_local_dismissal_clears_only_the_finding_that_it_names(cli, repo, model, panel, words):
    assert "has been reviewed" in cli("dismiss", "1234567", "Why").err
    tokens = "".join(f"key{n} = 'ghp_{n}{'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR'}'\n" for n in (1, 2))
    repo.write(AFTER | {"keys.py": tokens})
    repo.git("add", "--all")
    panel.claims = [DIVISION]
    named = []
    while (run := cli(*words)).status == 1:
        named.append(re.search(r"autoresearch dismiss (\w+) REASON", run.out)[1])
        assert cli("dismiss", named[-1], "It is a sample").status == 0
    assert (run.status, len(set(named))) == (0, {"predict": 1, "security": 2, "review": 3}[words[0]]), run.out


def test_settings_that_are_not_pushed_are_pointed_out(cli, repo):
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.commit(AFTER)
    assert "not pushed" not in cli("security", "--no-model").out
    repo.on_main({".github/autoresearch.yml": TESTED}, then=None)
    assert "add `--base main`" in cli("security", "--no-model").out


def test_a_branch_that_repairs_the_set_up_is_told_that_its_commands_work(cli, repo):
    repo.configure("regression: {setup: 'false', test: 'true'}\n")
    repo.commit(AFTER | {".github/autoresearch.yml": TESTED})
    run = cli("regression")
    assert (run.status, "were tried once, and work. They apply once merged" in run.out) == (3, True)
