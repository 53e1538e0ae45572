"""Runs the commands that are not gates."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from autoresearch.core.arguments import Arguments
from autoresearch.core.changes import Change
from autoresearch.core.product import Product
from autoresearch.core.settings import Settings
from autoresearch.core.usage import Usage
from autoresearch.evidence.assignment import Assignment
from autoresearch.evidence.subject import Subject
from autoresearch.flows.models import model_for
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.subjects import read_subject
from autoresearch.repo.git import Git
from autoresearch.repo.tree import Tree
from autoresearch.repo.worktree import snapshot


@dataclass(frozen=True)
class Errand:
    command: str
    product: Product
    usage: Usage
    model: str
    notes: tuple[str, ...] = ()


def work_tree_subject(git: Git, runtime: Runtime) -> Subject:
    """The repository as it stands, uncommitted work included, with no change."""
    tree = Tree(git, snapshot(git))
    return read_subject(Change(tree.oid, git.commit("HEAD") or "", ()), tree, tree, "", runtime, Options())


def run_errand(
    arguments: Arguments, subject: Subject | None, runtime: Runtime, *, thread: str = "", reuse: bool = True
) -> Errand:
    settings = subject.settings if subject else arguments.applied_to(Settings())
    model = model_for(settings, runtime, Standing(), reuse=reuse)
    run: Callable[[Any, Assignment], Product] = import_module(
        f"autoresearch.commands.{arguments.command}.command"
    ).run
    product = run(arguments, Assignment(model, runtime.progress, subject, thread))
    notes = (model.price_note,) if model.price_note and model.usage.calls else ()
    return Errand(arguments.command, product, model.usage, settings.model.name, notes)
