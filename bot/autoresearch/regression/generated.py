"""Tests that one definition generates: from a list, from files, or by inheritance.

An edit to the list moves their ids about, so an id alone does not say which case is which.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import parameters_of
from autoresearch.regression.sources import TestSources
from autoresearch.workspace.suite import SuiteRun

_WORD = re.compile(r"\w+")
Origin = tuple[str, ...]


def _origin(test: CaseResult, sources: TestSources) -> Origin:
    """What it has in common with the other tests that its definition generates. Namesakes count as such."""
    if test.family and not parameters_of(test).startswith("["):
        return (test.family,)
    files = sources.files_of(test)
    if name := next(filter(None, (sources.name_in(path, test) for path in files)), ""):
        return (*files, name)
    return (*files, *test.names[:-1], *" ".join(test.names[-1:]).split()[:1])


@dataclass
class _Group:
    """The tests of one origin."""

    before: list[CaseResult] = field(default_factory=list)
    after: list[CaseResult] = field(default_factory=list)

    @cached_property
    def words(self) -> set[str]:
        """Those in the ids on the change."""
        return {word for case in self.after for word in _WORD.findall(case.id)}

    @cached_property
    def has_worsened(self) -> bool:
        earlier, now = (
            sum(case.outcome is not CaseOutcome.PASS for case in side) for side in (self.before, self.after)
        )
        return now > earlier


@dataclass(frozen=True)
class GeneratedTests:
    base: SuiteRun
    run: SuiteRun
    pairs: Mapping[str, CaseResult]
    edits: TestEdits

    @cached_property
    def _groups(self) -> dict[Origin, _Group]:
        groups, theirs, successors = defaultdict[Origin, _Group](_Group), defaultdict(list), defaultdict(set)
        for case in self.run.cases.values():
            theirs[_origin(case, self.edits.head)].append(case)
        for case in self.base.cases.values():
            origin = _origin(case, self.edits.base)
            groups[origin].before.append(case)
            if after := self.pairs.get(case.id):
                successors[origin].add(_origin(after, self.edits.head))
        for origin, group in groups.items():
            group.after = [case for other in successors[origin] for case in theirs[other]]
        return groups

    def _group(self, test: CaseResult) -> _Group:
        return self._groups[_origin(test, self.edits.base)]

    def _is_generated(self, test: CaseResult) -> bool:
        return (
            bool(test.family) or not self.edits.base.definitions_of(test) or len(self._group(test).before) > 1
        )

    def has_survivors(self, test: CaseResult) -> bool:
        """Whether its definition still gives other tests."""
        return bool(self._group(test).after)

    def is_another_case(self, before: CaseResult, after: CaseResult) -> bool:
        """Whether the failure that has taken this test's place may be a new case, or an old failure."""
        group = self._group(before)
        renamed = parameters_of(before) != parameters_of(after) or (
            self._is_generated(before) and before.names != after.names
        )
        return renamed or len(group.before) != len(group.after) or not group.has_worsened

    def may_be_a_failure(self, test: CaseResult) -> bool:
        """Whether it may still be there under another id, among those that no longer pass."""
        return self._is_generated(test) and self._group(test).has_worsened

    def entry_is_deleted(self, test: CaseResult) -> bool:
        """Whether the change takes out what this test alone was named after."""
        edits, group = self.edits, self._group(test)
        if not group.after:
            name = " ".join(test.names[-1:]) or test.id
            return not edits.base.definitions_of(test) and (
                edits.deletes_file_named_in(name)
                or edits.lost_a_mention(name.rpartition(".")[2], edits.edited)
            )
        # The number that tells a namesake from the others is ours, and stands in no file.
        own = re.sub(r" #\d+$", "", parameters_of(test) if test.family else " ".join(test.names) or test.id)
        words = set(_WORD.findall(own)) - group.words
        return edits.deletes_file_named_in(own, stems=words) or any(
            edits.lost_a_mention(word, edits.edited) or (len(word) > 1 and word in edits.words_taken_out)
            for word in words
        )

    def list_is_shortened(self, test: CaseResult, old: CaseResult | None) -> bool:
        """For one whose id is a position or the like. `old` is its result with the base's test files."""
        edits = self.edits
        if not self.has_survivors(test) and edits.base.definitions_of(test):
            return False
        if edits.is_rewritten(test) or edits.shortens_data_of(test):
            return True
        if old is None or old.outcome is CaseOutcome.SKIP:
            return False
        if not old.ran:
            # We do not know its file, but with the old test files an edited one fails to load.
            return not edits.base.files_of(test) and old.file in edits.edited
        # The old test files bring it back. A new skip, or new code in a helper, could be what leaves it out.
        is_healthy = old.outcome is CaseOutcome.PASS and self.has_survivors(test)
        return is_healthy or not (edits.adds_to_a_helper or edits.adds_a_skip)
