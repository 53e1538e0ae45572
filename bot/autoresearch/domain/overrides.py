"""What maintainers have decided against the gates. The text is already redacted, and not yet escaped."""

from autoresearch.values import Value


class Dismissal(Value):
    by: str
    reason: str


class Override(Value):
    by: str
    reason: str
    head: str
    """The one commit for which it holds."""

    def __str__(self) -> str:
        return f"Overridden by {self.by} for {self.head[:7]}: {self.reason}"
