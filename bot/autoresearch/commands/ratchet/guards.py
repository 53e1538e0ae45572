"""A guard says whether an attempt that is better has also left the project working."""

from collections.abc import Callable
from typing import NamedTuple

from autoresearch.repo.tree import Tree
from autoresearch.workspace.scripts import failure, run_script, transcript
from autoresearch.workspace.workspace import Workspace


class Objection(NamedTuple):
    why: str
    output: str
    """For the model."""


Guard = Callable[[Tree], Objection | None]


def command_guard(workspace: Workspace, script: str, seconds: float | None = None) -> Guard:
    def guard(tree: Tree) -> Objection | None:
        done = run_script(workspace.checkout, tree, script, seconds)
        return None if done.ok else Objection(failure("Guard", done), transcript(done))

    return guard
