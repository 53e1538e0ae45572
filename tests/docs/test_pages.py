"""The manual's links, tables, YAML and slash commands, against the product."""

import os
import re
import runpy
import shutil
import subprocess

import pytest
import typer.main
import yaml

from autoresearch.cli.main import app
from autoresearch.cli.workflow_file import WORKFLOW_PATH, faults
from autoresearch.commands.catalogue import BARE
from autoresearch.commands.learn.references import ReferenceKind, anchors, references
from autoresearch.domain.comments import CommentEvent
from autoresearch.pull_request.comments import command
from autoresearch.settings.file import parse_settings
from autoresearch.settings.schema import Settings
from tests.docs.manual import BLOCKS, PAGES, ROOT, SPANS, table

CLI = typer.main.get_command(app).commands
FLAGS = {
    name: {flag for p in command.params for flag in p.opts if flag[:2] == "--"}
    for name, command in CLI.items()
}
YAML = [(page, text) for page, language, text in BLOCKS if language == "yaml"]
WORKFLOWS = [text for _, text in YAML if re.search(r"(?m)^jobs:", text)]


def links(page):
    """The file and the anchor of each link within the project."""
    for link in references(PAGES[page]):
        if link.kind is ReferenceKind.LINK and "://" not in link.target:
            name, _, anchor = link.target.partition("#")
            path = (ROOT / page).parent / name if name else ROOT / page
            yield os.path.relpath(path, ROOT), anchor


def order(body):
    return command.read_command(CommentEvent(id=1, author="ann", body=body, on_pull=True))


def test_every_link_leads_somewhere():
    broken = [
        (page, name, anchor)
        for page in PAGES
        for name, anchor in links(page)
        if not (ROOT / name).exists() or (anchor and anchor not in anchors(PAGES[name]))
    ]
    assert broken == []


def test_the_readme_names_every_command():
    spans = [span.removeprefix("autoresearch ") for page, span in SPANS if page == "README.md"]
    assert CLI.keys() - {"demo", *spans} == set()


def test_the_index_links_every_page():
    assert PAGES.keys() - {name for name, _ in links("docs/index.md")} == {"docs/index.md"}


def test_no_example_hides_in_a_block_that_nothing_checks():
    for page, language, text in BLOCKS:
        assert language in (
            "sh",
            "console",
            "yaml",
            "text",
            "markdown",
            "python",
            "diff",
            "json",
            "mermaid",
        ), (page, text)
        assert language != "console" or text.startswith("$ "), (page, text)
        if language in ("text", "markdown"):
            assert not re.search(r"(?m)^(\$|autoresearch|python3?|pip) ", text), (page, text)


def test_commands_that_are_mentioned_in_passing_exist():
    mentions = [span.split()[1:] for _, span in SPANS if re.match(r"autoresearch [\w-]", span)]
    assert mentions
    for words in mentions:
        flags = FLAGS[BARE if words[0].startswith("--") else words[0]]
        assert {word for word in words if word.startswith("--")} <= flags | {"--version", "--help"}, words


def test_slash_commands_are_understood():
    texts = [text for _, text in SPANS] + [text for *_, text in BLOCKS]
    comments = [text for text in texts if text.startswith("/autoresearch ")]
    assert any("\n" in comment for comment in comments)
    for comment in comments:
        understood = order(comment)
        assert understood.name == comment.split()[1]
        keys = re.findall(r"(?m)--(\w+) \w|^(\w+): ", comment)
        assert all("".join(key).lower() in understood.arguments.values for key in keys), comment


def test_the_table_of_slash_commands_is_complete():
    forms = [
        form
        for row in table("docs/reference/comments.md", "Command")
        for form in re.findall("`(.+?)`", row[0])
    ]
    understood = [order(f"/autoresearch {re.sub(r'[][]', '', form)}").name for form in forms]
    assert understood == [form.split()[0] for form in forms]
    assert set(understood) == set(command.COMMANDS)


def test_settings_examples_are_valid():
    blocks = [(page, text) for page, text in YAML if text not in WORKFLOWS]
    inline = [
        (page, span)
        for page, span in SPANS
        if span.partition(": ")[0] in Settings.model_fields and ": " in span
    ]
    assert blocks and inline
    for page, text in (*blocks, *inline):
        assert parse_settings(text, page) != Settings(), (page, text)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
@pytest.mark.parametrize("text", WORKFLOWS, ids=lambda text: text.partition("\n")[0])
def test_workflow_examples_pass_actionlint(text):
    # As a local action, ours has its inputs checked too. actionlint finds it from the file's name.
    text = re.sub(r"OWNER/autoresearch/?(\S*)@COMMIT", r"./\1", text)
    command = ["actionlint", "-stdin-filename", ROOT / WORKFLOW_PATH, "-"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, cwd=ROOT)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_reference_is_generated_from_the_present_code():
    files = runpy.run_path(ROOT / "docs/generate.py")["generated"]()
    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run `python docs/generate.py`, and commit what it changes."


def test_our_own_workflows_never_run_a_pull_requests_copy_of_the_action():
    trusted = (
        "${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}",
        "${{ github.event.repository.default_branch }}",
    )
    texts = [path.read_text() for path in ROOT.glob(".github/workflows/*.yml")]
    jobs = [job["steps"] for text in texts for job in yaml.safe_load(text)["jobs"].values()]
    guarded = [steps for steps in jobs if re.search(r"secrets\.|'uses': '\./", str(steps))]
    assert guarded
    for checkout, *others in guarded:
        assert checkout["with"]["ref"] in trusted
        assert not any("run" in step or "checkout" in step["uses"] for step in others)


def test_our_own_set_up_is_sound():
    assert faults((ROOT / WORKFLOW_PATH).read_text()) == []
    assert parse_settings((ROOT / ".github/autoresearch.yml").read_text(), "ours").regression.test
