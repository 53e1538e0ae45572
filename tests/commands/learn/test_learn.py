import json
import re

import pytest

from autoresearch.commands.learn.markers import add_marker, own_page
from autoresearch.commands.learn.validation import Validator
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from tests.fakes.model import HttpError
from tests.support.writers import CART, ScriptedWriters, page_of

WRONG = "# Tax\n\n`shop/vat.py` has `vat_on()`.\n"
TAX = "# Tax\n\nSee [the cart](cart.md) and `shop/tax.py`.\n"


def branch(run):
    return "refs/heads/" + re.search(r"on the branch (\S+)", run.err)[1]


def handoff(run):
    return json.loads((run.folder / "handoff.json").read_text())


def test_pages_are_mended_and_come_back_on_a_branch(cli, repo, model):
    model.script = ScriptedWriters({"cart": CART, "tax": [WRONG, TAX]})
    head = repo.head
    run = cli("learn", "the shop", "--evals-interval", "2")

    assert (run.status, repo.head, repo.git("status", "--porcelain")) == (0, head, "")
    assert repo.git("diff", "--name-only", head, branch(run)).split() == ["docs/cart.md", "docs/tax.md"]
    assert repo.git("show", f"{branch(run)}:docs/tax.md").endswith(TAX.strip())
    assert "`shop/vat.py` is no file or folder" in model.requests[-1].question
    rows = [line.split("\t")[:5] for line in (run.folder / "learn-results.tsv").read_text().splitlines()[1:]]
    assert rows == [["1", "2", "", "lower", "written"], ["2", "0", "-2", "lower", "keep"]]
    assert re.findall(r"Checkpoint.*? iterations", run.err) == ["Checkpoint 1. Improving: after 2 iterations"]
    assert (handoff(run)["task"], "docs/tax.md: Tax" in handoff(run)["outcome"]) == ("the shop", True)


def test_update_rewrites_only_what_is_stale_and_still_ours(cli, repo, model):
    model.script = ScriptedWriters({"cart": CART, "notes": CART, "tax": TAX}, sources=())
    repo.git("merge", branch(cli("learn")))
    asked = len(model.requests)
    assert ("nothing to write" in cli("learn").out, len(model.requests)) == (True, asked)

    repo.edit("docs/notes.md", "adds", "really adds")
    repo.edit("shop/cart.py", "empty", "bare")
    assert "docs/cart.md has changed" in cli("learn", "check").out
    model.script = ScriptedWriters({"cart": CART + "\nNew.\n"})
    run = cli("learn")
    assert list(map(page_of, model.requests[asked:])) == ["docs/cart.md"]
    assert repo.git("diff", "--name-only", "HEAD", branch(run)) == "docs/cart.md"
    assert "docs/notes.md alone: someone has edited it" in run.out


def test_no_page_of_a_persons_is_replaced(cli, repo, model):
    (repo.folder / "docs").mkdir()
    (repo.folder / "docs/link.md").symlink_to("../README.md")
    repo.commit({"docs/cart.md": "# Mine\n", "docs/TAX.md": "# Mine\n"})
    model.script = ScriptedWriters(dict.fromkeys(["cart", "tax", "link", "agents"], CART))
    run = cli("learn", "the cart", "--mode", "update")
    assert (len(model.requests), "on the branch" in run.err, run.out.count(" alone: ")) == (1, False, 4)


@pytest.mark.parametrize(
    "change",
    [lambda page: page + " ", lambda page: page.replace("v1", "v2"), lambda page: "Hello\n" + page],
)
def test_a_marker_holds_only_for_the_page_as_written(change):
    page = add_marker("docs/a.md", CART, ["a, -->.py"], {})
    assert own_page("docs/a.md", page).sources == ("a, -->.py",)
    assert own_page("docs/a.md", change(page)) is own_page("docs/b.md", page) is None


