"""Chooses the next error, has the model try it, and judges the attempt."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from autoresearch.commands.context import CommandContext
from autoresearch.commands.fix import briefing
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.collector import FailureCollector
from autoresearch.commands.fix.faults import (
    Failures,
    Fault,
    FaultKind,
    harm,
    instability,
    next_fault,
    shortfall,
    some,
)
from autoresearch.commands.ratchet.attempts import Assessment, Attempt, AttemptStatus
from autoresearch.commands.ratchet.editor import Revision, ask_for_revision
from autoresearch.commands.ratchet.loop import Criteria, Ratchet, Snapshot
from autoresearch.domain.proofs import Conclusion, Edit, Proof
from autoresearch.progress import say
from autoresearch.regression.gate import compare_trees
from autoresearch.repo.tree import Tree
from autoresearch.state.handoff import Hypothesis
from autoresearch.workspace.edit_policy import EditPolicy, files_named, inline_tests
from autoresearch.workspace.edits import EditError, apply_edits

TRIES = 3
"""At one error, before moving on to the next."""


def _messages(faults: Sequence[Fault]) -> str:
    return "\n\n".join(f.name if f.message == f.name else f"{f.name}\n{f.message}" for f in faults[:TRIES])


class Fixer:
    def __init__(self, arguments: FixArguments, context: CommandContext, ratchet: Ratchet) -> None:
        self._arguments, self._context, self._ratchet = arguments, context, ratchet
        self._workspace = context.require_workspace()
        self.remaining: list[str] = []
        self.untested: list[str] = []
        """Errors that count as mended, though no test shows it."""
        self.notes: list[str] = []

    @cached_property
    def collector(self) -> FailureCollector:
        return FailureCollector(self._workspace, self._arguments.script("check"))

    @cached_property
    def _code(self) -> str:
        return briefing.context(self._arguments, self._context)

    def fix_errors(self, errors: Callable[[Tree], Failures]) -> None:
        ratchet, tries = self._ratchet, Counter[str]()
        self.remaining = [fault.name for fault in errors(ratchet.tip.tree).faults]
        ratchet.begin(len(self.remaining))

        def judge(tree: Tree) -> Assessment:
            before, after = errors(ratchet.tip.tree), errors(tree)
            news = sorted(after.faults, key=lambda f: (f.name in before.failing, f.topic != fault.topic))
            if why := shortfall(before, after):
                return Assessment(AttemptStatus.DISCARD, len(after.faults), why, _messages(news))
            return self._unless_harmful(ratchet.tip.tree, tree, len(after.faults))

        while ratchet.has_turns:
            tree = ratchet.tip.tree
            faults, given_up = errors(tree).faults, {topic for topic in tries if tries[topic] >= TRIES}
            if (chosen := next_fault(faults, given_up, self._arguments.text("target"))) is None:
                return
            fault = chosen
            attempt = self._attempt(fault, faults, Criteria(self._policy(tree, faults), judge, fault.topic))
            if attempt.kept:
                self.remaining = [fault.name for fault in errors(ratchet.tip.tree).faults]
            else:
                tries[fault.topic] += TRIES if attempt.outcome.status is AttemptStatus.NO_CHANGE else 1

    def fix_hypotheses(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Each counts as one error."""
        self.remaining = [hypothesis.hypothesis for hypothesis in hypotheses]
        self._ratchet.begin(len(hypotheses))
        for hypothesis in hypotheses:
            if self._ratchet.has_turns and self._fix_hypothesis(hypothesis):
                self.remaining.remove(hypothesis.hypothesis)

    def _fix_hypothesis(self, hypothesis: Hypothesis) -> bool:
        claim = Fault(
            hypothesis.hypothesis,
            FaultKind.TEST,
            "\n".join(filter(None, [hypothesis.location, hypothesis.detail])),
            briefing.place_of(hypothesis.location),
        )
        proof = hypothesis.proof
        if proof and proof.conclusion is Conclusion.PROVEN and (staged := self._with_test(claim, proof)):
            before, after = (self.collector.tests(point.tree) for point in (self._ratchet.tip, staged))
            own = [
                fault
                for fault in after.faults
                if fault.name not in before.failing or (fault.case and fault.case.file == proof.test_path)
            ]
            if own:
                return self._fix_proven(claim, proof, staged, own)
            if after.passed.keys() - before.passed.keys() or (after.passed and not after.files):
                self._ratchet.adopt(
                    staged, len(self.remaining) - 1, f"Add a test, which now passes: {claim.name}"
                )
                return True
            self.notes.append(
                f"The project's test command does not run `{proof.test_path}`, so it is left out."
            )
        return self._fix_untested(claim)

    def _with_test(self, claim: Fault, proof: Proof) -> Snapshot | None:
        tip = self._ratchet.tip
        present = tip.tree.document(proof.test_path)
        if present and proof.test_source.replace("\r\n", "\n") in ("", present.text):
            return tip
        try:
            tree = apply_edits(tip.tree, [Edit(path=proof.test_path, old="", new=proof.test_source)])
        except EditError:
            self.notes.append(f"The test could not be added as `{proof.test_path}`.")
            return None
        return tip.then(tree, f"Add a test: {claim.name}", proof.explanation)

    def _fix_proven(self, claim: Fault, proof: Proof, staged: Snapshot, own: Sequence[Fault]) -> bool:
        def judge(tree: Tree) -> Assessment:
            after = self.collector.tests(tree)
            if failing := [fault for fault in after.faults if fault.name in {f.name for f in own}]:
                why = f"Still failing: {some([fault.name for fault in failing])}."
                return Assessment(AttemptStatus.DISCARD, len(self.remaining), why, _messages(failing))
            return self._unless_harmful(staged.tree, tree, len(self.remaining) - 1)

        policy = self._policy(staged.tree)
        policy = replace(policy, judges=policy.judges | {proof.test_path})
        criteria = Criteria(policy, judge, claim.name, staged)
        known = Revision(reasoning=proof.explanation, description=f"Fix: {claim.name}", edits=proof.fix)
        if proof.fix and self._ratchet.turn(known, criteria).kept:
            return True
        fault = replace(own[0], message=f"{claim.name}\n{claim.message}\n\n{own[0].message}")
        return self._persist(fault, criteria)

    def _fix_untested(self, claim: Fault) -> bool:
        tip = self._ratchet.tip
        if not self.collector.tests(tip.tree).comparable:
            self.notes.append(f"Not tried, as no passing test could vouch for a change: {claim.name}")
            return False

        def judge(tree: Tree) -> Assessment:
            return self._unless_harmful(tip.tree, tree, len(self.remaining) - 1)

        fixed = self._persist(claim, Criteria(self._policy(tip.tree), judge, claim.name, label="Untested: "))
        self.untested += [claim.name] if fixed else []
        return fixed

    def _persist(self, fault: Fault, criteria: Criteria) -> bool:
        for _ in range(TRIES):
            if not self._ratchet.has_turns:
                break
            attempt = self._attempt(fault, (), criteria)
            if attempt.outcome.status in (AttemptStatus.KEEP, AttemptStatus.NO_CHANGE):
                return attempt.kept
        return False

    def _attempt(self, fault: Fault, faults: Sequence[Fault], criteria: Criteria) -> Attempt:
        tree = (criteria.on or self._ratchet.tip).tree
        output = self.collector.output(tree, fault)
        revision = ask_for_revision(
            self._context,
            tree,
            self._ratchet.log,
            role=briefing.PROMPTS.render("role.md.j2"),
            code=self._code,
            task=briefing.task(
                self._workspace.target, tree, fault, faults, output, untested=bool(criteria.label)
            ),
            topic=criteria.topic,
        )
        return self._ratchet.turn(revision, criteria)

    def _unless_harmful(self, before: Tree, after: Tree, errors: int) -> Assessment:
        """Our own runs come first, as they are cheaper than the gate and say more of what is lost."""
        old, new = self.collector.tests(before), self.collector.tests(after)
        if why := harm(old, new):
            broken = [fault for fault in new.faults if fault.name not in old.failing]
            return Assessment(AttemptStatus.DISCARD, None, why, _messages(broken))
        say("Running the regression gate")
        report = compare_trees(self._workspace, before, after)
        return instability(report, old.comparable) or Assessment(AttemptStatus.KEEP, errors)

    def _policy(self, tree: Tree, faults: Sequence[Fault] = ()) -> EditPolicy:
        check = self._arguments.script("check")
        named = files_named(check, self._arguments.script("guard"), *self.collector.commands)
        # A source file with tests in it stays open, and the policy watches the tests.
        tests = {
            path
            for path in self.collector.tests(tree).files
            if (document := tree.document(path)) and not inline_tests(path, document.text)
        }
        faulty = frozenset(fault.place[0] for fault in faults if check and fault.place) - files_named(check)
        # A check that runs tests names the files of those that fail, and they are its judges.
        faulty -= {fault.case.file for fault in self.collector.tests(tree).faults if fault.case}
        return EditPolicy(self._arguments.scope, named | tests, faulty, suppressions=not check)
