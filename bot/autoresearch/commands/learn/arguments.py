"""learn's arguments."""

from autoresearch.commands.arguments import Arguments
from autoresearch.settings.schema import Settings
from autoresearch.values import Choice


class LearnMode(Choice):
    INIT = "init"
    UPDATE = "update"
    CHECK = "check"
    SUMMARIZE = "summarize"
    WIKI = "wiki"


class LearnArguments(Arguments):
    command = "learn"
    usual_limit = 10

    @property
    def _mode_as_topic(self) -> bool:
        """`learn check` means the mode, and must not pay for pages about checks."""
        return not self.text("mode") and self.text("topic").lower() in list(LearnMode)

    @property
    def topic(self) -> str:
        return "" if self._mode_as_topic else self.text("topic")

    @property
    def mode(self) -> LearnMode | None:
        name = self.text("topic" if self._mode_as_topic else "mode")
        try:
            return LearnMode(name) if name else None
        except ValueError as error:
            raise self._mistake(f"mode: choose from {', '.join(LearnMode)}.") from error

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.mode
        return super().applied_to(settings)