def test_a_page_that_stays_broken_is_left_out_and_unlinked(cli, repo, model):
    model.script = ScriptedWriters({"cart": "# Cart\n\nMail ann@corp.io. <script>x</script>\n", "tax": TAX})
    run = cli("learn", "--mode", "wiki")
    assert (run.status, len(model.requests)) == (1, 5)
    assert repo.git("diff", "--name-only", "HEAD", branch(run)).split() == ["wiki/index.md", "wiki/tax.md"]
    assert "See the cart and" in repo.git("show", f"{branch(run)}:wiki/tax.md")
    assert repo.git("show", f"{branch(run)}:wiki/index.md").endswith("# Wiki\n\n- [Tax](<tax.md>)")
    written = "".join(path.read_text() for path in run.folder.rglob("*.md"))
    assert "&lt;script" in written and "ann@corp.io" not in written + run.out


def test_a_model_failure_keeps_the_finished_pages(cli, repo, model):
    model.script = ScriptedWriters({"cart": CART, "tax": [WRONG, HttpError(401, "authentication_error")]})
    run = cli("learn")
    assert (run.status, handoff(run)["status"]) == (3, "incomplete")
    assert repo.git("diff", "--name-only", "HEAD", branch(run)) == "docs/cart.md"


def test_summarize_only_reports(cli, model):
    model.script = ScriptedWriters()
    run = cli("learn", "Mode: summarize", "Source: shop/tax.py")
    assert (run.status, "adds the tax" in run.out, "on the branch" in run.err) == (0, True, False)
    assert "amount // 5" in model.requests[0].context


def test_check_needs_no_key_and_writing_does(cli, repo):
    assert (cli("learn", "check").status, cli("learn").status) == (0, 3)
    repo.write({"README.md": "# Shop\n\nSee\n`shop/gone.py`.\n"})
    run = cli("learn", "--mode", "check")
    assert (run.status, "README.md:4" in run.out) == (1, True)


REFERENCES = {
    # text: (broken on a person's page, broken on ours)
    "[a](../README.md#shop) [b](#title) [c](../shop/) [d](/shop/tax.py#L2) [e](a%20b.md)": (False, False),
    "`shop/tax.py:2` `shop/tax.py::tax_on` `tax.py` `shop/` `shop.tax.tax_on` `total(items)`": (False, False),
    "`out/app.js` `src/*.py` `pip install x` `and/or` [x](https://example.org/known)": (False, False),
    "```\n[a](gone.md) `gone()`\n```": (False, False),
    "[a](gone.md)": (True, True),
    "![a](gone.png)": (True, True),
    "[a](../README.md#gone)": (True, True),
    "[a](../shop/tax.py#L3)": (True, True),
    "| a |\n|---|\n| `shop/gone.py` |": (True, True),
    "`shop/tax.py:describe`": (True, True),
    "`only_in_docs()`": (True, True),
    "`other/thing.py`": (False, True),
    "`gone_name`": (False, True),
    "[a](../../issues)": (False, True),
    "https://example.org/new": (False, True),
    "<b>": (False, True),
    "`gone()` <!-- learn: ignore -->": (False, True),
}


def test_what_counts_as_broken(repo):
    repo.commit({"docs/a b.md": "only_in_docs", "Makefile": "out/app.js: # https://example.org/known\n"})
    pages = {f"docs/{n}.md": f"# Title\n\n{text}\n" for n, text in enumerate(REFERENCES)}
    with Git(repo.folder) as git:
        validator = Validator(Tree(git, repo.head))
        theirs, ours = ({flaw.page for flaw in validator.flaws(pages, strict)} for strict in ((), pages))
    found = {text: (path in theirs, path in ours) for path, text in zip(pages, REFERENCES, strict=True)}
    assert found == REFERENCES


def test_a_comment_gets_a_patch(workflow, hub, model):
    model.script = ScriptedWriters()
    run = workflow.say("/autoresearch learn the cart --evals", on=hub.open_issue())
    assert "+++ b/docs/cart.md" in run.reply and "**Evals**" in run.reply
    assert "Pushed" not in run.reply
