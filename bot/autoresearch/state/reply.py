"""How far a slash command has got, as its reply records it."""

from autoresearch.state.record import Record

Turn = tuple[float, int]
"""When a command was written, and its comment's id. Our replies can come in another order."""


class ReplyProgress(Record):
    NAME = "The reply to a command"

    author: str
    command: str = ""
    """Empty if it was refused."""
    head: str = ""
    """The commit that it was given for."""
    done: bool = False
    turn: Turn = (0.0, 0)
