"""security's arguments."""

from autoresearch.commands.arguments import Arguments, iterations
from autoresearch.settings.schema import Settings


class SecurityArguments(Arguments):
    command = "security"

    def applied_to(self, settings: Settings) -> Settings:
        settings = self._with(settings, {k: v for k, v in self.values.items() if k == "focus"})
        if "iterations" not in self.values:
            return settings
        return settings.but(security=settings.security.but(iterations=iterations(self.values["iterations"])))
