"""What one job tells another, and what a pull request remembers, about the gates on one commit."""

from autoresearch.domain.results import Check, GateResult
from autoresearch.values import Value


class Verdicts(Value):
    version: int = 1
    head: str
    base: str
    """The merge base."""
    commands: int = 0
    """How many slash commands had taken effect."""
    gates: dict[str, GateResult]
    checks: tuple[Check, ...] = ()
    """The warnings that the gates raised, and the results of `ship.commands`."""
