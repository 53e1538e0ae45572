"""Chooses the next error, has the model try it, and judges the attempt."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from autoresearch.commands.fix import briefing
from autoresearch.commands.fix.arguments import FixArguments
from autoresearch.commands.fix.faults import Fault, Kind, Survey, harm, next_fault, shortfall, some
from autoresearch.commands.fix.stability import instability
from autoresearch.commands.fix.surveyor import Surveyor
from autoresearch.core.handoff import Hypothesis
from autoresearch.core.proofs import Conclusion, Edit, Proof
from autoresearch.lab.assignment import Assignment
from autoresearch.lab.edits import EditError, apply_edits
from autoresearch.lab.ratchet.attempts import Attempt, Ruling, Status
from autoresearch.lab.ratchet.editor import Revision, ask_for_revision
from autoresearch.lab.ratchet.fence import Fence, files_named, inline_tests
from autoresearch.lab.ratchet.loop import Point, Ratchet, Trial
from autoresearch.repo.tree import Tree

TRIES = 3
"""At one error, before moving on to the next."""


def _messages(faults: Sequence[Fault]) -> str:
    return "\n\n".join(f.name if f.message == f.name else f"{f.name}\n{f.message}" for f in faults[:TRIES])


class Mender:
    def __init__(self, arguments: FixArguments, assignment: Assignment, ratchet: Ratchet) -> None:
        self._arguments, self._assignment, self._ratchet = arguments, assignment, ratchet
        self._lab = assignment.laboratory()
        self.remaining: list[str] = []
        self.untested: list[str] = []
        """Errors that count as mended, though no test shows it."""
        self.notes: list[str] = []

    @cached_property
    def surveyor(self) -> Surveyor:
        return Surveyor(self._lab, self._arguments.script("check"))

    @cached_property
    def _context(self) -> str:
        return briefing.context(self._arguments, self._assignment)

    def mend_errors(self, errors: Callable[[Tree], Survey]) -> None:
        ratchet, tries = self._ratchet, Counter[str]()
        self.remaining = [fault.name for fault in errors(ratchet.tip.tree).faults]
        ratchet.begin(len(self.remaining))

        def judge(tree: Tree) -> Ruling:
            before, after = errors(ratchet.tip.tree), errors(tree)
            news = sorted(after.faults, key=lambda f: (f.name in before.failing, f.topic != fault.topic))
            if why := shortfall(before, after):
                return Ruling(Status.DISCARD, len(after.faults), why, _messages(news))
            return self._unless_harmful(ratchet.tip.tree, tree, len(after.faults))

        while ratchet.has_turns:
            tree = ratchet.tip.tree
            faults, given_up = errors(tree).faults, {topic for topic in tries if tries[topic] >= TRIES}
            if (chosen := next_fault(faults, given_up, self._arguments.text("target"))) is None:
                return
            fault = chosen
            attempt = self._attempt(fault, faults, Trial(self._fence(tree, faults), judge, fault.topic))
            if attempt.kept:
                self.remaining = [fault.name for fault in errors(ratchet.tip.tree).faults]
            else:
                tries[fault.topic] += TRIES if attempt.ruling.status is Status.NO_CHANGE else 1

    def mend_hypotheses(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Each counts as one error."""
        self.remaining = [hypothesis.hypothesis for hypothesis in hypotheses]
        self._ratchet.begin(len(hypotheses))
        for hypothesis in hypotheses:
            if self._ratchet.has_turns and self._mend_hypothesis(hypothesis):
                self.remaining.remove(hypothesis.hypothesis)

    def _mend_hypothesis(self, hypothesis: Hypothesis) -> bool:
        claim = Fault(
            hypothesis.hypothesis,
            Kind.TEST,
            "\n".join(filter(None, [hypothesis.location, hypothesis.detail])),
            briefing.place_of(hypothesis.location),
        )
        proof = hypothesis.proof
        if proof and proof.conclusion is Conclusion.PROVEN and (staged := self._with_test(claim, proof)):
            before, after = (self.surveyor.tests(point.tree) for point in (self._ratchet.tip, staged))
            own = [
                fault
                for fault in after.faults
                if fault.name not in before.failing or (fault.case and fault.case.file == proof.test_path)
            ]
            if own:
                return self._mend_proven(claim, proof, staged, own)
            if after.passed.keys() - before.passed.keys() or (after.passed and not after.files):
                self._ratchet.adopt(
                    staged, len(self.remaining) - 1, f"Add a test, which now passes: {claim.name}"
                )
                return True
            self.notes.append(
                f"The project's test command does not run `{proof.test_path}`, so it is left out."
            )
        return self._mend_untested(claim)

    def _with_test(self, claim: Fault, proof: Proof) -> Point | None:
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

    def _mend_proven(self, claim: Fault, proof: Proof, staged: Point, own: Sequence[Fault]) -> bool:
        def judge(tree: Tree) -> Ruling:
            after = self.surveyor.tests(tree)
            if failing := [fault for fault in after.faults if fault.name in {f.name for f in own}]:
                why = f"Still failing: {some([fault.name for fault in failing])}."
                return Ruling(Status.DISCARD, len(self.remaining), why, _messages(failing))
            return self._unless_harmful(staged.tree, tree, len(self.remaining) - 1)

        fence = self._fence(staged.tree)
        trial = Trial(replace(fence, judges=fence.judges | {proof.test_path}), judge, claim.name, staged)
        known = Revision(reasoning=proof.explanation, description=f"Fix: {claim.name}", edits=proof.fix)
        if proof.fix and self._ratchet.turn(known, trial).kept:
            return True
        fault = replace(own[0], message=f"{claim.name}\n{claim.message}\n\n{own[0].message}")
        return self._persist(fault, trial)

    def _mend_untested(self, claim: Fault) -> bool:
        tip = self._ratchet.tip
        if not self.surveyor.tests(tip.tree).comparable:
            self.notes.append(f"Not tried, as no passing test could vouch for a change: {claim.name}")
            return False

        def judge(tree: Tree) -> Ruling:
            return self._unless_harmful(tip.tree, tree, len(self.remaining) - 1)

        mended = self._persist(claim, Trial(self._fence(tip.tree), judge, claim.name, label="Untested: "))
        self.untested += [claim.name] if mended else []
        return mended

    def _persist(self, fault: Fault, trial: Trial) -> bool:
        for _ in range(TRIES):
            if not self._ratchet.has_turns:
                break
            attempt = self._attempt(fault, (), trial)
            if attempt.ruling.status in (Status.KEEP, Status.NO_CHANGE):
                return attempt.kept
        return False

    def _attempt(self, fault: Fault, faults: Sequence[Fault], trial: Trial) -> Attempt:
        tree = (trial.on or self._ratchet.tip).tree
        output = self.surveyor.output(tree, fault)
        revision = ask_for_revision(
            self._assignment,
            tree,
            self._ratchet.log,
            role=briefing.PROMPTS.render("role.md.j2"),
            context=self._context,
            task=briefing.task(self._lab.subject, tree, fault, faults, output, untested=bool(trial.label)),
            topic=trial.topic,
        )
        return self._ratchet.turn(revision, trial)

    def _unless_harmful(self, before: Tree, after: Tree, errors: int) -> Ruling:
        """Our own runs come first, as they are cheaper than the gate and say more of what is lost."""
        old, new = self.surveyor.tests(before), self.surveyor.tests(after)
        if why := harm(old, new):
            return Ruling(
                Status.DISCARD, None, why, _messages([f for f in new.faults if f.name not in old.failing])
            )
        self._assignment.progress("Running the regression gate")
        return instability(self._lab.compare(before, after), old.comparable) or Ruling(Status.KEEP, errors)

    def _fence(self, tree: Tree, faults: Sequence[Fault] = ()) -> Fence:
        check = self._arguments.script("check")
        named = files_named(check, self._arguments.script("guard"), *self.surveyor.commands)
        # A source file with tests in it stays open, and the fence watches the tests.
        tests = {
            path
            for path in self.surveyor.tests(tree).files
            if (document := tree.document(path)) and not inline_tests(path, document.text)
        }
        faulty = frozenset(fault.place[0] for fault in faults if check and fault.place) - files_named(check)
        # A check that runs tests names the files of those that fail, and they are its judges.
        faulty -= {fault.case.file for fault in self.surveyor.tests(tree).faults if fault.case}
        return Fence(self._arguments.scope, named | tests, faulty, suppressions=not check)
