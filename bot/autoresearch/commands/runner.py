"""Runs the commands that are not gates."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

from autoresearch.commands.arguments import Arguments
from autoresearch.commands.context import CommandContext
from autoresearch.commands.evals.checkpoints import Checkpoints
from autoresearch.commands.result import CommandResult, RunProgress
from autoresearch.domain.issues import Issues
from autoresearch.domain.usage import Usage
from autoresearch.errors import UsageError
from autoresearch.model.errors import setting
from autoresearch.model.factory import ModelFactory
from autoresearch.repo.target import ReviewTarget
from autoresearch.sandbox.executors import Executors
from autoresearch.sandbox.user_data import check_mounts
from autoresearch.settings.schema import Settings
from autoresearch.state.handoff import Handoff
from autoresearch.workspace.workspace import Workspace


@dataclass(frozen=True)
class CommandRun:
    output: CommandResult
    usage: Usage
    model: str
    notes: tuple[str, ...] = ()
    target: ReviewTarget | None = None
    workspace: Workspace | None = None
    """Left open for the next command of its chain, which saves that a set-up. The chain closes it."""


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
                f"A comment cannot give a shell command, and the value of `{key}` is not a name in "
                f"{setting('commands')}.",
                f"Choose from {known}." if known else "Add it there, on the base branch.",
            )
    return replace(arguments, values=values)


def _footing(target: ReviewTarget) -> object:
    return target.head.oid, target.base.oid, target.change, target.settings


def run_command(
    arguments: Arguments,
    target: ReviewTarget | None,
    models: ModelFactory,
    executors: Executors,
    *,
    thread: str = "",
    issues: Issues = tuple,
    reuse: bool = True,
    handoff: Handoff | None = None,
    table: str = "",
    inherited: Workspace | None = None,
    watch: Callable[[RunProgress], None] | None = None,
) -> CommandRun:
    """A `thread` means that a comment asked for it. `inherited` is used if it is of the same code."""
    settings = arguments.applied_to(target.settings if target else Settings())
    target = replace(target, settings=settings) if target else None
    arguments = _with_scripts(arguments, settings, from_comment=bool(thread))
    model = models.client(settings, reuse=reuse)
    run: Callable[[Any, CommandContext], CommandResult] = import_module(
        f"{__package__}.{arguments.command}.command"
    ).run
    with ExitStack() as cleanup:
        workspace = None
        if target:
            check_mounts(executors.mounts, target.head.git.folder)
            fits = inherited and _footing(inherited.target) == _footing(target)
            workspace = cleanup.enter_context(
                inherited if inherited and fits else Workspace(target, executors)
            )
        context = CommandContext(
            model,
            target,
            thread,
            workspace,
            handoff,
            table=table,
            issues=issues,
            watch=watch,
            command=arguments.command,
        )
        if arguments.evals is None or arguments.command == "evals":
            result = run(arguments, context)
        else:
            checkpoints = Checkpoints(arguments.evals)
            result = checkpoints.add_summary(run(arguments, replace(context, checkpoint=checkpoints)))
        if hands_on := (arguments.command, *arguments.chain[:1]) == ("debug", "fix"):
            cleanup.pop_all()
    left_open = workspace if hands_on else None
    return CommandRun(result, model.usage, settings.model.name, tuple(model.notes), target, left_open)
