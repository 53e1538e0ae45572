"""Turns a goal into the orchestrator's first state, with its predicate pinned."""

import re

from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.chains.conversions import Input
from autoresearch.commands.orchestrator.archetypes import may_have_parts
from autoresearch.commands.orchestrator.arguments import LOOP_KEYS, OrchestratorArguments
from autoresearch.commands.orchestrator.derivation import derive_acceptance, derive_check, derive_parts
from autoresearch.commands.orchestrator.predicates import target_in
from autoresearch.commands.requests import names_only_checks
from autoresearch.commands.runner import CommandRun
from autoresearch.domain.goals import Archetype, Direction, GoalPart, PartKind, Predicate, PredicateKind
from autoresearch.domain.results import Result
from autoresearch.errors import UnavailableError
from autoresearch.model.client import Model
from autoresearch.progress import say
from autoresearch.repo.commits import commit_of, commit_tree
from autoresearch.state.goal import GoalState, check_scripts
from autoresearch.workspace.loading import check_tests_load
from autoresearch.workspace.workspace import Workspace

_NOT_TESTS = re.compile(
    r"\b(?:lint\w*|typ(?:es?|ing|echeck\w*)|mypy|pyright|tsc|ruff|eslint|clippy|vet|warnings?)\b",
    re.IGNORECASE,
)
_THE_TESTS = re.compile(r"\b(?:tests?|suite|ci|build|green|red)\b", re.IGNORECASE)
# The tests pass before these have begun, so they start with every part unmet.
_UNMEASURED = (Archetype.CHANGE_CODE, Archetype.WRITE_TESTS)
_UNITS = "If the goal names a target, Verify must print the metric in that target's unit."


def _check_predicate(arguments: OrchestratorArguments, workspace: Workspace, model: Model) -> Predicate:
    goal, named = arguments.text("goal"), workspace.target.settings.commands
    if given := arguments.text("predicate"):
        return Predicate(kind=PredicateKind.COMMAND, command=named.get(given, given))
    if arguments.archetype is Archetype.FIX_BROKEN and not re.search(r"\btests?\b", goal, re.IGNORECASE):
        words = re.findall(r"[\w-]+", goal.lower())
        if script := next((script for name, script in named.items() if name.lower() in words), ""):
            return Predicate(kind=PredicateKind.COMMAND, command=script)
        if _NOT_TESTS.search(goal):
            workspace.checkout.hold(workspace.target.head)  # so that nothing is spent where nothing can run
            return Predicate(kind=PredicateKind.COMMAND, command=derive_check(goal, workspace, model))
    if not workspace.plan.tests:
        raise UnavailableError(
            "No tests were found to judge this goal.", "Set `regression.test`, or give `--predicate`."
        )
    check_tests_load(workspace, goal)
    return Predicate(kind=PredicateKind.TESTS, command="\n".join(workspace.plan.tests))


def _metric_predicate(arguments: OrchestratorArguments, chain: Chain) -> tuple[Predicate, dict[str, str]]:
    given = {key: arguments.text(key) for key in LOOP_KEYS if arguments.text(key)}
    wishes = [
        f"Use this {key}: {given[key]}" for key in ("metric", "direction", "verify", "guard") if key in given
    ]
    step = chain.run(
        "plan", Input(given | {"context": "\n".join([given.get("context", ""), *wishes, _UNITS])})
    )
    assert isinstance(step.done, CommandRun)
    if step.result is not Result.PASS:
        raise UnavailableError("No way was found to measure this goal.", step.done.output.reason)
    summary = step.handoff.summary
    loop = given | {key: str(summary[key]) for key in LOOP_KEYS if summary.get(key)}
    baseline, direction = float(summary["baseline"]), Direction(loop["direction"])
    target = target_in(arguments.text("goal"), baseline, direction)
    predicate = Predicate(
        kind=PredicateKind.METRIC,
        command=loop["verify"],
        direction=direction,
        baseline=baseline,
        target=target,
    )
    return predicate, loop


def _parts(
    arguments: OrchestratorArguments, predicate: Predicate, workspace: Workspace, model: Model
) -> tuple[GoalPart, ...]:
    """There are none where the predicate is the whole goal."""
    archetype, goal, given = arguments.archetype, arguments.text("goal"), arguments.text("predicate")
    is_new = archetype in (Archetype.BUILD_FEATURE, *_UNMEASURED) and not given
    if archetype is Archetype.EXPLORE:
        return ()
    if may_have_parts(goal):
        return derive_parts(goal, None if is_new else predicate, model)
    is_fault = archetype is Archetype.FIX_BROKEN and not given
    if is_new or (is_fault and not names_only_checks(goal, workspace.target.settings.commands)):
        kind = PartKind.TESTS if archetype is Archetype.WRITE_TESTS else PartKind.CHANGE
        return (GoalPart(text=goal, kind=kind),)
    return ()


def first_state(
    arguments: OrchestratorArguments, chain: Chain, workspace: Workspace, model: Model
) -> GoalState:
    archetype, goal, head = arguments.archetype, arguments.text("goal"), workspace.target.head
    base = incumbent = commit_of(head, workspace.target.change.head)
    loop = {"guard": arguments.text("guard"), "iterations": arguments.text("iterations")}
    if archetype is Archetype.HARDEN:
        predicate = Predicate(
            kind=PredicateKind.FINDINGS,
            command=f"autoresearch security --scope '{','.join(arguments.scope) or '**'}'",
        )
    elif archetype is Archetype.EXPLORE:
        predicate = Predicate(kind=PredicateKind.STAGES, command="autoresearch probe --chain scenario,plan")
    elif archetype is Archetype.OPTIMIZE_METRIC:
        predicate, loop = _metric_predicate(arguments, chain)
    else:
        predicate = _check_predicate(arguments, workspace, model)
    parts = _parts(arguments, predicate, workspace, model)
    if archetype is Archetype.BUILD_FEATURE and predicate.kind is PredicateKind.TESTS:
        tree, path = derive_acceptance(goal, workspace, model)
        incumbent = commit_tree(tree, base, f"Add acceptance tests in {path}")
        say(f"Wrote acceptance tests in {path}; `git show {incumbent[:12]}` shows them")
    state = GoalState(
        goal=goal,
        archetype=archetype,
        predicate=predicate,
        ship="ship" in (*archetype.pipeline, *arguments.chain),
        # The tests may pass and the fault that the goal names still be there.
        gaps=int(
            archetype is Archetype.FIX_BROKEN
            and predicate.kind is PredicateKind.TESTS
            and not _THE_TESTS.search(goal)
        ),
        max_cycles=arguments.max_cycles,
        scope=arguments.text("scope"),
        loop={key: value for key, value in loop.items() if value},
        parts=parts,
        checked=base if archetype in _UNMEASURED else "",
        base=base,
        incumbent=incumbent,
    )
    return check_scripts(state)
