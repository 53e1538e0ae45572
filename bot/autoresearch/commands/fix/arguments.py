"""fix's arguments."""

from autoresearch.core.changes import file_of
from autoresearch.lab.ratchet.arguments import RatchetArguments


class FixArguments(RatchetArguments):
    command = "fix"
    keys = ("target", "scope", "context", "check", "guard", "cascade", "fix-rationale", "iterations")
    free_text = "target"
    scripts = ("check", "guard")
    usual_limit = 20

    @property
    def scope(self) -> tuple[str, ...]:
        """A finding's `path:line` stands for its file."""
        return tuple(map(file_of, super().scope))
