"""Errors, and the rules for whether a change has made them fewer and broken nothing."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto

from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.domain.stability import ChangedTest, Stability, StabilityReport, TestChange
from autoresearch.ecosystems.results import CaseResult
from autoresearch.text.plaintext import list_names
from autoresearch.text.redaction import redact

_NAMED, _SHOWN = 3, 10


class FaultKind(IntEnum):
    """In the order of mending. One of the first two hides errors, so mending it may raise the count."""

    BREAKDOWN = auto()
    """The command itself fails, and names no error."""
    CRASH = auto()
    """A file cannot be parsed, imported or built."""
    TEST = auto()
    DIAGNOSTIC = auto()


@dataclass(frozen=True)
class Fault:
    name: str
    kind: FaultKind
    message: str = ""
    place: tuple[str, int] | None = None
    family: str = ""
    """Shared by errors that are worth no separate attempts, such as one test's parameters."""
    case: CaseResult | None = None
    command: str = ""

    @property
    def topic(self) -> str:
        return self.family or self.name


@dataclass(frozen=True)
class Failures:
    """What the tests, or a checker, say of one tree."""

    faults: tuple[Fault, ...] = ()
    passed: Mapping[str, str] = field(default_factory=dict)
    """Each passing test, with its name less any parameters."""
    skipped: frozenset[str] = frozenset()
    files: frozenset[str] = frozenset()
    """Those that define tests."""
    comparable: bool = False
    """Whether the regression gate can use it as a base: each command ran to its end, and passed a test."""
    timed_out: bool = False

    @property
    def failing(self) -> set[str]:
        return {fault.name for fault in self.faults}

    @property
    def ran(self) -> set[str]:
        return {*self.passed, *(fault.name for fault in self.faults if fault.kind is FaultKind.TEST)}

    @property
    def counts(self) -> list[int]:
        return [sum(fault.kind is kind for fault in self.faults) for kind in FaultKind]

    def without_flaky(self, again: "Failures") -> "Failures":
        """A test that fails only once in two runs is flaky, and any change would seem to mend it."""
        faults = tuple(fault for fault in self.faults if fault.name not in again.passed)
        return replace(self, faults=faults, passed={**again.passed, **self.passed})

    def limit_to(self, tests: Collection[str]) -> "Failures":
        """Only these tests, by their redacted ids. Each is an error until it is seen to pass."""
        known = {redact(fault.name): fault for fault in self.faults}
        passed = set(map(redact, self.passed)) - known.keys()
        cause = next((fault for fault in self.faults if fault.kind < FaultKind.TEST), None)
        absent = cause or Fault("", FaultKind.TEST, "The test did not run: it is skipped or gone.")
        faults = [(test, known.get(test, absent)) for test in tests if test not in passed]
        return Failures(
            tuple(replace(f, name=test, kind=FaultKind.TEST, family=f.topic) for test, f in faults)
        )


def merge_failures(parts: Iterable[Failures]) -> Failures:
    parts = list(parts)
    return Failures(
        tuple(fault for part in parts for fault in part.faults),
        {test: family for part in parts for test, family in part.passed.items()},
        frozenset(test for part in parts for test in part.skipped),
        frozenset(path for part in parts for path in part.files),
        bool(parts) and all(part.comparable for part in parts),
        any(part.timed_out for part in parts),
    )


def messages(faults: Sequence[Fault]) -> str:
    return "\n\n".join(f.name if f.message == f.name else f"{f.name}\n{f.message}" for f in faults[:_NAMED])


def some_names(names: Collection[str]) -> str:
    return list_names(sorted(names), _NAMED)


def harm(before: Failures, after: Failures) -> str:
    """What a change did to the tests that rules it out, whatever it mends."""
    if broken := before.passed.keys() & after.failing:
        return f"It breaks {some_names(broken)}."
    families = {*after.passed.values(), *(fault.topic for fault in after.faults)}
    # A passing test's parameters may come from the code, or differ from run to run.
    renamed = {test for test, family in before.passed.items() if family in families} - after.skipped
    if lost := (before.ran - after.ran - after.failing - renamed) | (before.failing & after.skipped):
        return f"It stops {some_names(lost)} from running, which is not a fix."
    crashed, crashes = ({f.name for f in side.faults if f.kind < FaultKind.TEST} for side in (before, after))
    if crashed and not crashes and len(after.ran) <= len(before.ran):
        return f"It hides {some_names(crashed)}: no more tests run than before."
    return ""


def shortfall(before: Failures, after: Failures) -> str:
    """Why the errors have not fallen, if they have not."""
    if after.counts < before.counts:
        return ""
    new = {fault.topic for fault in after.faults} - {fault.topic for fault in before.faults}
    return f"The errors did not fall. New: {some_names(new)}." if new else "The errors did not fall."


def is_named_in(fault: Fault, target: str) -> bool:
    return any(part in target for part in fault.topic.split("::") if part)


def next_fault(faults: Sequence[Fault], given_up: Collection[str], target: str) -> Fault | None:
    """The gravest, and among equals one that the target names."""
    return min(
        (f for f in faults if f.topic not in given_up),
        key=lambda f: (f.kind, not is_named_in(f, target)),
        default=None,
    )


def harmed_tests(report: StabilityReport, edited: Collection[str] = ()) -> list[ChangedTest]:
    """The gate lets an author take a test out of an `edited` file, or change what it expects. fix may not."""
    shifts = (TestChange.REGRESSION, TestChange.CHANGED_BEHAVIOUR, TestChange.UNEXPLAINED)
    removed = [test for test in report.shifted(TestChange.REMOVED) if test.path in edited]
    return [*(test for shift in shifts for test in report.shifted(shift)), *removed]


def instability(report: StabilityReport, edited: Collection[str] = ()) -> Assessment | None:
    """What the gate holds against a change."""
    output = "\n\n".join(f"{test.id}\n{test.message}" for test in harmed_tests(report)[:_SHOWN])
    if report.verdict is Stability.UNSTABLE:
        breaks = [item for dimension in report.dimensions for item in dimension.breaks]
        why = f"The regression gate is UNSTABLE: {some_names(breaks) or report.arithmetic}."
    elif changed := report.shifted(TestChange.CHANGED_BEHAVIOUR):
        why = f"It changes what {some_names([test.id for test in changed])} expects."
    elif lost := harmed_tests(report, edited):
        why = f"It stops {some_names([test.id for test in lost])} from running."
    else:
        return None
    return Assessment(AttemptStatus.DISCARD, why=why, output=output)
