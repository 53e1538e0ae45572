"""What the orchestrator says before it starts, and when it ends."""

from autoresearch.commands.orchestrator.routing import PATIENCE, GoalStatus, predicate_holds, stages
from autoresearch.commands.result import CommandResult, Proposal, redacted_line
from autoresearch.domain.results import Result
from autoresearch.state.goal import Effect, GoalState
from autoresearch.state.handoff import Handoff
from autoresearch.text.markdown import code, fenced
from autoresearch.text.plaintext import count, printable, table
from autoresearch.text.redaction import redact
from autoresearch.text.templates import Templates

_TEMPLATES = Templates(__package__, "templates")
_RESULTS = {
    None: Result.PASS,
    GoalStatus.CONVERGED: Result.PASS,
    GoalStatus.EXPLORED: Result.PASS,
    GoalStatus.BLOCKED: Result.INCOMPLETE,
}
_RESUME = "To continue, run it with `--resume` and this run's folder."


def _with_command(label: str, command: str, ending: str = "") -> str:
    """A code span would join the lines of a script."""
    if "\n" in (shown := printable(redact(command)).strip()):
        return f"{label}: this script {ending}".rstrip() + f"\n\n{fenced(shown)}"
    return f"{label}: {code(shown)} {ending}".rstrip()


def terms(state: GoalState) -> list[str]:
    """What the user confirms."""
    predicate = state.predicate
    guard = [_with_command("Guard", state.loop["guard"])] if state.loop.get("guard") else []
    return [
        f"Archetype: {state.archetype}, as a loop over {', '.join(state.archetype.pipeline)}",
        _with_command("Done when", predicate.command, predicate.expected),
        *(f"Part {n}: {redacted_line(part.text, 300)}" for n, part in enumerate(state.parts, 1)),
        *guard,
        f"Then: {'the ship gate, which deploys nothing' if state.ship else 'stop'}",
    ]


def _part_rows(state: GoalState) -> list[tuple[str, str, str]]:
    """A verdict on an earlier commit says nothing of this one."""
    texts = ((redacted_line(part.text, 300), part) for part in state.parts)
    if not state.is_checked:
        return [(text, "not checked", "") for text, _ in texts]
    return [(text, "met" if part.met else "unmet", part.note) for text, part in texts]


def _reason(state: GoalState, ending: GoalStatus | None) -> str:
    left = "an unknown number of" if state.units is None else f"{state.units:g}"
    cycles = count(len(state.hops), "cycle")
    usual = count(len(stages(state.archetype)) + 2 * bool(state.parts), "cycle")
    stuck = next((hop.note for hop in state.hops[-1:] if hop.effect in (Effect.BLOCKED, Effect.FAILED)), "")
    if ending is GoalStatus.PLATEAU and state.unmet and predicate_holds(state):
        return f"The goal is not met. Unmet: {len(state.unmet)} of {count(len(state.parts), 'part')}."
    return {
        None: f"Units left: {'unknown' if state.units is None else left}. Expect about {usual}, "
        f"and at most {state.max_cycles}. Nothing more was run.",
        GoalStatus.CONVERGED: f"The goal is met after {cycles}."
        if state.hops
        else "The goal is met already.",
        GoalStatus.EXPLORED: "It only explored, and changed nothing. What it found is in the run folder. "
        "To have code changed, say what should change, or give `--archetype`.",
        GoalStatus.PLATEAU: f"The goal is not met: {PATIENCE} cycles brought no net gain, "
        f"with {left} units left.",
        GoalStatus.CEILING: f"It reached the limit of {cycles}, with {left} units left. "
        f"{_RESUME} Give it a higher `--max-cycles`.",
        GoalStatus.BLOCKED: f"{stuck or 'What is left cannot be measured.'} {_RESUME}",
    }[ending]


def build_result(state: GoalState, ending: GoalStatus | None) -> CommandResult:
    """No `ending` is a dry run."""
    reason, parts = _reason(state, ending), _part_rows(state)
    page = _TEMPLATES.render(
        "summary.md.j2",
        ending=ending,
        reason=reason,
        terms=terms(state.but(parts=())),
        hops=state.hops,
        parts=parts,
    )
    rows = [
        ("iteration", "metric", "direction", "status", "command", "description"),
        (0, "" if state.start_units is None else state.start_units, "lower", "baseline", "", ""),
        *(
            (number, "" if hop.units is None else hop.units, "lower", hop.effect, hop.command, hop.note)
            for number, hop in enumerate(state.hops, 1)
        ),
    ]
    return CommandResult(
        topic=redact(state.goal),
        result=_RESULTS.get(ending, Result.FAIL),
        reason=f"{ending or 'Dry run'}: {reason}",
        reply=lambda _: page,
        brief=page,
        files={"summary.md": page, "orchestrator-results.tsv": table(rows)},
        handoff=Handoff(
            tool="orchestrator",
            status="incomplete" if ending is GoalStatus.BLOCKED else "complete",
            commit_hash=state.incumbent,
            scope=tuple(filter(None, state.scope.split("\n"))),
            summary={
                "ending": ending or "DRY_RUN",
                "archetype": state.archetype,
                "cycles": len(state.hops),
                "parts": len(parts),
                "parts_met": sum(verdict == "met" for _, verdict, _ in parts),
                "predicate": redact(state.predicate.command),
            },
            task=redact(state.goal),
            outcome=reason,
        ),
        proposal=Proposal(state.base, state.incumbent) if ending and state.base != state.incumbent else None,
    )
