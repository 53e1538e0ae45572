"""Tries a proposed setup once."""

from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.setups import Draft, Outcome, Setup, refusal
from autoresearch.core.errors import UsageError
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.ratchet.attempts import Ruling
from autoresearch.lab.ratchet.fence import Fence, files_named
from autoresearch.lab.ratchet.readings import reading
from autoresearch.lab.scripts import failure, run_script, transcript


def _scope_problem(setup: Setup, assignment: Assignment) -> str:
    try:
        scope = PlanArguments({"scope": ",".join(setup.scope)}).scope
    except UsageError as error:
        return error.problem
    if Fence(scope, files_named(setup.verify, setup.guard)).editable(assignment.laboratory().subject.head):
        return ""
    return "The scope holds no file that the loop may edit."


def rehearse(setup: Setup, assignment: Assignment) -> Draft:
    lab = assignment.laboratory()
    if not setup.verify:
        return Draft(setup, Outcome.UNMEASURABLE, setup.reasoning)
    if why := refusal(setup):
        return Draft(setup, Outcome.REFUSED, why)
    if why := _scope_problem(setup, assignment):
        return Draft(setup, Outcome.FAILED, why)
    known = {script.strip() for script in (*lab.subject.settings.commands.values(), *lab.plan.tests)}
    barred = [
        name for name, script in setup.commands.items() if assignment.from_comment and script not in known
    ]
    baseline = None
    if "Verify" not in barred:
        assignment.progress("Running Verify")
        found = reading(run_script(lab.bench, lab.subject.head, setup.verify))
        if isinstance(found, Ruling):
            return Draft(setup, Outcome.FAILED, found.why, found.output)
        baseline = found
    if setup.guard and "Guard" not in barred:
        assignment.progress("Running Guard")
        if not (done := run_script(lab.bench, lab.subject.head, setup.guard)).ok:
            return Draft(setup, Outcome.FAILED, failure("Guard", done), transcript(done), baseline)
    if barred:
        why = f"{' and '.join(barred)} {'were' if barred[1:] else 'was'} not run."
        return Draft(setup, Outcome.NOT_RUN, why, baseline=baseline)
    return Draft(setup, Outcome.WORKS, baseline=baseline)
