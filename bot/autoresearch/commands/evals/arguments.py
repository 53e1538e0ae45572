"""evals' arguments."""

from autoresearch.core.arguments import Arguments
from autoresearch.core.settings import Settings
from autoresearch.lab.ratchet.attempts import Direction


class EvalsArguments(Arguments):
    command = "evals"
    keys = ("source", "metric", "direction")
    free_text = "source"

    @property
    def direction(self) -> Direction | None:
        try:
            return Direction(self.values["direction"]) if "direction" in self.values else None
        except ValueError as error:
            raise self._mistake("direction: it is `higher` or `lower`.") from error

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.direction
        return settings
