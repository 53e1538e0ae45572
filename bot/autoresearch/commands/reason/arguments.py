"""reason's arguments."""

import re

from autoresearch.commands.arguments import Arguments, iterations
from autoresearch.settings.schema import Settings

_BULLET = re.compile(r"^[^\S\n]*+- +", re.MULTILINE)


def _personas(text: str) -> list[str]:
    """A list with commas, or one of `- ` lines, in which a persona may have commas of its own."""
    parts = (
        _BULLET.split(text) if _BULLET.match(text.lstrip()) else re.split("[,\n]", text.strip().strip("[]"))
    )
    return [name for part in parts if (name := " ".join(part.split()).strip("\"'"))]


class ReasonArguments(Arguments):
    command = "reason"

    @property
    def task(self) -> str:
        return self.text("task")

    def applied_to(self, settings: Settings) -> Settings:
        own: dict[str, object] = {
            key.replace("-", "_"): value for key, value in self.values.items() if key != "task"
        }
        if "iterations" in self.values:
            own["iterations"] = iterations(self.values["iterations"])
        if "judge-personas" in self.values:
            own["judge_personas"] = _personas(self.values["judge-personas"])
        return self._with(settings, own)
