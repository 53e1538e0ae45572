"""learn's arguments."""

from autoresearch.core.arguments import Arguments
from autoresearch.core.settings import Settings
from autoresearch.core.values import Choice

_USUAL_LIMIT = 10


class Mode(Choice):
    INIT = "init"
    UPDATE = "update"
    CHECK = "check"
    SUMMARIZE = "summarize"
    WIKI = "wiki"


class LearnArguments(Arguments):
    command = "learn"
    keys = ("topic", "mode", "scope", "context", "source", "iterations")
    free_text = "topic"

    @property
    def _mode_as_topic(self) -> bool:
        """`learn check` means the mode, and must not pay for pages about checks."""
        return not self.text("mode") and self.text("topic").lower() in list(Mode)

    @property
    def topic(self) -> str:
        return "" if self._mode_as_topic else self.text("topic")

    @property
    def mode(self) -> Mode | None:
        name = self.text("topic" if self._mode_as_topic else "mode")
        try:
            return Mode(name) if name else None
        except ValueError as error:
            raise self._mistake(f"mode: choose from {', '.join(Mode)}.") from error

    @property
    def limit(self) -> int:
        return self._limit(_USUAL_LIMIT)

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.mode, self.limit, self.scope
        return settings
