import subprocess
import sys
from dataclasses import replace

import pytest

from autoresearch.model.access import Access
from autoresearch.model.errors import Cause
from autoresearch.model.store import FolderCache
from tests.fakes.model import ToolCall, in_order
from tests.model.support import GOOD, PREFIX, QUESTION, WITH_TOOLS, Verdict, failure

READ_APP = ToolCall("read_file", {"path": "app.py"})
ASK_WITHOUT_SENDING = """
import sys
from pathlib import Path
from autoresearch.settings.schema import ModelSettings
from autoresearch.model.access import Access
from autoresearch.model.client import Model
from tests.model.support import PREFIX, QUESTION, questions

from autoresearch.model.store import FolderCache
model = Model(ModelSettings(), Access("dummy", base_url=sys.argv[1]), cap=0, store=FolderCache(Path(sys.argv[2])))
stored, unaffordable = model.ask_all(PREFIX, [QUESTION, *questions(1)])
print(stored.score, unaffordable.cause, "anthropic" in sys.modules)
"""


@pytest.fixture
def ask(new_model, tmp_path):
    """Each question is asked in a run of its own, on one store."""

    def score(prefix=PREFIX, question=QUESTION, **options):
        return new_model(store=FolderCache(tmp_path / "answers"), **options).ask(prefix, question).score

    return score


def test_a_stored_answer_is_free_and_is_served_even_when_halted(fake, new_model, ask, tmp_path):
    ask()
    model = new_model(Access(base_url=fake.url), store=FolderCache(tmp_path / "answers"))
    assert failure(model, question=replace(QUESTION, text="New?")).cause is Cause.NO_KEY

    assert model.ask(PREFIX, QUESTION).score == 7
    assert (len(fake.requests), model.usage.calls) == (1, 0)


def test_a_run_that_sends_nothing_never_imports_the_sdk(fake, ask, tmp_path, pytestconfig):
    ask()
    command = [sys.executable, "-c", ASK_WITHOUT_SENDING, fake.url, tmp_path / "answers"]
    assert subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True) == "7 budget False\n"


class Annotated(Verdict):
    note: str = ""


@pytest.mark.parametrize(
    "change",
    [
        {"name": "claude-opus-5-6"},
        {"effort": "high"},
        {"prefix": replace(PREFIX, system="Other.")},
        {"prefix": replace(PREFIX, context="Other.")},
        {"prefix": replace(PREFIX, answer=Annotated)},
        {"prefix": WITH_TOOLS},
        {"question": replace(QUESTION, text="Other?")},
        {"question": replace(QUESTION, identity="analysis/other")},
    ],
)
def test_a_different_request_is_asked_again(fake, ask, change):
    fake.script = in_order({"score": 1}, {"score": 2})
    assert [ask(), ask(**change), ask()] == [1, 2, 1]


def test_another_address_is_asked_again(fake, ask):
    fake.script = in_order({"score": 1}, {"score": 2})
    assert [ask(), ask(access=Access(fake.key, base_url=fake.url + "/"))] == [1, 2]


def test_the_tree_matters_only_to_an_answer_that_read_it(fake, ask):
    other_tree = replace(WITH_TOOLS, tools_version="tree-2")
    fake.script = in_order(READ_APP, {"score": 1}, READ_APP, {"score": 2}, {"score": 3})
    assert [ask(WITH_TOOLS), ask(other_tree), ask(WITH_TOOLS)] == [1, 2, 1]

    unread = replace(QUESTION, text="From the diff alone?")
    assert [ask(WITH_TOOLS, unread), ask(other_tree, unread), len(fake.requests)] == [3, 3, 5]


def test_without_reuse_a_fresh_answer_replaces_the_stored_one(fake, ask):
    fake.script = in_order({"score": 1}, READ_APP, {"score": 2}, {"score": 3})
    scores = [ask(WITH_TOOLS, reuse=reuse) for reuse in (True, False, True, False, True)]
    assert (scores, len(fake.requests)) == ([1, 2, 2, 3, 3], 4)


def test_a_stored_answer_must_pass_the_check(fake, ask):
    fake.script = in_order(GOOD, {"score": 8})
    ask()
    assert ask(question=replace(QUESTION, check=lambda verdict: "Odd." if verdict.score % 2 else None)) == 8


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"\xff\xfe",
        b"[]",
        b'{"version": 1, "answer": "{}"}',
        b'{"version": 9, "answer": "{\\"score\\": 1}"}',
    ],
)
def test_a_damaged_entry_is_asked_again_and_mended(fake, ask, tmp_path, damage):
    ask()
    [entry] = (tmp_path / "answers").iterdir()
    entry.write_bytes(damage)
    assert [ask(), ask(), len(fake.requests)] == [7, 7, 2]


def test_an_unwritable_store_is_harmless(ask, tmp_path):
    (tmp_path / "answers").write_text("a file, not a folder")
    assert ask() == 7
