"""`autoresearch demo`: a real review of a small shop, whose newest branch has real faults."""

import os
import secrets
import shlex
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from autoresearch.cli.session import Session
from autoresearch.core.settings import Settings
from autoresearch.flows.local import review_change
from autoresearch.flows.runtime import Options
from autoresearch.flows.steps import Step
from autoresearch.repo.git import Git

_COMMITS = (
    ("main", "before", "Start the shop"),
    ("discounts", "after", "Add discounts, order search and card payments"),
)
_APART_FROM_THE_USERS_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Autoresearch demo" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "demo@example.com" for who in ("AUTHOR", "COMMITTER")},
}


def _made_up_key() -> bytes:
    """In the form of a real one. It is made here so that no scanner finds it in our own files."""
    return b"sk_live_" + secrets.token_hex(12).encode()


def _build(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    git = Git(folder)
    git.run("init", "--quiet", env=_APART_FROM_THE_USERS_GIT)
    for branch, stage, message in _COMMITS:
        # The samples end in .txt so that no tool takes their faults for ours.
        for sample in files(__package__).joinpath(stage).iterdir():
            (folder / sample.name.removesuffix(".txt")).write_bytes(
                sample.read_bytes().replace(b"@KEY@", _made_up_key())
            )
        for command in (("checkout", "-b", branch), ("add", "--all"), ("commit", "--message", message)):
            git.run(*command, env=_APART_FROM_THE_USERS_GIT)


def _with_our_python(settings: Settings) -> Settings:
    """The sample has its own small test runner, so the demo needs nothing installed."""
    return settings.but(
        regression=settings.regression.but(test=f"{shlex.quote(sys.executable)} run_tests.py")
    )


def run_demo() -> None:
    with Session() as session:
        folder = session.runtime.cache / "demo"
        _build(folder)
        session.say(
            f"Built a sample repository in {folder}. Reviewing its branch `discounts` against `main`."
        )
        no_key = "It needs a model. Set ANTHROPIC_API_KEY and run the demo again to see its findings."
        options = Options(
            model_off="" if session.runtime.access.secret else no_key,
            incremental=False,
            reuse_answers=False,
            adjust=_with_our_python,
        )
        with Git(folder) as git:
            outcome = review_change(git, "main", "discounts", session.runtime, options)
            status = session.finish(Step("review", "demo", outcome), folder)
        session.say(f"`autoresearch review` would exit with status {status}.")
