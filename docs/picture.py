"""Redraws review.png, the README's picture. It needs Chromium, and looks best with the font Inter.

The Action's three jobs review a real repository against the fake GitHub, and the Markdown that they post is
drawn in GitHub's style. Only the model's answers are scripted.
"""

import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import jinja2
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from PIL import Image, PngImagePlugin

from tests.fakes.github import FakeGitHub
from tests.fakes.model import FakeModel
from tests.support.harness import PROGRAM, Run, Workflow, visible
from tests.support.panel import ScriptedPanel, claim
from tests.support.repository import Repository

PICTURE = Path(__file__).with_name("review.png")
_BEFORE = {
    ".github/autoresearch.yml": "regression:\n  test: python3 -m pytest --junitxml={report}\n",
    "orders.py": "def page(orders, size=20):\n    return orders[:size]\n",
    "test_orders.py": """\
import unittest

from orders import page


class Paging(unittest.TestCase):
    def test_a_page_has_twenty_orders(self):
        self.assertEqual(len(page(range(100))), 20)
""",
}
_AFTER = '''\
def page(orders, size=20, number=1):
    """Pages are numbered from 1."""
    start = number * size
    return orders[start : start + size]
'''
_FINDING = claim(
    "orders.py",
    "start = number * size",
    "The first 20 orders are on no page",
    line=3,
    description="Pages are numbered from 1, so `page(orders)` starts at index 20. "
    "A customer with 20 orders or fewer sees an empty list.",
    recommendation="Subtract 1 from the page number.",
    replacement="    start = (number - 1) * size",
)


def reviewed(repo: Repository, panel: ScriptedPanel, workflow: Workflow) -> str:
    """The page of a pull request, as HTML, once the workflow has run on it."""
    repo.on_main(_BEFORE)
    repo.commit({"orders.py": _AFTER}, message="Page through the orders")
    panel.claims = [_FINDING]
    workflow.push(title="Page through the orders", body="Adds a page number to the list of orders.")
    workflow.run_all()
    (thread,) = workflow.pull.threads
    lines = _AFTER.splitlines()[: thread.line]
    markdown = MarkdownIt().enable("table")
    comment = BeautifulSoup(markdown.render(visible(thread.comments[0].body)), "html.parser")
    template = jinja2.Template(
        Path(__file__).with_name("picture.html.j2").read_text("utf-8"), autoescape=True
    )
    parts: Any = template.make_module({"lines": [], "summary": "", "comment": ""})
    for code in comment.select("code.language-suggestion"):
        code.parent.replace_with(BeautifulSoup(parts.suggestion(lines[-1], code.text), "html.parser"))
    return template.render(
        summary=markdown.render(workflow.summary), comment=comment, path=thread.path, lines=lines
    )


def words(page: str) -> list[str]:
    """What the picture shows, without what differs between runs: hashes, costs and times."""
    soup = BeautifulSoup(page, "html.parser")
    for details in soup.select("details:not(details details)"):
        details.replace_with(details.summary.text)
    return re.sub(r"\b[0-9a-f]{7,40}\b|\d+\.\d+|[\d,]+ ?(s|tokens)\b", "", soup.body.text).split()


def words_in_picture() -> list[str]:
    with Image.open(PICTURE) as image:
        return image.text["Description"].split()


class _Program:
    """What `Workflow` needs of the tests' `cli`."""

    monkeypatch = pytest.MonkeyPatch()

    def __call__(self, *arguments: str) -> Run:
        done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True)
        return Run(done.returncode, done.stdout, done.stderr)


def _page(folder: Path) -> str:
    repo, panel, path = Repository(folder / "shop"), ScriptedPanel(), os.environ["PATH"]
    with FakeGitHub(folder / "hub") as hub, FakeModel(panel) as model, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            patch.delenv(name)
        variables = {"PATH": path, "HOME": str(folder), "GITHUB_API_URL": hub.url, "GITHUB_TOKEN": hub.token}
        for name, value in (
            variables | {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": model.key}
        ).items():
            patch.setenv(name, value)
        repo.commit()
        repo.git("checkout", "-b", "feature")
        return reviewed(repo, panel, Workflow(repo, hub, _Program(), folder / "runner"))


def _draw(page: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(offline=True, device_scale_factor=2)
        tab.set_content(page)
        shot = tab.locator("main").screenshot()
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("Description", " ".join(words(page)))
    image = (
        Image.open(io.BytesIO(shot))
        .convert("RGB")
        .quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    )
    image.save(PICTURE, pnginfo=notes, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _draw(_page(Path(scratch)))
