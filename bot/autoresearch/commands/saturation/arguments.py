"""What the arguments of the commands that explore have in common."""

from typing import ClassVar

from autoresearch.commands.arguments import Arguments
from autoresearch.errors import UsageError


class SaturationArguments(Arguments):
    usual_limit = 15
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
