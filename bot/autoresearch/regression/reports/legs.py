"""Works out which reports are shards of one run of the suite, and which are other legs of a matrix.

Shards have different tests, and legs have the same ones. Where that leaves a choice, the names decide.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from autoresearch.ecosystems.results import CaseOutcome, CaseResult, Tally
from autoresearch.errors import UnavailableError
from autoresearch.regression.reports.reading import Tallies
from autoresearch.workspace.suite import WHOLE, SuiteRun

# A matrix has at most 256 jobs, and a change may rename them all.
MOST_SHARDS = 512
# Some runners write a file for each class.
_MOST_LOOSE_FILES = 64
# Two shards may have a few tests of the same name.
_MOST_SHARED = 0.25
_SAMPLE = 200
_DEEPEST = 20


def words_in(name: str) -> set[str]:
    """A version is one word."""
    return set(re.findall(r"[^\W_]+(?:\.\d+)*", name.lower()))


def _ids(tally: Tally) -> list[str]:
    """Every shard reports a file that is skipped as a whole."""
    return list(dict.fromkeys(case.id for case in tally.cases if case.id != case.file))


def _joined(tallies: Iterable[Tally]) -> Tally:
    whole = Tally()
    for tally in tallies:
        whole.cases += tally.cases
        whole.errors += tally.errors
        whole.problems += tally.problems
    return whole


def suite_run(tallies: Iterable[Tally]) -> SuiteRun:
    whole = _joined(tallies)
    once = {case.id: case for case in whole.cases if case.id == case.file}
    whole.cases = [case for case in whole.cases if case.id != case.file or once[case.id] is case]
    results = whole.results("junit")
    return SuiteRun(
        cases={**results.cases, WHOLE: CaseResult(id=WHOLE, outcome=CaseOutcome.PASS)},
        errors=tuple({error.id: error for error in results.errors}.values()),
        broken=results.problem,
    )


@dataclass(frozen=True)
class Leg:
    """One run of the suite on each side, by the names of its shards. A side may have none."""

    base: Tallies
    head: Tallies

    @cached_property
    def before(self) -> SuiteRun:
        return suite_run(self.base.values())

    @cached_property
    def after(self) -> SuiteRun:
        return suite_run(self.head.values())


def _repeat_tests(tallies: Iterable[Tally]) -> bool:
    ids = [test for tally in tallies for test in _ids(tally)]
    return len(ids) - len(set(ids)) > _MOST_SHARED * len(set(ids))


def _shards(
    paths: Collection[str], sides: tuple[Tallies, Tallies], depth: int = 0
) -> Iterator[tuple[str, list[str]]]:
    """Each folder or file at the top is a shard. One that holds the same tests twice is divided further."""
    children = defaultdict(list)
    for path in paths:
        children["/".join(path.split("/")[: depth + 1])].append(path)
    loose = [name for name, inside in children.items() if inside == [name]]
    if len(loose) > _MOST_LOOSE_FILES and not _is_mixed(loose, sides):
        yield f"{loose[0].rpartition('/')[0]}/*.xml".lstrip("/"), [children.pop(name)[0] for name in loose]
    for name, inside in children.items():
        if depth < _DEEPEST and _is_mixed(inside, sides):
            yield from _shards(inside, sides, depth + 1)
        else:
            yield name, inside


def _is_mixed(paths: Collection[str], sides: tuple[Tallies, Tallies]) -> bool:
    return any(_repeat_tests(side[path] for path in paths if path in side) for side in sides)


class _Tests:
    """Those of some shards on one side."""

    def __init__(self, tally: Tally) -> None:
        self._ordered = _ids(tally)
        self._all = set(self._ordered)

    def overlaps(self, other: "_Tests") -> bool:
        small, large = sorted((self, other), key=lambda tests: len(tests._all))
        sample = small._ordered[:: 1 + len(small._ordered) // _SAMPLE]
        return len(large._all.intersection(sample)) > _MOST_SHARED * len(sample)

    def add(self, other: "_Tests") -> None:
        self._ordered += other._ordered
        self._all |= other._all


def _grouped(names: list[str], sides: list[Tallies]) -> list[list[str]]:
    """Joins those with the closest names first, unless either side would then have the same tests twice."""
    words = {name: words_in(name) for name in names}
    tests = {name: [_Tests(side.get(name, Tally())) for side in sides] for name in names}
    groups = {name: [name] for name in names}
    for one, other in sorted(
        combinations(names, 2), key=lambda two: -len("".join(words[two[0]] & words[two[1]]))
    ):
        ours, theirs = groups[one], groups[other]
        both = list(zip(tests[ours[0]], tests[theirs[0]], strict=True))
        if ours is not theirs and not any(a.overlaps(b) for a, b in both):
            for a, b in both:
                a.add(b)
            ours += theirs
            groups |= dict.fromkeys(theirs, ours)
    return [sorted(group) for name, group in groups.items() if group[0] == name]


def find_legs(base: Tallies, head: Tallies) -> list[Leg]:
    shards = dict(_shards(sorted({*base, *head}), (base, head)))
    if len(shards) > MOST_SHARDS:
        raise UnavailableError(
            f"The reports come from more than {MOST_SHARDS} shards and legs.",
            "Put the reports of each job in one folder or artifact.",
        )
    sides = [
        {
            name: _joined(found)
            for name, paths in shards.items()
            if (found := [side[p] for p in paths if p in side])
        }
        for side in (base, head)
    ]
    return [
        Leg(*({name: side[name] for name in group if name in side} for side in sides))
        for group in _grouped(sorted(shards), sides)
    ]
