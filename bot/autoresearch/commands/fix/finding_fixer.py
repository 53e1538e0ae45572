"""Mends findings in turn. A proven one is judged by its proof, and each counts as one error."""

import itertools
import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autoresearch.commands.fix import briefing
from autoresearch.commands.fix.collector import TestSelection
from autoresearch.commands.fix.faults import Fault, FaultKind, messages, some_names
from autoresearch.commands.fix.fixer import TRIES, Fixer
from autoresearch.commands.fix.selections import of_file, whole_commands
from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.commands.ratchet.editor import Revision
from autoresearch.commands.ratchet.loop import Criteria, Snapshot
from autoresearch.domain.proofs import Conclusion, Edit, Proof
from autoresearch.errors import UnavailableError
from autoresearch.repo.tree import Tree
from autoresearch.state.handoff import Hypothesis
from autoresearch.text.redaction import redact
from autoresearch.workspace.checkout import StoppedError
from autoresearch.workspace.edits import EditError, apply_edits

# A number goes before whatever makes the name a test's: `a_test.go`, `a.test.ts`, `ATest.java`.
_NAME_ENDING = re.compile(r"(?:[_-](?:test|spec)|(?<=.)Tests?)?(?:\.[^/]*)?$")


@dataclass
class _Claim:
    fault: Fault
    proof: Proof | None
    """None if it has none that runs here."""
    selections: Sequence[TestSelection] | None = None
    """What runs its proof, or else vouches for a change. None until that has been looked for."""
    test: Edit | None = None
    tests: frozenset[str] = frozenset()
    """The proof's tests that fail at the start, or else those that pass. Their ids are redacted."""
    crashes: frozenset[str] = frozenset()
    """Its failures outside any test."""
    own_fix_tried: bool = False


def _claim(hypothesis: Hypothesis) -> _Claim:
    detail = "\n".join(filter(None, [hypothesis.location, hypothesis.detail]))
    fault = Fault(hypothesis.hypothesis, FaultKind.TEST, detail, briefing.place_of(hypothesis.location))
    proof = hypothesis.proof
    return _Claim(fault, proof if proof and proof.conclusion is Conclusion.PROVEN else None)


