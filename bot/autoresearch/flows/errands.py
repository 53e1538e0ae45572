"""Runs the commands that are not gates."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from autoresearch.core.arguments import Arguments
from autoresearch.core.changes import Change
from autoresearch.core.errors import UsageError
from autoresearch.core.handoff import Handoff
from autoresearch.core.product import Product
from autoresearch.core.settings import Settings
from autoresearch.core.usage import Usage
from autoresearch.evidence.subject import Subject
from autoresearch.flows.evaluation import Checkpoints
from autoresearch.flows.laboratories import laboratory
from autoresearch.flows.models import model_for
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.subjects import read_subject
from autoresearch.flows.work_tree import read_work_tree
from autoresearch.lab.assignment import Assignment
from autoresearch.model.errors import setting
from autoresearch.repo.git import Git


@dataclass(frozen=True)
class Errand:
    command: str
    product: Product
    usage: Usage
    model: str
    notes: tuple[str, ...] = ()
    subject: Subject | None = None
    evals: int | None = None


def grammar(command: str) -> type[Arguments]:
    module = import_module(f"autoresearch.commands.{command}.arguments")
    found: type[Arguments] = getattr(module, f"{command.capitalize()}Arguments")
    return found


def work_tree_subject(git: Git, runtime: Runtime) -> Subject:
    """The repository as it stands, uncommitted work included, with no change."""
    tree = read_work_tree(git)
    return read_subject(Change(tree.oid, git.commit("HEAD") or "", ()), tree, tree, "", runtime, Options())


def _with_scripts(arguments: Arguments, settings: Settings, *, from_comment: bool) -> Arguments:
    """Puts the settings' commands in place of their names."""
    values = dict(arguments.values)
    for key in values.keys() & set(arguments.scripts):
        name = values[key].strip().strip("`")
        if name in settings.commands:
            values[key] = settings.commands[name]
        elif from_comment and values[key] not in (*settings.commands.values(), settings.regression.test):
            known = ", ".join(f"`{name}`" for name in settings.commands)
            raise UsageError(
                f"A comment cannot give a shell command, and `{key}` names none in {setting('commands')}.",
                f"Choose from {known}." if known else "Add it there, on the base branch.",
            )
    return replace(arguments, values=values)


def run_errand(
    arguments: Arguments,
    subject: Subject | None,
    runtime: Runtime,
    *,
    thread: str = "",
    reuse: bool = True,
    handoff: Handoff | None = None,
    table: str = "",
) -> Errand:
    """A `thread` means that a comment asked for it."""
    settings = arguments.applied_to(subject.settings if subject else Settings())
    subject = replace(subject, settings=settings) if subject else None
    arguments = _with_scripts(arguments, settings, from_comment=bool(thread))
    model = model_for(settings, runtime, Standing(), reuse=reuse)
    run: Callable[[Any, Assignment], Product] = import_module(
        f"autoresearch.commands.{arguments.command}.command"
    ).run
    with laboratory(subject, runtime) if subject else nullcontext() as lab:
        assignment = Assignment(
            model,
            runtime.progress,
            subject,
            thread,
            lab,
            handoff,
            bool(thread),
            table=table,
            issues=runtime.issues,
        )
        if arguments.evals is None or arguments.command == "evals":
            product = run(arguments, assignment)
        else:
            checkpoints = Checkpoints(arguments.evals, runtime.progress)
            product = checkpoints.summed_up(run(arguments, replace(assignment, checkpoint=checkpoints)))
    notes = (model.price_note,) if model.price_note and model.usage.calls else ()
    return Errand(
        arguments.command, product, model.usage, settings.model.name, notes, subject, arguments.evals
    )
