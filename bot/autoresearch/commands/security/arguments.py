"""security's arguments."""

from autoresearch.core.arguments import Arguments, iterations
from autoresearch.core.settings import Settings


class SecurityArguments(Arguments):
    command = "security"
    keys = ("scope", "focus", "iterations", "fail-on")
    free_text = "focus"

    def applied_to(self, settings: Settings) -> Settings:
        settings = self._with(settings, {k: v for k, v in self.values.items() if k == "focus"})
        if "iterations" not in self.values:
            return settings
        return settings.but(security=settings.security.but(iterations=iterations(self.values["iterations"])))
