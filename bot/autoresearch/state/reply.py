"""How far a slash command has got, as its reply records it."""

from autoresearch.state.record import Record

Turn = tuple[float, int]
"""When a command was written, and its comment's id. Our replies can come in another order."""


class ReplyProgress(Record):
    NAME = "The reply to a command"
    MIGRATIONS = (lambda data: data | {"spent_usd": 0.0},)

    author: str
    command: str = ""
    """Empty if it was refused."""
    head: str = ""
    """The commit that it was given for."""
    done: bool = False
    turn: Turn = (0.0, 0)
    spent_usd: float = 0.0
    """By a command that only answers. It runs beside reviews, and so cannot write to their state."""
