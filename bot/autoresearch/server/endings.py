"""How an attempt at a job can end, and what becomes of the job."""

from dataclasses import dataclass
from enum import StrEnum, auto

from autoresearch.core.jobs import Sequel

_LONGEST_BACKOFF_SECONDS = 3600
_TRIES_TO_GIVE_UP = 3


class End(StrEnum):
    DONE = auto()
    GONE = auto()
    """The App is no longer installed there."""
    RELEASED = auto()
    """This worker had to let go of it."""
    UNAVAILABLE = auto()
    CRASHED = auto()
    HOPELESS = auto()
    """Another attempt would end the same way."""


class State(StrEnum):
    WAITING = auto()
    HELD = auto()
    """Behind another job with the same turn."""
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Ending:
    end: End
    why: str = ""
    sequels: tuple[Sequel, ...] = ()


@dataclass(frozen=True)
class Fate:
    state: State
    failures: int = 0
    why: str = ""
    """If set, all that is left is to say that we give up."""
    delay: float = 0


_TRIES = {End.UNAVAILABLE: 5, End.CRASHED: 3, End.HOPELESS: 1}


def fate(ending: Ending, failures: int, why: str, retry_seconds: float) -> Fate:
    """`failures` and `why` are as the last fate left them."""
    if ending.end is End.RELEASED:
        return Fate(State.WAITING, failures, why)
    if ending.end is End.GONE:
        return Fate(State.FAILED, failures, ending.why)
    if ending.end is End.DONE:
        return Fate(State.FAILED if why else State.DONE, failures, why)
    if not why and failures + 1 >= _TRIES[ending.end]:
        return Fate(State.WAITING, 0, ending.why)
    if why and failures + 1 >= _TRIES_TO_GIVE_UP:
        return Fate(State.FAILED, failures + 1, why)
    # If we cannot even give up, GitHub is in a long outage or the hour's rate limit is spent.
    steps = failures + (_TRIES[End.UNAVAILABLE] - 1 if why else 0)
    return Fate(State.WAITING, failures + 1, why, min(retry_seconds * 4**steps, _LONGEST_BACKOFF_SECONDS))
