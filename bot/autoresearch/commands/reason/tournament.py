"""The rules: who is shown what under which label, who wins a round, and when the rounds end."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum, auto
from functools import cached_property
from itertools import takewhile

from autoresearch.commands.reason.answers import BlindLabel, Critique, JudgeBallot
from autoresearch.settings.reason import ReasonMode, ReasonSettings
from autoresearch.values import digest

OSCILLATION = 5


class AuthorName(StrEnum):
    """In the order that settles a tie."""

    A = "A"
    B = "B"
    AB = "AB"


class StopReason(StrEnum):
    CONVERGED = auto()
    OSCILLATED = auto()
    CEILING = auto()
    CUT_SHORT = auto()


@dataclass(frozen=True)
class Contender:
    text: str
    written_as: AuthorName
    written_in: int

    @property
    def words(self) -> int:
        return len(self.text.split())


@dataclass(frozen=True)
class JudgeVote:
    judge: str
    labels: Mapping[BlindLabel, AuthorName]
    ballot: JudgeBallot


@dataclass(frozen=True)
class Round:
    number: int
    candidates: Mapping[AuthorName, Contender]
    """After the first round, A is the last winner, unchanged."""
    critique: Critique
    """Of A."""
    preamble: str
    votes: tuple[JudgeVote, ...]
    ended: datetime

    def decoded(self, vote: JudgeVote, label: BlindLabel) -> AuthorName:
        """Votes are for a text: a copy must not split them, or unseat the original."""
        text = self.candidates[vote.labels[label]].text
        return next(name for name, candidate in self.candidates.items() if candidate.text == text)

    @cached_property
    def tally(self) -> dict[AuthorName, int]:
        chosen = [self.decoded(vote, vote.ballot.winner) for vote in self.votes]
        return {name: chosen.count(name) for name in self.candidates}

    @cached_property
    def winner(self) -> AuthorName:
        seconds = [self.decoded(vote, vote.ballot.runner_up) for vote in self.votes]
        return max(
            (name for name in AuthorName if name in self.candidates),
            key=lambda name: (self.tally[name], seconds.count(name)),
        )

    @property
    def deciding_ballot(self) -> JudgeBallot:
        """The first that was cast for the winner."""
        return next(v.ballot for v in self.votes if self.decoded(v, v.ballot.winner) is self.winner)

    @property
    def consensus(self) -> float:
        return self.tally[self.winner] / len(self.votes)

    @property
    def contested(self) -> bool:
        return len({candidate.text for candidate in self.candidates.values()}) > 1

    @property
    def margin(self) -> str:
        return "-".join(map(str, sorted(self.tally.values(), reverse=True)))


def shuffled_labels(
    names: Iterable[AuthorName], seed: str, number: int, seat: int
) -> dict[BlindLabel, AuthorName]:
    """Each judge has a draw of its own.

    Rotating one order would look fairer, but judges who go by position would then always tie,
    and a tie keeps the incumbent.
    """
    return dict(
        zip(BlindLabel, sorted(names, key=lambda name: digest(seed, number, seat, name)), strict=False)
    )


def streak(rounds: Sequence[Round]) -> int:
    """How many rounds running the last winner has won, its first win included."""
    defences = takewhile(lambda round: round.winner is AuthorName.A, reversed(rounds[1:]))
    return 1 + len(list(defences)) if rounds else 0


def _changes_running(rounds: Sequence[Round]) -> int:
    """The first round has no incumbent to unseat."""
    return len(list(takewhile(lambda round: round.winner is not AuthorName.A, reversed(rounds[1:]))))


def ending(rounds: Sequence[Round], settings: ReasonSettings) -> StopReason | None:
    if settings.mode is not ReasonMode.CREATIVE:
        if streak(rounds) >= settings.convergence:
            return StopReason.CONVERGED
        if _changes_running(rounds) >= OSCILLATION:
            return StopReason.OSCILLATED
    return StopReason.CEILING if len(rounds) >= settings.iterations else None
