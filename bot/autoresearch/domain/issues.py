"""An issue in a repository's tracker."""

from collections.abc import Callable, Sequence

from autoresearch.values import Value


class Issue(Value):
    """Untrusted, and not yet masked."""

    number: int
    title: str
    body: str = ""
    labels: tuple[str, ...] = ()
    comments: int = 0
    reactions: int = 0


Issues = Callable[[], Sequence[Issue]]
"""Fetches the open issues, or raises ExplainedError."""
