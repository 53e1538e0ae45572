"""evals' arguments."""

from autoresearch.commands.arguments import Arguments
from autoresearch.domain.goals import Direction
from autoresearch.settings.schema import Settings


class EvalsArguments(Arguments):
    command = "evals"

    @property
    def direction(self) -> Direction | None:
        try:
            return Direction(self.values["direction"]) if "direction" in self.values else None
        except ValueError as error:
            raise self._mistake("`--direction` must be `higher` or `lower`.") from error

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.direction
        return settings
