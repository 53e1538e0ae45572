"""Runs commands one after another, each fed by the last, under one spending cap."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from autoresearch.core.errors import ExplainedError, UsageError
from autoresearch.core.family import GATES, MODEL_GATES
from autoresearch.core.product import Proposal
from autoresearch.core.results import EXIT_FAIL, EXIT_INCOMPLETE, EXIT_PASS, Result, overall
from autoresearch.core.state import ReviewState
from autoresearch.evidence.subject import Subject
from autoresearch.flows.chains.conversions import Input, convert
from autoresearch.flows.errands import Errand, grammar, run_errand
from autoresearch.flows.outcome import Outcome
from autoresearch.flows.review import run_gates
from autoresearch.flows.runtime import Options, Runtime, Standing
from autoresearch.flows.steps import Step
from autoresearch.flows.subjects import advanced, scoped_subject

_MOST_CYCLES = 3


def _is_change(subject: Subject) -> bool:
    return bool(subject.change.files) and not subject.change.scope


def _blocking(step: Step) -> set[str]:
    report = step.done.review.stability if isinstance(step.done, Outcome) else None
    return {name for dimension in report.dimensions for name in dimension.breaks} if report else set()


@dataclass
class Chain:
    steps: list[Step]
    runtime: Runtime
    thread: str = ""
    """Set if a comment asked for it."""
    change: Callable[[], Subject] | None = None
    """Reads the user's own change, for a gate that follows a command which had none."""
    origin: Subject | None = None
    """What it starts from. By default, what the first command looked at."""
    earlier: Proposal | None = None
    """Commits proposed before its first step."""
    evals: int | None = None
    """`--evals`, until there is a first step to take it from."""
    sandbox: bool = False
    """Whether the user wants even the project's own code confined."""
    notes: list[str] = field(default_factory=list)
    unfinished: bool = False

    @property
    def proposal(self) -> Proposal | None:
        """Each command's commits stand on the last one's."""
        proposals = list(filter(None, [self.earlier, *(step.proposal for step in self.steps)]))
        return Proposal(proposals[0].base, proposals[-1].tip) if proposals else None

    @property
    def result(self) -> Result:
        results = [step.result for step in self.steps]
        return overall([*results, Result.INCOMPLETE] if self.unfinished else results)

    @property
    def exit_status(self) -> int:
        statuses = {step.exit_status for step in self.steps}
        if self.unfinished:
            statuses.add(EXIT_INCOMPLETE)
        return next((status for status in (EXIT_FAIL, EXIT_INCOMPLETE) if status in statuses), EXIT_PASS)

    def follow(self, targets: Sequence[str]) -> None:
        """A failure ends the chain, and keeps the steps so far."""
        for index, target in enumerate(targets):
            last = self.steps[-1]
            if last.cut_short or self.runtime.interrupt.is_set():
                return self._stop(targets[index:], f"{last.command} did not finish.")
            try:
                if (last.command, target) == ("regression", "fix"):
                    self._fix_regressions()
                else:
                    self._hop(target)
            except ExplainedError as error:
                return self._stop(targets[index:], str(error))
        return None

    def _stop(self, targets: Sequence[str], why: str) -> None:
        self.notes.append(f"Not run: {', '.join(targets)}. {why}")
        self.unfinished = True

    @property
    def _runtime(self) -> Runtime:
        return replace(self.runtime, spent=self.runtime.spent + sum(s.usage.cost_usd for s in self.steps))

    @property
    def _origin(self) -> Subject | None:
        return self.origin or self.steps[0].subject

    @property
    def subject(self) -> Subject | None:
        """The origin, with the commits proposed since."""
        subject, proposal = self._origin, self.proposal
        return advanced(subject, proposal, self.runtime) if subject and proposal else subject

    def _hop(self, target: str) -> bool:
        given = convert(self.steps[-1].handoff, target, self.subject)
        if given is None:
            self.notes.append(f"{self.steps[-1].command} left nothing for {target} to do.")
            return False
        self.runtime.progress(f"Chaining to {target}")
        self.run(target, given)
        return True

    def run(self, target: str, given: Input) -> Step:
        step = (self._gate if target in GATES else self._errand)(target, given, self.subject)
        self.steps.append(step)
        self._overrule()
        return step

    def _errand(self, target: str, given: Input, subject: Subject | None) -> Step:
        kind = grammar(target)
        values = {key: value for key, value in given.values.items() if key in kind.keys}
        arguments = kind(values, evals=self.steps[0].evals if self.steps else self.evals)
        table = next((step.table for step in reversed(self.steps) if step.table), "")
        return Step.of(
            run_errand(
                arguments, subject, self._runtime, thread=self.thread, handoff=given.handoff, table=table
            )
        )

    def _whole_files(self, scope: tuple[str, ...], subject: Subject, options: Options) -> Subject:
        """For predict and security: the change that the chain began with, else the files handed on."""
        origin = self._origin or subject
        if _is_change(origin) or (_is_change(subject) and not scope):
            return replace(subject, settings=options.adjust(subject.settings))
        scope = scope or subject.change.scope or ("**",)
        whole = scoped_subject(scope, subject.change.head, subject.head, subject.rules, self.runtime, options)
        return replace(whole, foreign=subject.foreign)

    def _change_for(self, target: str, subject: Subject) -> Subject:
        """For regression, the proposed commits will do. ship judges them with the user's own."""
        origin, proposal = self._origin or subject, self.proposal
        if _is_change(origin):
            return subject
        bare = replace(origin, change=replace(origin.change, scope=(), files=()))
        own = self.change() if self.change and (target == "ship" or not proposal) else bare
        return advanced(own, proposal, self.runtime) if proposal else own

    def _gate(self, target: str, given: Input, subject: Subject | None) -> Step:
        if subject is None:
            raise UsageError(f"{target} judges a project's files.", "Run it inside a git repository.")
        # Once a model has written part of the code, none of it runs unconfined unless the user said so.
        sandbox = self.sandbox or (bool(self.thread or self.proposal) and not self.runtime.unconfined)
        options = Options(GATES if target == "ship" else (target,), command=target, sandbox=sandbox)
        earlier = [step.done for step in self.steps if isinstance(step.done, Outcome)]
        if target in MODEL_GATES:
            arguments = grammar(target)(given.values)
            options = replace(options, adjust=arguments.applied_to)
            subject = self._whole_files(arguments.scope, subject, options)
        elif target == "ship" and subject.change.scope:
            # There is no change to test, so the findings alone decide.
            looked = {gate for outcome in earlier for gate in outcome.review.gates}
            options = replace(options, gates=(*(gate for gate in MODEL_GATES if gate in looked), "ship"))
        else:
            subject = self._change_for(target, subject)
        state = earlier[-1].state if earlier else ReviewState()
        outcome = run_gates(subject, state, self._runtime, options, Standing())
        return Step(target, self.steps[0].topic if self.steps else "", outcome)

    def _overrule(self) -> None:
        """What a run has shown beats what an earlier panel believed."""
        last = self.steps[-1]
        if not (last.command == "debug" and isinstance(last.done, Errand)) or self.proposal:
            return
        from autoresearch.flows.proving import with_proofs

        for index, step in enumerate(self.steps):
            if isinstance(step.done, Outcome) and step.subject:
                self.steps[index] = replace(
                    step, done=with_proofs(step.done, step.subject, last.handoff.hypotheses)
                )

    def _fix_regressions(self) -> None:
        """Each cycle must leave fewer of the same regressions, or its commits are dropped."""
        for _ in range(_MOST_CYCLES):
            before, kept = _blocking(self.steps[-1]), len(self.steps)
            if not self._hop("fix") or not self.steps[-1].proposal:
                return
            if not self.runtime.interrupt.is_set():
                self._hop("regression")
            if self.runtime.interrupt.is_set():
                self._stop(["the check of the last fix"], "The run was interrupted.")
                return
            after = _blocking(self.steps[-1])
            if self.steps[-1].result is Result.INCOMPLETE or not after < before:
                fix = self.steps[kept].done
                assert isinstance(fix, Errand)
                self.steps[kept:] = [Step.of(replace(fix, product=replace(fix.product, proposal=None)))]
                self.notes.append(
                    "The last fix was not shown to shrink the set of regressions, so it was dropped."
                )
                return
            if not after:
                return
