"""What a run of the tests came to, whichever runner made it."""

from collections import Counter
from dataclasses import dataclass, field

from autoresearch.values import Choice, Value

REPORT = "{report}"
# A group's name is repeated in the id of each test in it. Without bounds, a small report could fill memory.
MAX_GROUP_NAME = 300
MAX_DEPTH = 24


class CaseOutcome(Choice):
    PASS = "pass"
    FAIL = "fail"
    SKIP = "skip"


class CaseResult(Value):
    id: str
    """The same in every checkout and every run."""
    outcome: CaseOutcome
    message: str = ""
    file: str = ""
    """The file that defines the test, relative to the tree, if known."""
    names: tuple[str, ...] = ()
    """The parts of its name, as written in source."""
    family: str = ""
    """The id without its parameters or Go subtest, if it has any."""
    at: tuple[str, int] | None = None
    """The failing line."""


class Results(Value):
    cases: dict[str, CaseResult]
    errors: tuple[CaseResult, ...] = ()
    """Failures to collect, import or build, and crashes. They explain why tests are missing."""
    problem: str = ""
    """Why the report cannot be trusted to be whole."""
    format: str


@dataclass
class Tally:
    """What a reader has found so far."""

    cases: list[CaseResult] = field(default_factory=list)
    errors: list[CaseResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def results(self, format: str) -> Results:
        # Tests that share an id can only be compared by rank. With passes first and skips last,
        # one more failure always lands on an id that used to pass.
        rank = {outcome: place for place, outcome in enumerate(CaseOutcome)}
        by_id: dict[str, list[CaseResult]] = {}
        for case in self.cases:
            by_id.setdefault(case.id, []).append(case)
        cases = {}
        numbers: Counter[str] = Counter()
        for name, namesakes in by_id.items():
            cases[name], *others = sorted(namesakes, key=lambda case: rank[case.outcome])
            for case in others:
                unique = name
                while unique in by_id:
                    numbers[name] += 1
                    unique = f"{name} #{numbers[name] + 1}"
                cases[unique] = case.but(id=unique)
        problem = self.problems[0] if self.problems else ""
        return Results(cases=cases, errors=tuple(self.errors), problem=problem, format=format)
