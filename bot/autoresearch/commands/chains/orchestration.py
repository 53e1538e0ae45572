"""Runs the orchestrator's hops, and measures what is left after each."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from autoresearch.commands.arguments import grammar
from autoresearch.commands.chains.chain import Chain
from autoresearch.commands.chains.conversions import Input, convert
from autoresearch.commands.chains.goal_metric import measure_beside_start, rescale
from autoresearch.commands.fix.collector import FailureCollector, TestSelection
from autoresearch.commands.fix.faults import merge_failures
from autoresearch.commands.orchestrator.inspection import inspect_parts
from autoresearch.commands.orchestrator.new_tests import NewTests
from autoresearch.commands.orchestrator.predicates import command_units, failing_units, metric_units
from autoresearch.commands.orchestrator.routing import (
    GoalStatus,
    is_unseen,
    next_hop,
    stage_after,
    stages,
    verdict,
)
from autoresearch.commands.ratchet.loop import Snapshot
from autoresearch.commands.result import Proposal, redacted_line
from autoresearch.commands.steps import Step
from autoresearch.domain.goals import Archetype, PartKind, PredicateKind
from autoresearch.domain.proofs import Conclusion
from autoresearch.domain.results import Result
from autoresearch.domain.stability import Stability
from autoresearch.domain.usage import Usage
from autoresearch.errors import ExplainedError, UnavailableError, UsageError
from autoresearch.model.client import Model
from autoresearch.progress import say
from autoresearch.regression.gate import compare_trees
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import between
from autoresearch.repo.tree import Tree
from autoresearch.review.run import ReviewRun
from autoresearch.state.goal import Effect, GoalState, Hop
from autoresearch.state.handoff import Handoff
from autoresearch.text.plaintext import count
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.scripts import run_script
from autoresearch.workspace.suite import run_tests
from autoresearch.workspace.workspace import Workspace


def _proven(handoff: Handoff) -> int:
    return sum(bool(h.proof and h.proof.conclusion is Conclusion.PROVEN) for h in handoff.hypotheses)


def _missing(state: GoalState, *, tests: bool) -> str:
    parts = (part for part in state.unmet if (part.kind is PartKind.TESTS) == tests)
    return "\n".join(f"{part.text} ({part.note})" if part.note else part.text for part in parts)


def _apply_step(state: GoalState, step: Step) -> GoalState:
    """The state with what a hop's handoff says."""
    handoff = step.handoff
    if step.proposal:
        state = state.but(incumbent=step.proposal.tip, pending_verify=True)
    match step.command:
        case "debug":
            return state.but(gaps=0, proven=_proven(handoff), handoff=handoff if _proven(handoff) else None)
        # Whether or not fix could compare all the tests, `verify` is still to come.
        case "fix" if step.result is not Result.FAIL and not step.cut_short:
            return state.but(
                proven=0, handoff=state.handoff if state.predicate.kind is PredicateKind.FINDINGS else None
            )
        case "regression" if step.result is not Result.INCOMPLETE:
            return state.but(unstable=step.result is Result.FAIL)
        case "security":
            return state.but(handoff=handoff)
    return state


