"""Decides which test on one side is which on the other."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from autoresearch.ecosystems.results import CaseOutcome, CaseResult
from autoresearch.regression.edits import TestEdits
from autoresearch.regression.sources import TestSources
from autoresearch.workspace.suite import WHOLE

Item = TypeVar("Item")
Family = list[CaseResult]
"""One test with all its parameters, or all the tests of one name."""
Key = Callable[[CaseResult, TestSources], Hashable]
"""Families with the same key are the same test. One whose key is false is not matched by it."""

# A time, a random value, a temporary path or a position.
_VARYING = re.compile(r"[\w.+/-]*+")
_MOST_REWRITTEN = 200


def family_of(test: CaseResult) -> str:
    return test.family or test.id


def parameters_of(test: CaseResult) -> str:
    return test.id.removeprefix(family_of(test))


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _in_order(
    before: list[Item], after: list[Item], first_case: Callable[[Item], CaseResult]
) -> Iterator[tuple[Item, Item]]:
    """If the numbers differ, order says nothing. Then a new failure goes to a test that used to pass."""
    if len(before) != len(after):
        order = (CaseOutcome.FAIL, CaseOutcome.SKIP, CaseOutcome.PASS)
        before, after = (
            sorted(some, key=lambda i: order.index(first_case(i).outcome)) for some in (before, after)
        )
    return zip(before, after, strict=False)


def _keys(edits: TestEdits) -> list[Key]:
    """The surest first."""

    def file(test: CaseResult, side: TestSources) -> str:
        path = next(iter(side.files_of(test)), "")
        return edits.moved(path) if side is edits.base else path

    def elsewhere(key: Key) -> Key:
        return lambda test, side: (
            test.names and (side is edits.head or edits.has_left(test)) and key(test, side)
        )

    def computed(key: Callable[[str], str], *, by_file: bool) -> Key:
        def of(test: CaseResult, side: TestSources) -> Hashable:
            name = key(" ".join(test.names) or test.id)
            if side.definitions_of(test) or not name:
                return None
            # Some runners give the file of a test only when it fails.
            return (
                (file(test, side), name) if by_file else (side is edits.head or edits.has_left(test)) and name
            )

        return of

    def by_title(test: CaseResult, side: TestSources) -> Hashable:
        """It has stayed in its file, and its class or group is another."""
        titles = tuple(each.name for each in side.definitions_of(test)[:1])
        return titles and (file(test, side), titles)

    def by_name_alone(test: CaseResult, side: TestSources) -> bool:
        """A new test that is skipped needs more than a name in common with one that was deleted."""
        return side is edits.base or test.outcome is not CaseOutcome.SKIP or not side.definitions_of(test)

    def steady(name: str) -> str:
        return _VARYING.sub(lambda word: "#" if re.search(r"[\d/]", word[0]) else word[0], name)

    def all_but_last(name: str) -> str:
        return name.rpartition(" ")[0]

    def all_but_first(name: str) -> str:
        return name.partition(" ")[2]

    return [
        lambda test, side: test.file and family_of(test).replace(test.file, file(test, side)),
        lambda test, side: test.names and file(test, side) and (file(test, side), test.names),
        computed(steady, by_file=True),
        by_title,
        elsewhere(lambda test, side: by_name_alone(test, side) and test.names),
        elsewhere(lambda test, side: tuple(each.body for each in side.definitions_of(test))),
        elsewhere(lambda test, side: by_name_alone(test, side) and test.names[-1]),
        computed(steady, by_file=False),
        *(
            computed(rest, by_file=by_file)
            for by_file in (True, False)
            for rest in (all_but_last, all_but_first)
        ),
    ]


def _rewritten(
    before: list[Family], after: list[Family], edits: TestEdits
) -> Iterator[tuple[Family, Family]]:
    """A test that is renamed and added to, as by a skip, is still that test."""

    def is_successor(test: CaseResult, lines: set[str], family: Family, its_lines: set[str]) -> bool:
        old, new = (" ".join(case.names[-1:]) for case in (test, family[0]))
        extends_its_name = old and new.startswith(old) and family[0].outcome is CaseOutcome.FAIL
        return bool(extends_its_name or (lines and lines <= its_lines))

    stopped = [f for f in after if any(case.outcome is not CaseOutcome.PASS for case in f)][:_MOST_REWRITTEN]
    successors = [(f, {line for d in edits.head.definitions_of(f[0]) for line in d.body}) for f in stopped]
    for family in (family for family in before if successors and edits.is_gone(family[0])):
        lines = {line for each in edits.base.definitions_of(family[0]) for line in each.body}
        if found := next((each for each in successors if is_successor(family[0], lines, *each)), None):
            successors.remove(found)
            yield family, found[0]


def _families(before: list[Family], after: list[Family], edits: TestEdits) -> Iterator[tuple[Family, Family]]:
    """For those whose names match none on the other side."""
    for key in _keys(edits):
        if not (before and after):
            return
        theirs = _grouped(after, lambda family: key(family[0], edits.head))  # noqa: B023
        ours = _grouped(before, lambda family: key(family[0], edits.base))  # noqa: B023
        pairs = [
            pair
            for name, some in ours.items()
            if name
            for pair in _in_order(some, theirs.get(name, []), lambda f: f[0])
        ]
        yield from pairs
        taken = {id(family) for pair in pairs for family in pair}
        before, after = ([family for family in side if id(family) not in taken] for side in (before, after))
    yield from _rewritten(before, after, edits)


def _members(before: Family, after: Family) -> Iterator[tuple[CaseResult, CaseResult]]:
    left, unmatched = {parameters_of(case): case for case in after}, []
    for case in before:
        if same := left.pop(parameters_of(case), None):
            yield case, same
        else:
            unmatched.append(case)
    yield from _in_order(unmatched, list(left.values()), lambda case: case)


def pair(
    before: Iterable[CaseResult], after: Iterable[CaseResult], edits: TestEdits
) -> dict[str, CaseResult]:
    """For the id of each of the base's tests, its result on the other side, if it has one."""
    ours, theirs = _grouped(before, family_of), _grouped(after, family_of)
    families = [(family, theirs[name]) for name, family in ours.items() if name in theirs]
    old, new = (
        [family for name, family in side.items() if name not in other and name != WHOLE]
        for side, other in ((ours, theirs), (theirs, ours))
    )
    families += _families(old, new, edits)
    pairs = {one.id: other for members in families for one, other in _members(*members)}
    # pytest and prove report a file that is skipped as a whole in place of its tests.
    for case in (case for family in old for case in family if case.id not in pairs and case.file):
        for whole in theirs.get(edits.moved(case.file), ()):
            if whole.outcome is CaseOutcome.SKIP:
                pairs[case.id] = whole
    return pairs
