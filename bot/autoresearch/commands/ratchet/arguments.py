"""What the arguments of fix, loop and plan have in common."""

import re
from typing import ClassVar

from autoresearch.commands.arguments import Arguments
from autoresearch.settings.schema import Settings

_CODE_SPAN = re.compile(r"`([^`]*)`")


class RatchetArguments(Arguments):
    usual_limit: ClassVar[int] = 1

    def script(self, key: str) -> str:
        """People write a command as a code span, which a shell would run and then run the output of."""
        span = _CODE_SPAN.fullmatch(self.text(key))
        return span[1] if span else self.text(key)

    @property
    def limit(self) -> int:
        return self._limit(self.usual_limit)

    def applied_to(self, settings: Settings) -> Settings:
        """They change no setting. Reading them reports a mistake before any work is done."""
        _ = self.limit, self.scope
        return settings
