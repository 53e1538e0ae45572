"""Judges what an attempt breaks by a few tests: those near it, and those that earlier attempts concern."""

from collections.abc import Iterable

from autoresearch.commands.fix.collector import FailureCollector, TestSelection
from autoresearch.commands.fix.faults import Fault, FaultKind, harm, messages, some_names
from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.regression.nearby_check import NearbyCheck
from autoresearch.repo.tree import Tree
from autoresearch.workspace.workspace import Workspace


class HarmCheck:
    def __init__(self, workspace: Workspace, collector: FailureCollector) -> None:
        self._collector = collector
        self.nearby = NearbyCheck(workspace, collector.runner)
        self.watched: list[TestSelection] = []
        """The tests that a full comparison has found broken."""
        self.seen: dict[str, set[str]] = {}
        """For each tree that got through, by its id, what was run on it and held."""

    def within(self, before: Tree, after: Tree, selections: Iterable[TestSelection]) -> Assessment | None:
        for selection in selections:
            old, new = (self._collector.tests(tree, selection) for tree in (before, after))
            if why := harm(old, new):
                broken = [fault for fault in new.faults if fault.name not in old.failing]
                return Assessment(AttemptStatus.DISCARD, None, why, messages(broken))
        return None

    def judge(self, before: Tree, after: Tree, errors: int, own: Iterable[TestSelection]) -> Assessment:
        """`own` show the errors that are being mended, and those that have been."""
        selections = list(dict.fromkeys([*own, *self.watched]))
        if objection := self.within(before, after, selections):
            return objection
        seen = {name for each in selections for name in self._names(after, each)}
        if not all(TestSelection(command) in selections for command in self._collector.commands):
            near = self.nearby.compare(before, after)
            if broken := [Fault(case.id, FaultKind.TEST, case.message) for case in near.broken]:
                why = f"It breaks {some_names([fault.name for fault in broken])}."
                return Assessment(AttemptStatus.DISCARD, None, why, messages(broken))
            seen |= {f"`{path}`" for path in near.files}
        self.seen[after.oid] = seen
        return Assessment(AttemptStatus.KEEP, errors)

    def _names(self, tree: Tree, selection: TestSelection) -> list[str]:
        if selection.cases:
            return [f"`{test}`" for test in self._collector.tests(tree, selection).passed]
        return [f"`{selection.path or selection.command}`"]
