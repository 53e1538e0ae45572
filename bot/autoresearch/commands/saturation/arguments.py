"""What the arguments of the commands that explore have in common."""

from typing import ClassVar

from autoresearch.commands.arguments import Arguments
from autoresearch.errors import UsageError
from autoresearch.settings.schema import Settings


class SaturationArguments(Arguments):
    example: ClassVar[str]
    """Of its free text."""

    @property
    def task(self) -> str:
        if not (task := self.text(self.free_text)):
            raise UsageError(
                f"`{self.command}` needs a {self.free_text}.",
                f'Give one, as in `autoresearch {self.command} "{self.example}"`.',
            )
        return task

    @property
    def usual_limit(self) -> int:
        return 15

    @property
    def limit(self) -> int:
        return self._limit(self.usual_limit)

    def applied_to(self, settings: Settings) -> Settings:
        _ = self.limit, self.scope  # so that a mistake in either is reported now
        return settings
