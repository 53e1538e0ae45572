"""Measures trees with Verify, and rules on whether one is better than the best so far."""

from collections.abc import Sequence
from statistics import median

from autoresearch.commands.ratchet.attempts import Assessment, AttemptStatus
from autoresearch.commands.ratchet.readings import HOW, reading
from autoresearch.domain.goals import Direction
from autoresearch.errors import UnavailableError
from autoresearch.repo.tree import Tree
from autoresearch.workspace.scripts import patience, run_script, transcript
from autoresearch.workspace.workspace import Workspace

NOISY_SAMPLES = 3


def beats(new: Sequence[float], old: Sequence[float], direction: Direction) -> bool:
    """Every new sample must beat every old one. With three of each, chance does that once in twenty."""
    return min(new) > max(old) if direction is Direction.HIGHER else max(new) < min(old)


class Gauge:
    def __init__(self, workspace: Workspace, verify: str, direction: Direction) -> None:
        self._workspace, self._verify, self._direction = workspace, verify, direction
        self._seconds: float | None = None
        self._samples: dict[str, list[float]] = {}
        self.noisy = False
        self.outputs: dict[str, str] = {}
        """What Verify printed, by tree."""

    def _sample(self, tree: Tree) -> Assessment | None:
        """Why there is no number, if there is none."""
        done = run_script(self._workspace.checkout, tree, self._verify, self._seconds)
        if isinstance(found := reading(done), Assessment):
            return found
        self._seconds = self._seconds or patience(done.seconds)
        self._samples.setdefault(tree.oid, []).append(found)
        self.outputs[tree.oid] = transcript(done)
        return None

    def baseline(self, tree: Tree) -> float:
        for _ in range(NOISY_SAMPLES):
            if failed := self._sample(tree):
                raise UnavailableError(
                    f"The baseline could not be measured. {failed.why}",
                    f"{HOW} `autoresearch plan` can write such a command.",
                )
        self.noisy = len(set(self._samples[tree.oid])) > 1
        return median(self._samples[tree.oid])

    def judge(self, best: Tree, tree: Tree) -> Assessment:
        old = self._samples[best.oid]
        new: list[float] = []
        self._samples[tree.oid] = new
        while len(new) < (NOISY_SAMPLES if self.noisy else 1):
            if failed := self._sample(tree):
                return failed
            if not beats(new, old, self._direction):
                within_noise = beats([median(new)], [median(old)], self._direction)
                why = "The gain is within the noise." if within_noise else ""
                return Assessment(AttemptStatus.DISCARD, median(new), why, self.outputs[tree.oid])
        return Assessment(AttemptStatus.KEEP, median(new))
