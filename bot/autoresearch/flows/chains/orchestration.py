"""Runs the orchestrator's hops, and measures what is left after each."""

from collections.abc import Callable
from dataclasses import dataclass

from autoresearch.commands.fix.stability import unjudged
from autoresearch.commands.fix.surveyor import Surveyor
from autoresearch.commands.orchestrator.predicates import Kind, command_units, failing_units, metric_units
from autoresearch.commands.orchestrator.routing import (
    Ending,
    is_unseen,
    next_hop,
    stage_after,
    stages,
    verdict,
)
from autoresearch.commands.orchestrator.state import Effect, Hop, State
from autoresearch.core.errors import ExplainedError, UnavailableError, UsageError
from autoresearch.core.handoff import Handoff
from autoresearch.core.plaintext import clipped, one_line
from autoresearch.core.proofs import Conclusion
from autoresearch.core.redaction import redact
from autoresearch.core.results import Result
from autoresearch.core.stability import Stability
from autoresearch.flows.chains.chain import Chain
from autoresearch.flows.chains.conversions import Input, convert
from autoresearch.flows.errands import grammar
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.steps import Step
from autoresearch.lab.bench import Bench
from autoresearch.lab.laboratory import Laboratory
from autoresearch.lab.ratchet.readings import reading
from autoresearch.lab.scripts import run_script
from autoresearch.repo.tree import Tree


def _proven(handoff: Handoff) -> int:
    return sum(bool(h.proof and h.proof.conclusion is Conclusion.PROVEN) for h in handoff.hypotheses)


def _folded(state: State, step: Step) -> State:
    """The state with what a hop's handoff says."""
    handoff = step.handoff
    if step.proposal:
        state = state.but(incumbent=step.proposal.tip, pending_verify=True)
    match step.command:
        case "debug":
            return state.but(gaps=0, proven=_proven(handoff), handoff=handoff if _proven(handoff) else None)
        case "fix" if step.result is Result.PASS:
            return state.but(
                proven=0, handoff=state.handoff if state.predicate.kind is Kind.FINDINGS else None
            )
        case "regression" if step.result is not Result.INCOMPLETE:
            return state.but(unstable=step.result is Result.FAIL)
        case "security":
            return state.but(handoff=handoff)
    return state


