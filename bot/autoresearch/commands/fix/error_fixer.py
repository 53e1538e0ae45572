"""Mends what a checker or the tests report, the gravest first."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from autoresearch.commands.fix.collector import TestSelection
from autoresearch.commands.fix.faults import (
    Failures,
    is_named_in,
    merge_failures,
    messages,
    next_fault,
    shortfall,
)
from autoresearch.commands.fix.fixer import Fixer
from autoresearch.commands.fix.selections import of_file
from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.commands.ratchet.loop import Criteria
from autoresearch.domain.proofs import Edit
from autoresearch.ecosystems.registry import is_test_file, runner_of
from autoresearch.repo.tree import Tree
from autoresearch.workspace.edit_policy import files_named


class ErrorFixer(Fixer):
    def begin(self, selections: Mapping[TestSelection, Collection[str]], only: Collection[str] = ()) -> None:
        """The errors are the check's, or else the failures in `selections`: `only` those, if any are named.

        With each selection come the tests that passed in a run of its whole command. They are not errors.
        """
        self._selections, self._only = selections, only
        self._ratchet.begin(len(self.remaining))

    def _errors(self, tree: Tree) -> Failures:
        if self._arguments.script("check"):
            return self.collector.diagnostics(tree)
        runs = ((self.collector.tests(tree, each), sound) for each, sound in self._selections.items())
        found = merge_failures(
            replace(run, faults=tuple(f for f in run.faults if f.name not in sound)) for run, sound in runs
        )
        return found.limit_to(self._only) if self._only else found

    @property
    def remaining(self) -> list[str]:
        return [fault.name for fault in self._errors(self._ratchet.tip.tree).faults]

    @property
    def mended_tests(self) -> set[str]:
        return self._errors(self._ratchet.start.tree).failing - {*self.remaining}

    def work(self) -> None:
        ratchet, out_of_reach = self._ratchet, set[str]()
        target = self._arguments.text("target")
        while ratchet.has_turns:
            faults = self._errors(ratchet.tip.tree).faults
            given_up = set(filter(self._is_given_up, {attempt.topic for attempt in ratchet.log}))
            if (fault := next_fault(faults, given_up | out_of_reach, target)) is None:
                return
            if not is_named_in(fault, target) and (why := self.collector.missing_file(fault)):
                out_of_reach.add(fault.topic)
                why += " If the code should make it, name the test in the target."
                self.notes += [] if why in self.notes else [why]
                continue
            revision = self._ask(ratchet.tip.tree, fault.topic, fault, faults)
            ratchet.turn(revision, self.criteria(fault.topic, revision.edits))

    def criteria(self, topic: str, edits: Sequence[Edit]) -> Criteria:
        tip = self._ratchet.tip.tree

        def judge(tree: Tree) -> Assessment:
            before, after = self._errors(tip), self._errors(tree)
            news = sorted(after.faults, key=lambda f: (f.name in before.failing, f.topic != topic))
            if why := shortfall(before, after):
                return Assessment(AttemptStatus.DISCARD, len(after.faults), why, messages(news))
            return self.harm_check.judge(tip, tree, len(after.faults), self._selections)

        faulty = frozenset(self._open_to_edits(tip, {edit.path.removeprefix("./") for edit in edits}))
        return Criteria(replace(self._policy(tip), faulty=faulty), judge, topic)

    def _open_to_edits(self, tree: Tree, paths: set[str]) -> Iterator[str]:
        """Those of them that the checker complains of."""
        if not (check := self._arguments.script("check")):
            return
        faulty = {fault.place[0] for fault in self._errors(tree).faults if fault.place} - files_named(check)
        runs_tests = bool(runner_of(check)) or check in self.collector.commands
        for path in sorted(faulty & paths):
            # A check that runs tests names the files of those that fail, and they are its judges.
            is_suspect = runs_tests or is_test_file(path) or path in self.collector.test_files
            selections = of_file(self.collector, tree, path) if is_suspect else []
            faults = merge_failures(self.collector.tests(tree, selection) for selection in selections).faults
            if not any(f.case and f.case.names and f.case.file == path for f in faults):
                yield path
