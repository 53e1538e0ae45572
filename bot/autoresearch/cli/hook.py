"""Works out what the pre-commit tool is asking about."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from autoresearch.cli.review import review_locally, review_options
from autoresearch.cli.session import Session
from autoresearch.commands.predict.arguments import PredictArguments
from autoresearch.errors import UsageError
from autoresearch.repo.history import contains
from autoresearch.repo.staged import staged_tree
from autoresearch.repo.tree import Tree
from autoresearch.repo.user_repository import UserRepository
from autoresearch.repo.worktree import empty_tree

_RUNNER = re.compile(r"(?:-m)?pre[-_]commit(?:\.exe|-[\d.]+\.pyz)?")
# As argparse reads it: abbreviated, or among other short flags.
_ALL_FILES = re.compile(r"--a[-a-z]*|-v*av*")


def _has_staged_change() -> bool:
    """A merge is one, even if its conflicts were all resolved our way."""
    with UserRepository.containing(Path.cwd()) as git:
        head = Tree(git, git.commit("HEAD") or empty_tree(git))
        return bool(git.commit("MERGE_HEAD") or staged_tree(git).differences(head))


def _asks_for_every_file() -> bool:
    """pre-commit tells a hook nothing of `--all-files`, so its own command line is read."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            words = process.cmdline()
            for at, word in enumerate(words):
                if _RUNNER.fullmatch(Path(word).name) and words[at + 1 : at + 2] == ["run"]:
                    return any(map(_ALL_FILES.fullmatch, words[at + 1 :]))
    return False


def _start_of_push(base: str, head: str) -> str:
    """After a rebase or a merge the range also holds others' commits, which the remote's main branch has."""
    remote = os.environ.get("PRE_COMMIT_REMOTE_NAME")
    with UserRepository.containing(Path.cwd()) as git:
        for main in (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master")):
            if git.commit(main):
                fork = git.text("merge-base", "--end-of-options", main, head, ok=(0, 1))
                return main if fork and not contains(git, base, fork) else base
    return base


def run_hook(gates: str, no_model: bool, given: Mapping[str, str | None]) -> int:
    """pre-commit runs a hook only if it has files for it.

    Those are a range's, or the staged ones, or else all of them, as for `--all-files` or a first push.
    """
    base, head = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    pushed = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")
    if base and head and pushed:
        base = _start_of_push(base, head)
    staged = not (head or pushed) and _has_staged_change() and not _asks_for_every_file()
    if head or staged:
        options = review_options("review", gates, no_model=no_model, staged=staged)
        return review_locally(Session(), PredictArguments.parse(given), base, head, options)
    if not no_model:
        raise UsageError(
            "pre-commit asked for every file, and the model would be paid to read them all.",
            "Skip this hook for now with SKIP=autoresearch-model, or run `autoresearch security --scope .`.",
        )
    options = review_options("security", "security", no_model=True)
    return review_locally(Session(), PredictArguments.parse({**given, "scope": "."}), None, pushed, options)
