"""What a command that is not a gate is given to work with."""

from collections.abc import Callable
from dataclasses import dataclass

from autoresearch.evidence.subject import Subject
from autoresearch.model.client import Model


@dataclass(frozen=True)
class Assignment:
    model: Model
    progress: Callable[[str], None]
    subject: Subject | None = None
    """The repository, and on a pull request its change. None outside a repository."""
    thread: str = ""
    """What people have said on the issue. Untrusted, with its secrets masked."""
