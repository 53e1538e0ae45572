"""regression's arguments. Only the command line takes any, and they override the `regression` settings."""

from autoresearch.commands.arguments import Arguments
from autoresearch.settings.schema import Settings


class RegressionArguments(Arguments):
    command = "regression"

    def applied_to(self, settings: Settings) -> Settings:
        return self._with(settings, {**self.values, **({"suites": ()} if "test" in self.values else {})})
