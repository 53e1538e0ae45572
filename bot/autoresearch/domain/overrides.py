"""What maintainers have decided against the gates. The text is already redacted, and not yet escaped."""

from autoresearch.values import Value

LONGEST_REASON = 500
THREAD_RESOLVED = "Its thread was resolved."


class Dismissal(Value):
    by: str
    reason: str


class Override(Value):
    by: str
    reason: str
    base: str
    head: str
    """It holds for the change between these two commits, and no other."""

    def __str__(self) -> str:
        reason = self.reason if self.reason.endswith((".", "!", "?")) else f"{self.reason}."
        return f"Overridden by {self.by} for {self.head[:7]}: {reason}"