class FindingFixer(Fixer):
    def begin(self, hypotheses: Sequence[Hypothesis]) -> None:
        self._claims = {f"finding {n}": _claim(each) for n, each in enumerate(hypotheses, 1)}
        self._ratchet.begin(len(hypotheses))

    @property
    def _mended(self) -> list[_Claim]:
        return [self._claims[attempt.topic] for attempt in self._ratchet.kept]

    @property
    def remaining(self) -> list[str]:
        done = {attempt.topic for attempt in self._ratchet.kept}
        return [claim.fault.name for topic, claim in self._claims.items() if topic not in done]

    @property
    def mended_tests(self) -> set[str]:
        return {test for claim in self._mended for test in claim.tests}

    @property
    def untested(self) -> list[str]:
        return [claim.fault.name for claim in self._mended if not claim.proof]

    def work(self) -> None:
        for topic in self._claims:
            while self._ratchet.has_turns and self._is_open(topic) and self._attempt(topic):
                pass
        # A later fix may have mended one that was given up, or that no turn was left for.
        for topic, claim in self._claims.items():
            if claim.proof and self._ratchet.kept and self._is_open(topic):
                self._adopt_if_mended(topic)

    def _is_open(self, topic: str) -> bool:
        claim = self._claims[topic]
        if claim.selections is None:
            try:
                claim.selections = self._find_proof(claim) or self._find_vouchers(claim)
            except StoppedError:
                raise
            except UnavailableError as error:
                # Another finding may lie in a project that can be set up.
                claim.selections, self._ratchet.error = (), self._ratchet.error or error
        return bool(claim.selections) and all(attempt.topic != topic for attempt in self._ratchet.kept)

    def _attempt(self, topic: str) -> bool:
        """False if it has had all its tries."""
        claim, tree = self._claims[topic], self._staged(self._claims[topic])
        if claim.proof and self._adopt_if_mended(topic):
            return True
        if claim.proof and claim.proof.fix and not claim.own_fix_tried:
            claim.own_fix_tried, proof = True, claim.proof
            description = f"Fix: {claim.fault.name}"
            revision = Revision(explanation=proof.explanation, description=description, edits=proof.fix)
        elif self._is_given_up(topic, TRIES + claim.own_fix_tried):
            return False
        elif claim.proof:
            first = self._failing(claim, self._ratchet.tip.tree)[0]
            told = f"{claim.fault.name}\n{claim.fault.message}\n\n{first.message}"
            revision = self._ask(tree, topic, replace(first, message=told))
        else:
            revision = self._ask(tree, topic, claim.fault, untested=True)
        self._ratchet.turn(revision, self.criteria(topic, revision.edits))
        return True

    def _adopt_if_mended(self, topic: str) -> bool:
        claim = self._claims[topic]
        if not claim.proof or self._failing(claim, self._ratchet.tip.tree):
            return False
        said = "Add a test, which now passes" if self._arguments.keeps_tests else "Its test now passes"
        return self._ratchet.adopt(self.criteria(topic, ()), f"{said}: {claim.fault.name}").kept

    def criteria(self, topic: str, edits: Sequence[Edit]) -> Criteria:
        claim, tip, left = self._claims[topic], self._ratchet.tip, len(self.remaining)
        proven = [each for each in self._mended if each.proof]
        selections = [selection for each in (claim, *proven) for selection in each.selections or ()]
        start = self._with_test(claim, tip)

        def judge(tree: Tree) -> Assessment:
            if claim.proof and (failing := self._failing(claim, tree)):
                why = f"Still failing: {some_names([fault.name for fault in failing])}."
                return Assessment(AttemptStatus.DISCARD, left, why, messages(failing))
            if not edits:
                return Assessment(AttemptStatus.KEEP, left - 1)
            return self.harm_check.judge(start.tree, tree, left - 1, selections)

        policy = self._policy(start.tree, [each.test.path for each in self._claims.values() if each.test])
        return Criteria(policy, judge, topic, start, "" if claim.proof else "Untested: ")

    def _staged(self, claim: _Claim) -> Tree:
        tree = self._ratchet.tip.tree
        return apply_edits(tree, [claim.test]) if claim.test and claim.test.path not in tree.blobs else tree

    def _with_test(self, claim: _Claim, tip: Snapshot) -> Snapshot:
        if not (claim.proof and self._arguments.keeps_tests) or (tree := self._staged(claim)) is tip.tree:
            return tip
        return tip.then(tree, f"Add a test: {claim.fault.name}", claim.proof.explanation)

    def _failing(self, claim: _Claim, tree: Tree) -> list[Fault]:
        """Each of the proof's failures stands until it is seen to pass."""
        assert claim.selections
        run = self.collector.tests(tree, claim.selections[0])
        return [
            *run.limit_to(sorted(claim.tests)).faults,
            *(f for f in run.faults if f.name in claim.crashes),
        ]

    def _place_test(self, proof: Proof) -> Edit:
        """Two proofs may have been given one name."""
        start, source = self._ratchet.start.tree, proof.test_source.replace("\r\n", "\n")
        placed = {claim.test.path: claim.test.new for claim in self._claims.values() if claim.test}
        folder, name = posixpath.split(proof.test_path)
        numbered = (_NAME_ENDING.sub(rf"{n}\g<0>", name, count=1) for n in itertools.count(2))
        for path in (posixpath.join(folder, each) for each in itertools.chain([name], numbered)):
            present = placed.get(path, start.text(path) if path in start.blobs else None)
            if present is None or source in ("", present.replace("\r\n", "\n")):
                break
        return Edit(path=path, old="", new=proof.test_source)

    def _find_proof(self, claim: _Claim) -> list[TestSelection]:
        """The run in which the proof's test is seen. Where there is none, the claim loses its proof."""
        if not claim.proof:
            return []
        start, test = self._ratchet.start.tree, self._place_test(claim.proof)
        proof, claim.proof = claim.proof, None
        try:
            staged = start if test.path in start.blobs else apply_edits(start, [test])
        except EditError:
            self.notes.append(f"The test could not be added as `{test.path}`.")
            return []
        if staged is not start and self._arguments.keeps_tests:
            staged = self._workspace.linting.tidy(start, staged)
            test = test.but(new=staged.git.blob(staged.blobs[test.path]).data.decode(errors="replace"))
            if lint := self._workspace.linting.objection(start, staged):
                self.notes.append(f"{lint.why} That is the proof's test, which has to be tidied by hand.")
        self.harm_check.nearby.prepare(claim.fault.place[0] if claim.fault.place else "", test.path, test.new)
        for plain in of_file(self.collector, staged, test.path):
            selection = replace(plain, added=test)
            after = self.collector.tests(start, selection)
            if plain.path:
                own, passed = [f for f in after.faults if f.kind is FaultKind.TEST], set(after.passed)
            else:
                before = self.collector.tests(start, plain)
                own = [
                    fault
                    for fault in after.faults
                    if fault.name not in before.failing or (fault.case and fault.case.file == test.path)
                ]
                passed = after.passed.keys() - before.passed.keys()
            if own or passed or (after.passed and not after.files):
                claim.proof, claim.test = proof, test
                claim.crashes = frozenset(fault.name for fault in own if fault.kind is not FaultKind.TEST)
                claim.tests = frozenset(map(redact, {fault.name for fault in own} - claim.crashes or passed))
                return [selection]
        self.notes.append(f"The project's test command does not run `{test.path}`, so it is left out.")
        return []

    def _find_vouchers(self, claim: _Claim) -> list[TestSelection]:
        """A test file near it that passes. Only where none runs by itself does a whole command serve."""
        tree, path = self._ratchet.start.tree, claim.fault.place[0] if claim.fault.place else ""
        path = path if path in tree.blobs else ""
        if near := self.harm_check.nearby.first_passing(tree, path):
            return [TestSelection(path=near)]
        # Where single files take too long, the whole suite is out of reach.
        for selection in () if self.harm_check.nearby.slow else whole_commands(self.collector, path):
            if self.collector.tests(tree, selection).comparable:
                return [selection]
        self.notes.append(f"Not tried, as no passing test could vouch for a change: {claim.fault.name}")
        return []