@dataclass
class Orchestration:
    chain: Chain
    lab: Laboratory
    save: Callable[[State], None]

    def _tree(self, commit: str) -> Tree:
        return self.lab.subject.head.at(commit)

    def units(self, state: State, bench: Bench | None = None) -> float | None:
        """Always by the pinned command."""
        predicate, tree = state.predicate, self._tree(state.incumbent)
        if predicate.kind is Kind.STAGES:
            return max(len(stages(state.archetype)) - state.stage, 0)
        if predicate.kind is Kind.FINDINGS:
            # An audit holds until the code changes.
            events = [step.done for step in self.chain.steps if step.proposal or step.command == "security"]
            audits = (done.review for done in events[-1:] if isinstance(done, Outcome))
            return next((sum(map(review.blocks, review.findings)) for review in audits), None)
        bench = bench or self.lab.bench
        if predicate.kind is Kind.TESTS:
            detected = self.lab.plan.tests
            scripts = detected if "\n".join(detected) == predicate.command else [predicate.command]
            return failing_units([bench.test(tree, script) for script in scripts])
        done = run_script(bench, tree, predicate.command)
        if predicate.kind is Kind.COMMAND:
            return command_units(done)
        value = reading(done)
        return metric_units(predicate, value if isinstance(value, float) else None)

    def _input(self, state: State, command: str) -> Input:
        kind, steps = state.predicate.kind, self.chain.steps
        # Only exploring builds each stage on the last. Elsewhere only findings and proofs are passed on.
        source = state.handoff if command == "fix" else None
        if steps and kind is Kind.STAGES:
            source = steps[-1].handoff
        handed = (source and convert(source, command, self.chain.subject)) or Input({})
        if command in ("regression", "evals"):
            return Input({})
        values = {key: value for key, value in state.loop.items() if command in ("loop", "fix")}
        values |= {
            "scope": state.scope or ("**" if command == "security" else values.get("scope", "")),
            "check": state.predicate.command if kind is Kind.COMMAND and state.units else "",
        }
        tried = [f"{hop.command}: {hop.note}" for hop in state.hops if hop.command in (command, "probe")]
        values["context"] = "\n".join(
            [f"The goal: {state.goal}", *(f"Earlier, {line}" for line in tried[-3:])]
        )
        # Given a target when nothing fails, fix would make a change that nothing tests.
        if command not in ("fix", "loop"):
            values[grammar(command).free_text] = state.goal
        return Input({key: value for key, value in values.items() if value} | handed.values, handed.handoff)

    def _unless_interrupted(self) -> None:
        if self.chain.runtime.interrupt.is_set():
            raise UnavailableError("The run was interrupted.", "")

    def _verify(self, state: State) -> tuple[State, float | None, str]:
        """From a new checkout, and against the start, so that no stale file or slow drift can pass."""
        start, tree = self._tree(state.base), self._tree(state.incumbent)
        units = self.units(state, self.lab.new_bench("a fresh checkout", state.incumbent, tree))
        report = self.lab.compare(start, tree) if self.lab.plan.tests and start.oid != tree.oid else None
        self._unless_interrupted()
        # If the start has no passing test, or its tests never finish, there was nothing to break.
        if (
            report
            and report.verdict is Stability.BASELINE_UNAVAILABLE
            and Surveyor(self.lab, "").tests(start).comparable
        ):
            raise unjudged(report)
        unstable = bool(report and report.verdict is Stability.UNSTABLE)
        note = f"Measured afresh{f', and {report.verdict} against the start' if report else ''}."
        return state.but(pending_verify=False, unstable=unstable), units, note

    def _run(self, state: State, command: str) -> tuple[State, list[Step]]:
        first = len(self.chain.steps)
        step = self.chain.run(command, self._input(state, command))
        if command == "regression" and step.result is Result.FAIL:
            self.chain.follow(["fix"])
        for step in self.chain.steps[first:]:
            state = _folded(state, step)
        return state, self.chain.steps[first:]

    def _attempt(self, state: State, command: str) -> tuple[State, Hop]:
        after, stage = state, stage_after(state, command)
        if command == "verify":
            after, units, note = self._verify(state)
        elif command == "fix" and not state.errors:
            units, note = state.units, "There is nothing to fix."
        else:
            after, steps = self._run(state, command)
            note, last = steps[-1].reason, steps[-1]
            if last.cut_short:
                units = state.units if after.incumbent == state.incumbent else None
                return after, Hop(command=command, effect=Effect.BLOCKED, units=units, note=note)
            if last.result is Result.FAIL and state.predicate.kind is Kind.STAGES and command == "plan":
                return after, Hop(command=command, effect=Effect.FAILED, units=state.units, note=note)
            if command == "debug" and is_unseen(after):
                why = "No test could be made to show this fault. Say more of it, or give `--predicate`."
                return state, Hop(command=command, effect=Effect.BLOCKED, units=state.units, note=why)
            measured = state.predicate.kind in (Kind.STAGES, Kind.FINDINGS) or state.units is None
            units = (
                self.units(after.but(stage=stage))
                if measured or after.incumbent != state.incumbent
                else state.units
            )
            if command == "probe" and state.predicate.kind is not Kind.STAGES:
                after = after.but(gaps=int(last.handoff.summary.get("conflicts", 0)))
        gained = units is not None and (state.units is None or units < state.units)
        moved = gained or after.but(handoff=None) != state.but(handoff=None)
        hop = Hop(
            command=command, effect=Effect.PROGRESSED if moved else Effect.NO_OP, units=units, note=note
        )
        return after.but(stage=stage), hop

    def pursue(self, state: State) -> tuple[State, Ending]:
        ending = verdict(state)
        if ending is Ending.BLOCKED and state.hops and state.hops[-1].effect is Effect.BLOCKED:
            # On resuming, whatever blocked it gets another try.
            state = state.but(hops=state.hops[:-1], pending_verify=state.base != state.incumbent)
            ending = verdict(state)
        while ending is None:
            command = next_hop(state)
            assert command
            self.lab.progress(f"Cycle {len(state.hops) + 1}: {command}")
            try:
                self._unless_interrupted()
                state, hop = self._attempt(state, command)
            except ExplainedError as error:
                effect = Effect.FAILED if isinstance(error, UsageError) else Effect.BLOCKED
                hop = Hop(command=command, effect=effect, units=state.units, note=str(error))
                # A hop's commits are kept even if measuring them was cut short.
                if (proposal := self.chain.proposal) and proposal.tip != state.incumbent:
                    state = state.but(incumbent=proposal.tip, pending_verify=True)
            state = state.but(hops=(*state.hops, hop.but(note=clipped(one_line(redact(hop.note)), 400))))
            self.save(state)
            ending = verdict(state)
        return state, ending
