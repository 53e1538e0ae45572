"""Tries a proposed setup once."""

from autoresearch.commands.context import CommandContext
from autoresearch.commands.plan.arguments import PlanArguments
from autoresearch.commands.plan.setups import Setup, SetupDraft, SetupOutcome, refusal
from autoresearch.commands.ratchet.attempts import Assessment
from autoresearch.commands.ratchet.readings import reading
from autoresearch.errors import UsageError
from autoresearch.progress import say
from autoresearch.repo.tree import Tree
from autoresearch.workspace.edit_policy import EditPolicy, files_named
from autoresearch.workspace.ignored_files import ignored_and_missing
from autoresearch.workspace.scripts import failure, run_script, transcript


def _scope_problem(setup: Setup, tree: Tree) -> str:
    try:
        scope = PlanArguments({"scope": ",".join(setup.scope)}).scope
    except UsageError as error:
        return error.problem
    policy = EditPolicy(scope, files_named(setup.verify, setup.guard))
    return "" if policy.editable(tree) else "The scope holds no file that the loop may edit."


def rehearse(setup: Setup, context: CommandContext) -> SetupDraft:
    workspace = context.require_workspace()
    if not setup.verify:
        return SetupDraft(setup, SetupOutcome.UNMEASURABLE, setup.explanation)
    if why := refusal(setup):
        return SetupDraft(setup, SetupOutcome.REFUSED, why)
    if why := _scope_problem(setup, workspace.target.head):
        return SetupDraft(setup, SetupOutcome.FAILED, why)
    known = {
        script.strip() for script in (*workspace.target.settings.commands.values(), *workspace.plan.tests)
    }
    barred = [name for name, script in setup.commands.items() if context.from_comment and script not in known]
    baseline = None
    if "Verify" not in barred:
        say("Running Verify")
        done = run_script(workspace.checkout, workspace.target.head, setup.verify)
        if isinstance(found := reading(done), Assessment):
            why = f"{found.why} {ignored_and_missing(workspace.checkout, transcript(done))}".rstrip()
            return SetupDraft(setup, SetupOutcome.FAILED, why, found.output)
        baseline = found
    if setup.guard and "Guard" not in barred:
        say("Running Guard")
        if not (done := run_script(workspace.checkout, workspace.target.head, setup.guard)).ok:
            missing = ignored_and_missing(workspace.checkout, transcript(done))
            why = f"{failure('Guard', done)} {missing}".rstrip()
            return SetupDraft(setup, SetupOutcome.FAILED, why, transcript(done), baseline)
    if barred:
        why = f"{' and '.join(barred)} {'were' if barred[1:] else 'was'} not run."
        return SetupDraft(setup, SetupOutcome.NOT_RUN, why, baseline=baseline)
    return SetupDraft(setup, SetupOutcome.WORKS, baseline=baseline)
