"""Proposes and tries setups until one works."""

from autoresearch.commands.context import CommandContext
from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.planner import Planner
from autoresearch.commands.plan.rehearsal import rehearse
from autoresearch.commands.plan.report import product_of
from autoresearch.commands.plan.setups import SetupDraft, is_settled
from autoresearch.commands.result import CommandResult
from autoresearch.errors import UnavailableError, UsageError
from autoresearch.progress import say


def run(arguments: PlanArguments, context: CommandContext) -> CommandResult:
    if not (goal := arguments.text("goal")):
        raise UsageError(
            "There is no goal to plan for.", 'Give one, as in `autoresearch plan "Make parsing faster"`.'
        )
    workspace = context.require_workspace()
    drafts: list[SetupDraft] = []
    try:
        workspace.checkout.hold(workspace.target.head)  # so that nothing is spent where nothing can run
        planner = Planner(arguments, context)
        while not is_settled(drafts):
            say(f"Writing proposal {len(drafts) + 1}")
            drafts.append(rehearse(planner.propose(drafts), context))
    except UnavailableError as error:
        return product_of(goal, workspace.target.change.head, drafts, error)
    return product_of(goal, workspace.target.change.head, drafts, None)
