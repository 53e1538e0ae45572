"""Measures trees with Verify, and rules on whether one is better than the best so far."""

from dataclasses import replace
from functools import partial
from statistics import median

from autoresearch.commands.loop.paired_runs import run_in_pairs
from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.commands.ratchet.readings import HOW, reading
from autoresearch.domain.goals import Direction
from autoresearch.errors import UnavailableError
from autoresearch.repo.tree import Tree
from autoresearch.workspace.checkout import Checkout
from autoresearch.workspace.ignored_files import ignored_and_missing
from autoresearch.workspace.scripts import run_script, timeout_for, transcript

_BASELINE_RUNS, _REPEATS = 3, 2


class _NoReadingError(Exception):
    def __init__(self, tree: Tree, outcome: Assessment) -> None:
        self.tree, self.outcome = tree, outcome


class MetricReader:
    def __init__(self, checkout: Checkout, verify: str, direction: Direction) -> None:
        self._checkout, self._verify, self._direction = checkout, verify, direction
        self._seconds: float | None = None
        self._figures: dict[str, float] = {}
        self.baseline_runs: list[float] = []
        self.varied: list[float] = []
        """The first runs of one tree that gave different figures."""
        self.outputs: dict[str, str] = {}
        """What Verify printed, by tree."""

    @property
    def noisy(self) -> bool:
        return bool(self.varied)

    def _measure(self, tree: Tree) -> float:
        done = run_script(self._checkout, tree, self._verify, self._seconds)
        if isinstance(found := reading(done), Assessment):
            raise _NoReadingError(tree, found)
        self._seconds = self._seconds or timeout_for(done.seconds)
        self.outputs[tree.oid] = transcript(done)
        return found

    def _note(self, runs: list[float]) -> None:
        if not self.varied and len(set(runs)) > 1:
            self.varied = runs

    def baseline(self, tree: Tree) -> float:
        try:
            self.baseline_runs = [self._measure(tree) for _ in range(_BASELINE_RUNS)]
        except _NoReadingError as error:
            remedy = f"{HOW} `autoresearch plan` can write such a command."
            if error.outcome.status is not AttemptStatus.NO_NUMBER:
                remedy = (
                    "Check that the Verify command works in a fresh clone, after `regression.setup` and "
                    "with no network."
                )
            raise UnavailableError(
                f"The baseline could not be measured. {error.outcome.why}",
                ignored_and_missing(self._checkout, error.outcome.output) or remedy,
            ) from None
        self._note(self.baseline_runs)
        return self._figures.setdefault(tree.oid, median(self.baseline_runs))

    def _compare(self, best: Tree, tree: Tree) -> Assessment:
        so_far, why, spread = self._figures[best.oid], "", 0.0
        if not self.noisy:
            figure = self._measure(tree)
            is_better = figure > so_far if self._direction is Direction.HIGHER else figure < so_far
        else:
            old, new = (partial(self._measure, each) for each in (best, tree))
            runs = run_in_pairs(old, new, self._direction, max(self.varied) - min(self.varied))
            is_better, why, spread = runs.is_better, runs.summary, runs.spread(so_far)
            figure = float(f"{runs.scaled(so_far):.6g}")
        self._figures[tree.oid] = figure
        if is_better:
            return Assessment(AttemptStatus.KEEP, figure, why, spread=spread)
        return Assessment(AttemptStatus.DISCARD, figure, why, self.outputs[tree.oid], spread)

    def doubt(self, start: Tree, tip: Tree) -> Assessment | None:
        """Why the run's whole gain does not stand, if so. A coarse metric's baseline can agree by chance."""
        if self.noisy:
            return None
        try:
            self._note([self._figures[tip.oid], *(self._measure(tip) for _ in range(_REPEATS))])
            outcome = self._compare(start, tip) if self.noisy else None
        except _NoReadingError as error:
            # One run that fails is no evidence against all that was kept.
            raise UnavailableError(
                f"The gain could not be measured again, so it is not confirmed. {error.outcome.why}",
                "The commits are kept. Run Verify on them yourself.",
            ) from None
        return outcome if outcome and outcome.status is not AttemptStatus.KEEP else None

    def judge(self, best: Tree, tree: Tree) -> Assessment:
        try:
            return self._compare(best, tree)
        except _NoReadingError as error:
            if error.tree is tree:
                return error.outcome
            return replace(error.outcome, why=f"This was on the code before the change. {error.outcome.why}")
