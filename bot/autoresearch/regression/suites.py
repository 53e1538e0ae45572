"""Pairs each of the base's suites with the change's, and gives each side its checkout."""

import posixpath
from collections import Counter
from dataclasses import dataclass, replace

from autoresearch.ecosystems.detection import files_of_suite
from autoresearch.ecosystems.interface import SuiteCommands
from autoresearch.regression.affected import unaffected
from autoresearch.regression.edits import TestEdits
from autoresearch.repo.paths import is_within
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.plan import command_of, project_of
from autoresearch.workspace.suite import Suite
from autoresearch.workspace.workspace import Workspace


def _followed(suite: SuiteCommands, edits: TestEdits) -> SuiteCommands | None:
    """A suite of the settings whose folder is gone, in the folder that its tests have moved to."""
    moves = ((path, edits.moved(path)) for path in files_of_suite(suite, edits.base.modules))
    homes = Counter(
        posixpath.normpath(f"/{new}".removesuffix(rest).lstrip("/"))
        for old, new in moves
        if new != old and f"/{new}".endswith(rest := old.removeprefix(suite.folder))
    )
    return next((replace(suite, folder=home) for home, _ in homes.most_common()), None)


def _successor(
    suite: SuiteCommands, later: tuple[SuiteCommands, ...], edits: TestEdits
) -> SuiteCommands | None:
    """The one in the same place, or else the one that its tests have moved to."""
    if suite in later:
        return suite
    kin = sorted(
        (each for each in later if each.language == suite.language),
        key=lambda each: (-len(each.folder), len({*each.test.split()} ^ {*suite.test.split()})),
    )
    if same := next((each for each in kin if each.folder == suite.folder), None):
        return same
    moved = (
        path
        for path in map(edits.moved, files_of_suite(suite, edits.base.modules))
        if path in edits.head.tree.blobs
    )
    homes = Counter(next((each for each in kin if is_within(path, each.folder)), None) for path in moved)
    return next((home for home, _ in homes.most_common() if home), None)


@dataclass(frozen=True)
class SuitePair:
    before: SuiteCommands
    after: SuiteCommands


class Suites:
    def __init__(self, workspace: Workspace, edits: TestEdits) -> None:
        self._workspace, self._checkouts = workspace, dict[tuple[SuiteCommands, ...], Checkout]()
        earlier, later = workspace.plan.suites, workspace.head_plan.suites
        self.deleted: list[str] = []
        """The files of those whose tests the change deletes whole, while others stay."""
        pairs, root = [], project_of(edits.head.tree)
        for suite in earlier:
            # The settings still list a suite whose folder is gone, since they are the base's.
            is_stale = not (suite.runner or suite.folder == "." or root.at(suite.folder).paths)
            after = _followed(suite, edits) if is_stale else _successor(suite, later, edits)
            files = files_of_suite(suite, edits.base.modules) if not after and set(later) - {suite} else []
            if files and not any(edits.moved(path) in edits.head.tree.blobs for path in files):
                self.deleted += files
            else:
                pairs.append(SuitePair(suite, after or suite))
        if not pairs and set(later) <= set(earlier):
            pairs, self.deleted = [SuitePair(suite, suite) for suite in earlier], []
        taken = {pair.after for pair in pairs}
        pairs += [SuitePair(suite, suite) for suite in later if suite not in taken and suite not in earlier]
        folders = {pair.after.folder for pair in pairs}
        spared = unaffected(edits.base.tree, edits.head.tree, folders, workspace.head_plan)
        self.spared = set() if spared == folders else spared
        """The folders of those that the change cannot affect. A verdict always rests on some run."""
        self.pairs = [pair for pair in pairs if pair.after.folder not in self.spared]

    def base_checkout(self, suite: SuiteCommands | None = None) -> Checkout:
        """Set up for that suite, or else for them all."""
        plan, target = self._workspace.plan, self._workspace.target
        plan = plan.sharing_with(suite) if suite else plan
        if plan.suites not in self._checkouts:
            self._checkouts[plan.suites] = Checkout(
                self._workspace, "the base", target.change.base, target.base, plan
            )
        return self._checkouts[plan.suites]

    def sides(self, pair: SuitePair) -> tuple[Suite, Suite]:
        return (
            Suite(self.base_checkout(pair.before), command_of(pair.before)),
            Suite(self._workspace.checkout_for(pair.after), command_of(pair.after)),
        )
