"""Proposes and tries setups until one works."""

from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.planner import Planner
from autoresearch.commands.plan.rehearsal import rehearse
from autoresearch.commands.plan.report import product_of
from autoresearch.commands.plan.setups import Draft, is_settled
from autoresearch.core.errors import UnavailableError, UsageError
from autoresearch.core.product import Product
from autoresearch.lab.assignment import Assignment


def run(arguments: PlanArguments, assignment: Assignment) -> Product:
    if not (goal := arguments.text("goal")):
        raise UsageError(
            "There is no goal to plan for.", 'Give one, as in `autoresearch plan "Make parsing faster"`.'
        )
    lab = assignment.laboratory()
    drafts: list[Draft] = []
    try:
        lab.bench.hold(lab.subject.head)  # so that nothing is spent where nothing can run
        planner = Planner(arguments, assignment)
        while not is_settled(drafts):
            assignment.progress(f"Writing proposal {len(drafts) + 1}")
            drafts.append(rehearse(planner.propose(drafts), assignment))
    except UnavailableError as error:
        return product_of(goal, lab.subject.change.head, drafts, error)
    return product_of(goal, lab.subject.change.head, drafts, None)
