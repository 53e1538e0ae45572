"""debug's arguments."""

from autoresearch.commands.arguments import Arguments
from autoresearch.settings.schema import Settings

_USUAL_LIMIT = 15


class DebugArguments(Arguments):
    command = "debug"

    @property
    def symptom(self) -> str:
        return self.text("symptom")

    @property
    def context(self) -> str:
        return self.text("context")

    @property
    def hypotheses(self) -> list[str]:
        lines = (line.strip().removeprefix("- ") for line in self.values.get("hypotheses", "").split("\n"))
        return list(filter(None, lines))

    @property
    def limit(self) -> int:
        return self._limit(_USUAL_LIMIT)

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.limit, self.scope  # reading them reports a mistake in either
        return settings
