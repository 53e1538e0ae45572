"""Tells a regression from a flake, by running suspects again on both sides in turn."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import astuple, dataclass, field

from autoresearch.regression.significance import fisher_p

FURTHER_RUNS = 20
SIGNIFICANCE = 0.01

Run = Callable[[Sequence[str], bool], Collection[str]]
"""`run(tests, alone)` gives those that passed. If not `alone`, they run within the full suite."""


@dataclass
class RerunCounts:
    candidate_failures: int = 0
    candidate_runs: int = 0
    base_failures: int = 0
    base_runs: int = 0

    def __str__(self) -> str:
        return (
            f"failed {self.candidate_failures} of {self.candidate_runs} runs on the change "
            f"and {self.base_failures} of {self.base_runs} on the base"
        )

    @property
    def candidate_passed(self) -> bool:
        return self.candidate_failures < self.candidate_runs

    def p_value(self, more: int = 0) -> float:
        """After `more` runs in which only the candidate fails."""
        failures, runs = self.candidate_failures + more, self.candidate_runs + more
        return fisher_p(failures, runs, self.base_failures, self.base_runs + more)


@dataclass
class Suspect:
    """A test that passed on the base, and did not on the candidate's first run."""

    alone: RerunCounts = field(default_factory=RerunCounts)
    in_suite: RerunCounts = field(default_factory=RerunCounts)
    further: RerunCounts = field(default_factory=RerunCounts)
    regression: bool = False

    @property
    def less_reliable(self) -> bool:
        """Only the further runs count: the earlier ones chose this test, so they would bias the result."""
        return self.further.base_runs == FURTHER_RUNS and self.further.p_value() < SIGNIFICANCE

    @property
    def never_passed(self) -> bool:
        """In any rerun, on either side. Then nothing shows that it varies."""
        return not self.total.candidate_passed and self.total.base_failures == self.total.base_runs

    @property
    def total(self) -> RerunCounts:
        tallies = map(astuple, (self.alone, self.in_suite, self.further))
        return RerunCounts(*map(sum, zip(*tallies, strict=True)))


@dataclass(frozen=True)
class Sides:
    base: Run
    candidate: Run
    can_run_alone: bool

    def count(self, tallies: dict[str, RerunCounts], alone: bool, on_base: bool) -> None:
        passed = (self.base if on_base else self.candidate)(list(tallies), alone) if tallies else ()
        for test, tally in tallies.items():
            if on_base:
                tally.base_runs += 1
                tally.base_failures += test not in passed
            else:
                tally.candidate_runs += 1
                tally.candidate_failures += test not in passed


def find_regressions(suspects: dict[str, Suspect], sides: Sides, reruns: int) -> None:
    """A regression fails every run on the candidate and passes every run on the base, in one mode."""
    for alone in (True, False) if sides.can_run_alone else (False,):
        live = {test: s.alone if alone else s.in_suite for test, s in suspects.items() if not s.regression}
        for _ in range(reruns):
            sides.count(live, alone, on_base=False)
            live = {test: tally for test, tally in live.items() if not tally.candidate_passed}
            sides.count(live, alone, on_base=True)
            live = {test: tally for test, tally in live.items() if not tally.base_failures}
        for test in live:
            suspects[test].regression = True


def look_for_a_pass(suspects: dict[str, Suspect], sides: Sides, reruns: int) -> None:
    """A flake can fail twice on each side by chance."""
    for _ in range(reruns):
        live = {test: suspect.in_suite for test, suspect in suspects.items() if suspect.never_passed}
        sides.count(live, False, on_base=False)
        sides.count(live, False, on_base=True)


def measure_reliability(suspects: dict[str, Suspect], sides: Sides) -> None:
    """Runs the flaky ones further, for as long as any could still turn out significantly worse."""

    def shows_alone(suspect: Suspect) -> bool:
        only_in_suite = not suspect.alone.candidate_failures and not suspect.in_suite.candidate_passed
        return sides.can_run_alone and not only_in_suite

    for alone in (True, False):
        live = {
            test: s.further for test, s in suspects.items() if not s.regression and shows_alone(s) is alone
        }
        for done in range(1, FURTHER_RUNS + 1):
            sides.count(live, alone, on_base=False)
            sides.count(live, alone, on_base=True)
            live = {test: t for test, t in live.items() if t.p_value(FURTHER_RUNS - done) < SIGNIFICANCE}


def blind_spot(reruns: int) -> str:
    """The chance that n runs show a flake of rate p at least once is 1-(1-p)^n."""
    seen = ", ".join(f"{rate:.0%} of runs: {1 - (1 - rate) ** reruns:.0%}" for rate in (0.05, 0.2, 0.5))
    return f"The chance that {reruns} reruns expose a flake, 1-(1-p)^{reruns}, if it strikes in {seen}."
