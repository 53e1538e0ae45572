"""What happened in one run, and what follows from it."""

from dataclasses import dataclass

from autoresearch.commands.reason.answers import Impact, Weakness
from autoresearch.commands.reason.panel import Panel
from autoresearch.commands.reason.tournament import Candidate, Ending, Name, Round, streak
from autoresearch.core.reason_settings import Mode, ReasonSettings
from autoresearch.model.errors import ModelError


def gravity(weakness: Weakness) -> int:
    """Sorts the gravest first."""
    return list(Impact).index(weakness.impact)


def gravest(round: Round) -> Weakness:
    return min(round.critique.weaknesses, key=gravity)


@dataclass(frozen=True)
class Record:
    task: str
    settings: ReasonSettings
    panel: Panel
    draft: Candidate | None
    rounds: tuple[Round, ...]
    """Those in which every judge voted."""
    ending: Ending
    error: ModelError | None = None

    @property
    def mode(self) -> Mode:
        plain = self.settings.mode is Mode.CONVERGENT
        return Mode.DEBATE if plain and self.settings.no_synthesis else self.settings.mode

    @property
    def converged(self) -> bool:
        return self.ending is Ending.CONVERGED

    @property
    def oscillated(self) -> bool:
        return self.ending is Ending.OSCILLATED

    @property
    def weak(self) -> bool:
        """Judges who guess reach a streak often, and a unanimous vote seldom."""
        return self.converged and not (self.rounds[-1].consensus == 1 and self.rounds[-1].contested)

    @property
    def best(self) -> Candidate | None:
        return self.rounds[-1].candidates[self.rounds[-1].winner] if self.rounds else self.draft

    def wins_after(self, round: Round) -> int:
        return streak(self.rounds[: round.number])

    @property
    def objection(self) -> tuple[Weakness, bool] | None:
        """The gravest, and whether it is to the best text. A text that has just won has met no critic."""
        if not self.rounds:
            return None
        own = [gravest(round) for round in reversed(self.rounds) if round.candidates[Name.A] == self.best]
        return (min(own, key=gravity), True) if own else (gravest(self.rounds[-1]), False)

    @property
    def alternatives(self) -> list[Candidate]:
        """After oscillation, the last round's other candidates."""
        last = self.rounds[-1].candidates.values() if self.oscillated else ()
        return [candidate for candidate in last if candidate != self.best]
