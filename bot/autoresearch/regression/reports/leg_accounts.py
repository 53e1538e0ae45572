"""Accounts for the tests of each leg of a matrix, and names the reports that only one side has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autoresearch.domain.stability import TestChange
from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.account import Entry, account
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.identity import pair
from autoresearch.regression.reports import fates, gaps
from autoresearch.regression.reports.ci_edits import CiEdits
from autoresearch.regression.reports.legs import Leg, words_in
from autoresearch.regression.reports.reading import Tallies
from autoresearch.text.plaintext import clip, list_names

_MOST_NAMED = 3


def list_ids(names: list[str]) -> str:
    return list_names([f"`{clip(name, 200)}`" for name in dict.fromkeys(names)], _MOST_NAMED)


def _homes(shards: Tallies) -> dict[str, str]:
    return {case.id: name for name, tally in shards.items() for case in (*tally.errors, *tally.cases)}


def _home(case: CaseResult, homes: dict[str, str]) -> str:
    """A namesake has a number that its report did not give it."""
    return homes.get(case.id) or homes.get(case.id.rpartition(" #")[0], "")


@dataclass(frozen=True)
class LegAccount:
    leg: Leg
    entries: list[tuple[Entry, str]]
    """Each with the name of its shard."""
    passed: int
    problems: list[str]
    dropped: list[str]
    """The shards that the change takes out of its CI."""
    pairs: dict[str, CaseResult]


class LegComparison:
    def __init__(
        self, legs: list[Leg], edits: TestEdits, undone: TestEdits, pairs: Mapping[str, CaseResult]
    ) -> None:
        """`undone` is the change in reverse. `pairs` has all the change's tests, by the base's ids."""
        self._legs, self._edits, self._undone, self._ci = legs, edits, undone, CiEdits(edits)
        self._names = [words_in(name) for leg in legs for name in (*leg.base, *leg.head)]
        self._passing_in_any_leg = {
            test for test, after in pairs.items() if after.outcome is CaseOutcome.PASS
        }

    def accounts(self) -> list[LegAccount]:
        return list(map(self._account, self._legs))

    def _account(self, leg: Leg) -> LegAccount:
        base, run, edits = leg.before, leg.after, self._edits
        pairs, found = pair(base.cases.values(), run.cases.values(), edits), account(base, run, edits, {}, {})
        was_in, is_in, gone = _homes(leg.base), _homes(leg.head), sorted(leg.base.keys() - leg.head.keys())
        dropped = [name for name in gone if self._ci.mention(name, self._names)]
        entries, lost = [], Counter[str]()
        for unsettled in found.entries:
            after = pairs.get(unsettled.key) if unsettled.before else unsettled.case
            entry = fates.by_edits(unsettled, after, base, edits)
            origin = _home(entry.before, was_in) if entry.before else ""
            if entry.change is TestChange.UNEXPLAINED:
                if origin in dropped and entry.key in self._passing_in_any_leg:
                    continue
                lost[origin] += after is None
            entries.append((entry, _home(after or entry.case, is_in) or origin))
        earlier = {after.id: base.cases[test] for test, after in pairs.items()}
        flaky = list(filter(None, (fates.retried(earlier.get(case.id), case) for case in run.cases.values())))
        entries += [(entry, _home(entry.case, is_in)) for entry in flaky]
        problems = [
            f"The change has no report `{name}`, which the base has. {gaps.RUN_AGAIN}"
            for name in gone
            if name not in dropped and (lost[name] or not leg.head)
            if lost[name] or not all(map(edits.is_deleted, leg.base[name].cases))
        ]
        problems += self._without_baseline(
            leg, [case for case in run.cases.values() if case.id not in earlier]
        )
        passed = found.passed - sum(
            entry.case.id in earlier and base.passed(earlier[entry.case.id].id) for entry in flaky
        )
        return LegAccount(leg, entries, passed, problems, dropped, pairs)

    def _without_baseline(self, leg: Leg, unpaired: list[CaseResult]) -> Iterator[str]:
        """A test that the base did not report is new only if the change adds it, or its leg."""
        edits, homes, old = self._edits, _homes(leg.head), defaultdict(list)
        families = {case.family for case in leg.before.cases.values()} - {""}
        for case in unpaired:
            if not (case.family in families or edits.may_add(case) or self._undone.is_gone(case)):
                old[_home(case, homes)].append(case)
        for name, cases in old.items():
            failing = [case.id for case in cases if case.outcome is CaseOutcome.FAIL]
            if name in leg.base and failing:
                yield (
                    f"The base's reports do not say whether {list_ids(failing)} passed there. "
                    "See that its tests all run, and do not stop at the first failure."
                )
            elif name not in leg.base and not (
                self._ci.mention(name, self._names) or (self._ci and not failing)
            ):
                yield f"The base has no report `{name}`, which the change has. {gaps.RUN_AGAIN}"
