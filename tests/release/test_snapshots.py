"""What users see. Change a snapshot only on purpose: run this file with --snapshot-update, and read the diff."""

import re

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.release.project import LATEST, MEAN, OUTSIDE_DIFF, ROUNDING, switch
from tests.support.harness import visible

# The price follows the length of the prompts, and which call reached the prompt cache first.
CHANGING = {r"http://127\.0\.0\.1:\d+": "https://github.example", r"\$\d+\.\d+": "$0.00"}


class Text(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


class Markdown(Text):
    file_extension = "md"


def steady(text):
    for pattern, replacement in CHANGING.items():
        text = re.sub(pattern, replacement, text)
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


@pytest.fixture(params=["blocked", "clean"])
def status(request, repo, panel):
    """Makes that change, and returns the exit status that it deserves."""
    blocked = request.param == "blocked"
    switch(repo, "first-push" if blocked else "clean")
    repo.git("branch", "--force", "main", "start")
    panel.claims = [ROUNDING, OUTSIDE_DIFF, MEAN | {"severity": "LOW"}, LATEST] if blocked else []
    return int(blocked)


def test_terminal(status, cli, model, monkeypatch, snapshot):
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    run = cli.as_typed("review")
    assert run.status == status
    assert steady(run.out) == snapshot(extension_class=Text)


def test_comments(status, workflow, snapshot):
    workflow.gates = ""
    assert workflow.run().status == status
    assert steady(workflow.summary) == snapshot(name="summary", extension_class=Markdown)
    threads = {(thread.path, thread.line): visible(thread.comment.body) for thread in workflow.pull.threads}
    assert bool(threads) == bool(status)
    for name, place in {"inline": ("billing/invoice.py", 6), "scanner": ("billing/search.py", 5)}.items():
        if threads:
            assert steady(threads[place]) == snapshot(name=name, extension_class=Markdown)
