"""scenario's arguments."""

from collections.abc import Collection

from autoresearch.commands.saturation.arguments import SaturationArguments
from autoresearch.settings.schema import Settings

_ROUNDS = {"shallow": 6, "standard": 20, "deep": 40}
_STYLES = ("markdown", "json", "gherkin")


class ScenarioArguments(SaturationArguments):
    command = "scenario"
    example = "A customer pays with a saved card"

    @property
    def limit(self) -> int:
        by_depth = _ROUNDS[self._choice("depth", _ROUNDS, "standard")]
        return super().limit if "iterations" in self.values else by_depth

    @property
    def style(self) -> str:
        return self._choice("style", _STYLES, "markdown")

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.style
        return super().applied_to(settings)

    def _choice(self, key: str, choices: Collection[str], default: str) -> str:
        chosen = self.text(key).lower() or default
        if chosen not in choices:
            raise self._mistake(f"{key}: choose from {', '.join(choices)}.")
        return chosen
