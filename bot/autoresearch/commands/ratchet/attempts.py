"""The record of a keep-or-revert loop."""

from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.domain.goals import Direction
from autoresearch.domain.proofs import Edit
from autoresearch.text.plaintext import table
from autoresearch.values import Choice

SHORT_SHA = 10


class AttemptStatus(Choice):
    BASELINE = "baseline"
    KEEP = "keep"
    DISCARD = "discard"
    GUARD_FAILED = "guard-failed"
    CRASH = "crash"
    TIMEOUT = "timeout"
    NO_NUMBER = "no-number"
    REFUSED = "refused"
    NO_CHANGE = "no-change"


@dataclass(frozen=True)
class Assessment:
    status: AttemptStatus
    metric: float | None = None
    why: str = ""
    output: str = ""
    """What the model needs in order to do better."""
    spread: float = 0
    """The deviation of a noisy metric's runs, on the scale of `metric`."""


@dataclass(frozen=True)
class Attempt:
    """Its description, and its outcome's `why`, are redacted lines."""

    iteration: int
    commit: str
    outcome: Assessment
    delta: float | None
    """From the last metric that was kept."""
    description: str
    topic: str = ""
    """What it was meant to mend, where a run has several aims."""
    edits: tuple[Edit, ...] = ()

    @property
    def kept(self) -> bool:
        return self.outcome.status is AttemptStatus.KEEP


def round_metric(number: float) -> float:
    """Without a float's noise, and whole if it can be."""
    return int(number) if number == int(number) and abs(number) < 1e15 else float(f"{number:.10g}")


def results_table(log: Sequence[Attempt], direction: Direction) -> str:
    header = ("iteration", "commit", "metric", "delta", "status", "description", "direction", "reason")
    rows = (
        (
            attempt.iteration,
            attempt.commit[:SHORT_SHA],
            *("" if n is None else round_metric(n) for n in (attempt.outcome.metric, attempt.delta)),
            attempt.outcome.status,
            attempt.description,
            direction,
            attempt.outcome.why,
        )
        for attempt in log
    )
    return table([header, *rows])