@dataclass
class Orchestration:
    chain: Chain
    workspace: Workspace
    save: Callable[[GoalState], None]
    usage: Usage = field(default_factory=Usage)
    """Of its own calls, apart from those of the commands."""

    @contextmanager
    def _model(self) -> Iterator[Model]:
        """Under the same cap as the commands."""
        model = self.chain.models_now.client(self.workspace.target.settings)
        try:
            yield model
        finally:
            self.usage += model.usage
            models = self.chain.models
            self.chain.models = replace(models, spent=models.spent + model.usage.cost_usd)

    def _change(self, state: GoalState) -> ReviewTarget:
        target = self.workspace.target
        about = replace(target.change, base=state.base, head=state.incumbent, scope=())
        return between(target, about, self._tree(state.base), self._tree(state.incumbent))

    def _tree(self, commit: str) -> Tree:
        return self.workspace.target.head.at(commit)

    def units(self, state: GoalState, checkout: Checkout | None = None) -> float | None:
        """Always by the pinned command."""
        predicate, tree = state.predicate, self._tree(state.incumbent)
        if predicate.kind is PredicateKind.STAGES:
            return max(len(stages(state.archetype)) - state.stage, 0)
        if predicate.kind is PredicateKind.FINDINGS:
            # An audit holds until the code changes.
            events = [step.done for step in self.chain.steps if step.proposal or step.command == "security"]
            audits = (done.review for done in events[-1:] if isinstance(done, ReviewRun))
            return next((sum(map(review.blocks, review.findings)) for review in audits), None)
        checkout = checkout or self.workspace.checkout
        if predicate.kind is PredicateKind.TESTS:
            detected = self.workspace.plan.tests
            scripts = detected if "\n".join(detected) == predicate.command else [predicate.command]
            return failing_units([run_tests(checkout, tree, script) for script in scripts])
        if predicate.kind is PredicateKind.COMMAND:
            return command_units(run_script(checkout, tree, predicate.command))
        start = self._tree(state.base)
        return metric_units(predicate, measure_beside_start(predicate, checkout, start, tree))

    def _input(self, state: GoalState, command: str) -> Input:
        if command in ("regression", "evals"):
            return Input({})
        kind, steps = state.predicate.kind, self.chain.steps
        # Only exploring builds each stage on the last. Elsewhere only findings and proofs are passed on.
        source = state.handoff if command == "fix" else None
        if steps and kind is PredicateKind.STAGES:
            source = steps[-1].handoff
        handed = (source and convert(source, command, self.chain.target)) or Input({})
        values = {key: value for key, value in state.loop.items() if command in ("loop", "fix")}
        values |= {
            "scope": state.scope or ("**" if command == "security" else values.get("scope", "")),
            "check": state.predicate.command if kind is PredicateKind.COMMAND and state.units else "",
        }
        if command == "fix" and state.archetype is Archetype.BUILD_FEATURE and not state.proven:
            values["as-feature"] = "true"
        tried = [f"{hop.command}: {hop.note}" for hop in state.hops if hop.command in (command, "probe")]
        values["context"] = "\n".join(
            [f"The goal: {state.goal}", *(f"Earlier, {line}" for line in tried[-3:])]
        )
        # Given a target when nothing fails, fix would make a change that nothing tests.
        if command not in ("fix", "loop"):
            values[grammar(command).free_text] = state.goal
        return Input({key: value for key, value in values.items() if value} | handed.values, handed.handoff)

    def _unless_interrupted(self) -> None:
        if self.chain.models.interrupt.is_set():
            raise UnavailableError("The run was interrupted.", "")

    def _verify(self, state: GoalState) -> tuple[GoalState, float | None, str]:
        """From a new checkout, and against the start, so that no stale file or slow drift can pass."""
        start, tree = self._tree(state.base), self._tree(state.incumbent)
        units = self.units(state, Checkout(self.workspace, "a fresh checkout", state.incumbent, tree))
        compared = self.workspace.plan.tests and start.oid != tree.oid
        report = compare_trees(self.workspace, start, tree) if compared else None
        self._unless_interrupted()
        # With no passing test at the start there was nothing to break. A suite that is too slow has some.
        if report and report.verdict is Stability.BASELINE_UNAVAILABLE:
            collector = FailureCollector(self.workspace, "")
            before = merge_failures(collector.once(start, TestSelection(each)) for each in collector.commands)
            if before.comparable or before.timed_out:
                raise UnavailableError("The regression gate could not judge a change.", report.unmeasured)
        unstable = bool(report and report.verdict is Stability.UNSTABLE)
        note = f"Measured afresh{f', and {report.verdict} against the start' if report else ''}."
        return state.but(pending_verify=False, unstable=unstable), units, note

    def _run(self, state: GoalState, command: str) -> tuple[GoalState, list[Step]]:
        first = len(self.chain.steps)
        step = self.chain.run(command, self._input(state, command))
        if command == "regression" and step.result is Result.FAIL:
            self.chain.follow(["fix"])
        for step in self.chain.steps[first:]:
            state = _apply_step(state, step)
        return state, self.chain.steps[first:]

    def _inspect(self, state: GoalState) -> tuple[GoalState, str]:
        with self._model() as model:
            parts = inspect_parts(state, self._change(state), model)
        note = f"Met: {sum(part.met for part in parts)} of {count(len(parts), 'part')}."
        return state.but(parts=parts, checked=state.incumbent), note

    def _build(self, state: GoalState) -> tuple[GoalState, Hop]:
        values = {"target": _missing(state, tests=False), "as-feature": "true"}
        step = self.chain.run("fix", Input(self._input(state, "fix").values | values))
        after = _apply_step(state, step)
        if step.cut_short:
            units = None if step.proposal else state.units
            return after, Hop(command="build", effect=Effect.BLOCKED, units=units, note=step.reason)
        if not step.proposal:
            return after, Hop(command="build", effect=Effect.FAILED, units=state.units, note=step.reason)
        return after, Hop(
            command="build", effect=Effect.PROGRESSED, units=self.units(after), note=step.reason
        )

    def _write_tests(self, state: GoalState) -> tuple[GoalState, Hop]:
        change, scope = self._change(state), grammar("fix")({"scope": state.scope}).scope
        with self._model() as model:
            writer = NewTests(self.workspace, change, scope)
            written = writer.write(state.goal, _missing(state, tests=True), model)
        if isinstance(written, str):
            note = f"No tests were kept. {written}"
            return state, Hop(command="tests", effect=Effect.FAILED, units=state.units, note=note)
        tree, revision = written
        title = revision.description.strip() or "Add tests"
        tip = Snapshot(state.incumbent, change.head).then(tree, title, revision.explanation).commit
        self.chain.add_commits(Proposal(state.base, tip))
        note = f"The new tests run and pass. {revision.explanation}"
        hop = Hop(command="tests", effect=Effect.PROGRESSED, units=state.units, note=note)
        return state.but(incumbent=tip, pending_verify=True), hop

    def _units_after(self, before: GoalState, after: GoalState, step: Step) -> float | None:
        predicate, summary = before.predicate, step.handoff.summary
        if step.command == "loop" and step.proposal and before.incumbent == before.base:
            # It has just measured its result beside the start, and `verify` will do so again.
            figures = (float(summary["baseline"]), float(summary["best"]))
            return metric_units(predicate, rescale(predicate, *figures))
        unmeasured = before.units is None or after.incumbent != before.incumbent
        counted = predicate.kind in (PredicateKind.STAGES, PredicateKind.FINDINGS)
        return self.units(after) if unmeasured or counted else before.units

    def _attempt(self, state: GoalState, command: str) -> tuple[GoalState, Hop]:
        after, stage, kind = state, stage_after(state, command), state.predicate.kind
        if command == "build":
            return self._build(state)
        if command == "tests":
            return self._write_tests(state)
        if command == "inspect":
            (after, note), units = self._inspect(state), state.units
        elif command == "verify":
            after, units, note = self._verify(state)
        elif command == "fix" and not state.errors:
            units, note = state.units, "There is nothing to fix."
        else:
            after, steps = self._run(state, command)
            note, last = steps[-1].reason, steps[-1]
            if last.cut_short:
                units = state.units if after.incumbent == state.incumbent else None
                return after, Hop(command=command, effect=Effect.BLOCKED, units=units, note=note)
            if command == "plan" and last.result is Result.FAIL and kind is PredicateKind.STAGES:
                return after, Hop(command=command, effect=Effect.FAILED, units=state.units, note=note)
            if command == "debug" and is_unseen(after):
                why = (
                    "No test could be made to show this fault. Describe it in more detail, or give "
                    "`--predicate`."
                )
                return state, Hop(command=command, effect=Effect.BLOCKED, units=state.units, note=why)
            units = self._units_after(state, after.but(stage=stage), last)
            if command == "probe" and kind is not PredicateKind.STAGES:
                after = after.but(gaps=int(last.handoff.summary.get("conflicts", 0)))
        gained = units is not None and (state.units is None or units < state.units)
        moved = gained or after.but(handoff=None) != state.but(handoff=None)
        effect = Effect.PROGRESSED if moved else Effect.NO_OP
        return after.but(stage=stage), Hop(command=command, effect=effect, units=units, note=note)

    def pursue(self, state: GoalState) -> tuple[GoalState, GoalStatus]:
        ending = verdict(state)
        if ending is GoalStatus.BLOCKED and state.hops and state.hops[-1].effect is Effect.BLOCKED:
            # On resuming, whatever blocked it gets another try.
            state = state.but(hops=state.hops[:-1], pending_verify=state.base != state.incumbent)
            ending = verdict(state)
        while ending is None:
            command = next_hop(state)
            assert command
            say(f"Cycle {len(state.hops) + 1}: {command}")
            try:
                self._unless_interrupted()
                state, hop = self._attempt(state, command)
            except ExplainedError as error:
                effect = Effect.FAILED if isinstance(error, UsageError) else Effect.BLOCKED
                hop = Hop(command=command, effect=effect, units=state.units, note=str(error))
                # A hop's commits are kept even if measuring them was cut short.
                if (proposal := self.chain.proposal) and proposal.tip != state.incumbent:
                    state = state.but(incumbent=proposal.tip, pending_verify=True)
            state = state.but(hops=(*state.hops, hop.but(note=redacted_line(hop.note, 400))))
            self.save(state)
            ending = verdict(state)
        return state, ending
