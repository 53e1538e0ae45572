"""fix's arguments."""

import re

from autoresearch.lab.ratchet.arguments import RatchetArguments

_LINES = re.compile(r":\d+(?:-\d+)?$")


class FixArguments(RatchetArguments):
    command = "fix"
    keys = ("target", "scope", "context", "check", "guard", "cascade", "fix-rationale", "iterations")
    free_text = "target"
    scripts = ("check", "guard")
    usual_limit = 20

    @property
    def scope(self) -> tuple[str, ...]:
        """A finding's `path:line` stands for its file."""
        return tuple(_LINES.sub("", pattern) for pattern in super().scope)
