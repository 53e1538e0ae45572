"""What a run of the tests came to, whichever runner made it."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autoresearch.values import Choice, Value

REPORT = "{report}"
# A group's name is repeated in the id of each test in it. Without bounds, a small report could fill memory.
MAX_GROUP_NAME = 300
MAX_DEPTH = 24
# mocha reports this in place of the tests that the hook kept from running, whatever the format.
_FAILED_HOOK = re.compile(r'"before (?:all|each)" hook')


class CaseOutcome(Choice):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"


class CaseResult(Value):
    id: str
    """Unique within a run. It holds no path of the checkout."""
    outcome: CaseOutcome
    message: str = ""
    file: str = ""
    """The file that defines the test, relative to the tree, if known."""
    names: tuple[str, ...] = ()
    """The parts of its name, as written in source."""
    family: str = ""
    """The id without its parameters, its Go subtest, or the number that tells it from its namesakes."""
    at: tuple[str, int] | None = None
    """The failing line."""
    ran: bool = True
    """False for a failure that came before the test could check anything, such as a fixture's."""
    retried: bool = False
    """Whether it failed at first, and the runner itself tried it again."""


class Results(Value):
    cases: dict[str, CaseResult]
    errors: tuple[CaseResult, ...] = ()
    """Failures to collect, import or build, and crashes. They explain why tests are missing."""
    unreached: tuple[CaseResult, ...] = ()
    """Tests that a crash kept from starting, as failures. Another run can still give their results."""
    problem: str = ""
    """Why the report cannot be trusted to be whole."""
    format: str
    lacking: tuple[str, ...] = ()
    """Declared packages that could not be installed, and that the tests ran without."""


@dataclass
class Tally:
    """What a reader has found so far."""

    cases: list[CaseResult] = field(default_factory=list)
    errors: list[CaseResult] = field(default_factory=list)
    unreached: list[CaseResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)

    def cut_short_by(self, error: CaseResult) -> None:
        """For an error that may have kept any number of tests from running, such as a failed build."""
        self.errors.append(error)
        if self.cases:
            self.problems.append(f"Some tests may not have run. {error.message}")

    def results(self, format: str) -> Results:
        """Tests that share an id are numbered in the order of the report."""
        hooks = [c for c in self.cases if c.outcome is CaseOutcome.FAIL and _FAILED_HOOK.search(c.id)]
        tests = [c for c in self.cases if not (c.outcome is CaseOutcome.FAIL and _FAILED_HOOK.search(c.id))]
        errors = [hook.but(file=hook.file or (hook.at[0] if hook.at else ""), ran=False) for hook in hooks]
        shared, numbers = Counter(case.id for case in tests), Counter[str]()
        cases: dict[str, CaseResult] = {}
        for case in tests:
            name = case.id
            while name in cases or (name != case.id and name in shared):
                numbers[case.id] += 1
                name = f"{case.id} #{numbers[case.id] + 1}"
            cases[name] = case.but(id=name, family=case.family or case.id) if shared[case.id] > 1 else case
        return Results(
            cases=cases,
            errors=(*self.errors, *errors),
            unreached=tuple(self.unreached),
            problem=self.problems[0] if self.problems else "",
            format=format,
            lacking=tuple(sorted(set(self.lacking))),
        )
