"""Runs commands one after another, each fed by the last, under one spending cap."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from autoresearch.commands.arguments import Arguments, grammar
from autoresearch.commands.chains.conversions import Input, convert
from autoresearch.commands.journal import Journal
from autoresearch.commands.proposals import apply_proposal
from autoresearch.commands.result import Proposal
from autoresearch.commands.review.local import change_target
from autoresearch.commands.runner import CommandRun, run_command
from autoresearch.commands.steps import Step
from autoresearch.domain.commands import GATES, MODEL_GATES
from autoresearch.domain.issues import Issues
from autoresearch.domain.results import EXIT_FAIL, EXIT_INCOMPLETE, EXIT_PASS, Result, overall
from autoresearch.errors import ExplainedError, UsageError
from autoresearch.model.factory import ModelFactory
from autoresearch.progress import say
from autoresearch.repo.target import ReviewTarget
from autoresearch.repo.targets import scoped_target
from autoresearch.review.gates import run_gates, with_proofs
from autoresearch.review.options import ReviewOptions
from autoresearch.review.run import ReviewRun
from autoresearch.sandbox.executors import Executors
from autoresearch.state.handoff import Handoff
from autoresearch.state.review import ReviewState

_MOST_CYCLES = 3


def _blocking(step: Step) -> set[str]:
    report = step.done.review.stability if isinstance(step.done, ReviewRun) else None
    return {name for dimension in report.dimensions for name in dimension.breaks} if report else set()


@dataclass
class Chain:
    models: ModelFactory
    executors: Executors
    cache: Path | None = None
    issues: Issues = tuple
    thread: str = ""
    """Set if a comment asked for it."""
    public: bool = False
    """Whether anyone can read its results."""
    local: bool = False
    """Whether a gate that follows a command which had no change is to look at the user's own."""
    origin: ReviewTarget | None = None
    """What it starts from. By default, what the first command looked at."""
    earlier: Proposal | None = None
    """Commits that none of its steps proposed. They stand on those of the first `earlier_at` steps."""
    earlier_at: int = 0
    evals: int | None = None
    """`--evals`, until there is a first step to take it from."""
    sandbox: bool = False
    """Whether the user wants even the project's own code confined."""
    journal: Journal | None = None
    """Where a local run saves its work as it goes."""
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    unfinished: bool = False

    @property
    def proposal(self) -> Proposal | None:
        """Each command's commits stand on the last one's."""
        own = [step.proposal for step in self.steps]
        proposals = list(filter(None, [*own[: self.earlier_at], self.earlier, *own[self.earlier_at :]]))
        return Proposal(proposals[0].base, proposals[-1].tip) if proposals else None

    def add_commits(self, proposal: Proposal) -> None:
        """`proposal` holds all the commits so far, and new ones. The next step starts from it."""
        self.earlier, self.earlier_at = proposal, len(self.steps)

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

    def follow(self, commands: Sequence[str]) -> None:
        """A failure ends the chain, and keeps the steps so far."""
        try:
            self._follow(commands)
        finally:
            for step in self.steps:
                if step.workspace:
                    step.workspace.close()

    def _follow(self, commands: Sequence[str]) -> None:
        for index, command in enumerate(commands):
            last = self.steps[-1]
            if last.cut_short or self.models.interrupt.is_set():
                return self._stop(commands[index:], f"{last.command} did not finish.")
            try:
                if (last.command, command) == ("regression", "fix"):
                    self._fix_regressions()
                else:
                    self._hop(command, commands[index + 1 :])
            except ExplainedError as error:
                return self._stop(commands[index:], str(error))
        return None

    def _stop(self, commands: Sequence[str], why: str) -> None:
        self.notes.append(f"Not run: {', '.join(commands)}. {why}")
        self.unfinished = True

    @property
    def models_now(self) -> ModelFactory:
        """They know what the steps so far have spent."""
        return replace(self.models, spent=self.models.spent + sum(s.usage.cost_usd for s in self.steps))

    @property
    def _origin(self) -> ReviewTarget | None:
        return self.origin or self.steps[0].target

    @property
    def target(self) -> ReviewTarget | None:
        """The origin, with the commits proposed since."""
        target, proposal = self._origin, self.proposal
        return apply_proposal(target, proposal) if target and proposal else target

    def _hop(self, command: str, rest: Sequence[str] = ()) -> bool:
        given = convert(self.steps[-1].handoff, command, self.target)
        if given is None:
            self.notes.append(f"{self.steps[-1].command} left nothing for {command} to do.")
            return False
        say(f"Chaining to {command}")
        self.run(command, given, rest)
        return True

    def run(self, command: str, given: Input, rest: Sequence[str] = ()) -> Step:
        """`rest` are the commands that are to follow it."""
        if self.journal:
            self.journal.save(self.steps, self.proposal)
        if command in GATES:
            step = self._gate(command, given, self.target)
        else:
            step = self._standalone(command, given, rest)
        self.steps.append(step)
        self._overrule()
        return step

    def _standalone(self, command: str, given: Input, rest: Sequence[str]) -> Step:
        kind = grammar(command)
        values = {key: value for key, value in given.values.items() if key in kind.keys}
        arguments = kind(values, tuple(rest), evals=self.steps[0].evals if self.steps else self.evals)
        return self.step(arguments, self.target, given.handoff)

    def step(
        self,
        arguments: Arguments,
        target: ReviewTarget | None,
        handoff: Handoff | None = None,
        *,
        reuse: bool = True,
    ) -> Step:
        """Runs a command that is not a gate."""
        table = next((step.table for step in reversed(self.steps) if step.table), "")
        watch = None
        if self.journal and target:
            watch = self.journal.watcher(
                len(self.steps), arguments.command, arguments.topic, target.head.git, self.proposal
            )
        run = run_command(
            arguments,
            target,
            self.models_now,
            self.executors,
            thread=self.thread,
            issues=self.issues,
            reuse=reuse,
            handoff=handoff,
            table=table,
            inherited=self.steps[-1].workspace if self.steps else None,
            watch=watch,
        )
        return Step.of(run, arguments.evals)

    def _whole_files(self, scope: tuple[str, ...], target: ReviewTarget) -> ReviewTarget:
        """For predict and security: the change that the chain began with, else the files handed on."""
        if (self._origin or target).change.is_diff or (target.change.is_diff and not scope):
            return target
        return self.audited(target, scope or target.change.scope or ("**",))

    def audited(self, target: ReviewTarget, scope: tuple[str, ...]) -> ReviewTarget:
        """Whole files, for predict or security. Either can find a vulnerability in released code."""
        if self.public:
            raise UsageError(
                "This repository is public, so an audit of whole files would show its unfixed "
                "vulnerabilities to everyone.",
                "Run the command on your own machine, or set up the scheduled audit with "
                "`autoresearch init --audit`, which reports only to code scanning.",
            )
        return scoped_target(target, scope)

    def _change_for(self, command: str, target: ReviewTarget) -> ReviewTarget:
        """For regression, the proposed commits will do. ship judges them with the user's own."""
        origin, proposal = self._origin or target, self.proposal
        if origin.change.is_diff:
            return target
        bare = replace(origin, change=replace(origin.change, scope=(), files=()))
        looks = self.local and (command == "ship" or not proposal)
        own = change_target(target.head.git, None, None, self.cache) if looks else bare
        return apply_proposal(own, proposal) if proposal else own

    def _gate(self, command: str, given: Input, target: ReviewTarget | None) -> Step:
        if target is None:
            raise UsageError(f"{command} needs a project's files.", "Run it inside a git repository.")
        # Once a model has written part of the code, none of it runs unconfined unless the user said so.
        sandbox = self.sandbox or (bool(self.thread or self.proposal) and not self.executors.unconfined)
        options = ReviewOptions(GATES if command == "ship" else (command,), command=command, sandbox=sandbox)
        earlier = [step.done for step in self.steps if isinstance(step.done, ReviewRun)]
        if command in MODEL_GATES:
            arguments = grammar(command)(given.values)
            target = arguments.apply(self._whole_files(arguments.scope, target))
        elif command == "ship" and target.change.scope:
            # There is no change to test, so the findings alone decide.
            looked = {gate for outcome in earlier for gate in outcome.review.gates}
            options = replace(options, gates=(*(gate for gate in MODEL_GATES if gate in looked), "ship"))
        else:
            target = self._change_for(command, target)
        state = earlier[-1].state if earlier else ReviewState()
        # A gate judges what a fresh clone has, and caches its results by commit.
        executors = replace(self.executors, mounts=()) if self.executors.mounts else self.executors
        outcome = run_gates(target, state, options, self.models_now, executors, self.cache)
        return Step(command, self.steps[0].topic if self.steps else "", outcome)

    def _overrule(self) -> None:
        """What a run has shown beats what an earlier panel believed."""
        last = self.steps[-1]
        if not (last.command == "debug" and isinstance(last.done, CommandRun)) or self.proposal:
            return
        proofs = {h.fingerprint: h.proof for h in last.handoff.hypotheses if h.fingerprint and h.proof}
        for index, step in enumerate(self.steps):
            if isinstance(step.done, ReviewRun):
                self.steps[index] = replace(step, done=with_proofs(step.done, proofs, {}))

    def _fix_regressions(self) -> None:
        """Each cycle must leave fewer of the same regressions, or its commits are dropped."""
        for _ in range(_MOST_CYCLES):
            before, kept = _blocking(self.steps[-1]), len(self.steps)
            if not self._hop("fix") or not self.steps[-1].proposal:
                return
            if not self.models.interrupt.is_set():
                self._hop("regression")
            if self.models.interrupt.is_set():
                self._stop(["the check of the last fix"], "The run was interrupted.")
                return
            after = _blocking(self.steps[-1])
            if self.steps[-1].result is Result.INCOMPLETE or not after < before:
                fix = self.steps[kept].done
                assert isinstance(fix, CommandRun)
                dropped = replace(fix, output=replace(fix.output, proposal=None))
                self.steps[kept:] = [replace(self.steps[kept], done=dropped)]
                self.notes.append(
                    "The last fix was not shown to shrink the set of regressions, so it was dropped."
                )
                return
            if not after:
                return
