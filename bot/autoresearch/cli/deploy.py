"""`autoresearch ship --deploy`: the one place where a deployment can be approved."""

import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import typer
from rich.console import Console

from autoresearch.cli.questions import ask, at_a_terminal
from autoresearch.cli.results import print_chain
from autoresearch.cli.session import Session
from autoresearch.commands.arguments import Arguments
from autoresearch.commands.deploy.deployer import Deployer, DeployRequest, Operator
from autoresearch.commands.deploy.plan import DeployMode, DeployPlan
from autoresearch.commands.runner import CommandRun
from autoresearch.commands.steps import Step
from autoresearch.domain.usage import Usage
from autoresearch.errors import UsageError
from autoresearch.repo.user_repository import UserRepository
from autoresearch.reports import terminal
from autoresearch.review.options import ReviewOptions
from autoresearch.sandbox.screen import screen
from autoresearch.text.plaintext import loggable

_MODES = {
    "checklist-only": DeployMode.CHECKLIST,
    "dry-run": DeployMode.DRY_RUN,
    "rollback": DeployMode.ROLLBACK,
}
_FOR_THE_GATE = ("chain", "head", "format sarif")


def deploy_request(
    flags: Mapping[str, object],
    base: str | None,
    approve: str | None,
    options: ReviewOptions,
    arguments: Arguments,
) -> DeployRequest:
    given = [name for name, value in flags.items() if value]
    if "deploy" not in given:
        raise UsageError("That flag works only with --deploy.", "Add --deploy.")
    if unfit := [name for name in given if name in _FOR_THE_GATE]:
        raise UsageError(f"--deploy does not take --{unfit[0]}.", "Leave it out.")
    if len(modes := [name for name in given if name in (*_MODES, "auto-rollback")]) > 1:
        raise UsageError(f"--{modes[0]} and --{modes[1]} do not go together.", "Give one of them.")
    mode = next((_MODES[name] for name in modes if name in _MODES), DeployMode.SHIP)
    return DeployRequest(mode, base, approve, "auto-rollback" in given, options, arguments)


def _show_plan(session: Session, plan: DeployPlan) -> None:
    """Escaped but not redacted: a masked address would hide where the command goes."""
    lines = [f"\nCommit {plan.commit}", "These commands will run in its work tree, with your rights:"]
    for when, script in (*plan.commands, *(("on failure", script) for script in plan.fallback)):
        lines += [f"  {when:<10}  {line}" for line in script.strip("\n").split("\n")]
        if offence := screen(script):
            lines.append(f"  Warning: that command {offence}.")
    with session.paused():
        print(loggable("\n".join(lines)), file=sys.stderr)


def _confirms(session: Session, plan: DeployPlan) -> bool:
    if not at_a_terminal():
        return False
    with session.paused():
        try:
            return ask(f'Type "{plan.phrase}" to go on').strip() == plan.phrase
        except typer.Abort:
            return False


def run_deploy(request: DeployRequest, format: str, output_dir: Path | None) -> int:
    session = Session(format, output_dir)
    with UserRepository.containing(Path.cwd()) as git, session:
        operator = Operator(
            partial(terminal.show, console=Console(stderr=True, highlight=False)),
            partial(_show_plan, session),
            partial(_confirms, session),
        )
        deployer = Deployer(
            git,
            request,
            operator,
            session.models,
            session.executors,
            session.cache,
            session.parent(git.folder),
        )
        result = deployer.run()
    usage = deployer.review.usage if deployer.review else Usage()
    print_chain(session.chain(steps=[Step.of(CommandRun(result, usage, ""))]), format)
    session.say(f"Reports: {deployer.folder}")
    return result.exit_status
