"""fix's arguments."""

from autoresearch.commands.ratchet.arguments import RatchetArguments
from autoresearch.domain.places import file_of


class FixArguments(RatchetArguments):
    command = "fix"
    scripts = ("check", "guard")
    usual_limit = 20

    @property
    def scope(self) -> tuple[str, ...]:
        """A finding's `path:line` stands for its file."""
        return tuple(map(file_of, super().scope))
