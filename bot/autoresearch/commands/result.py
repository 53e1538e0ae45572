"""What a command that is not a gate leaves behind. Its text is already redacted and escaped."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autoresearch.domain.results import EXIT_FAIL, EXIT_INCOMPLETE, EXIT_PASS, Result
from autoresearch.state.handoff import Handoff
from autoresearch.text.plaintext import clip, one_line
from autoresearch.text.redaction import redact


@dataclass(frozen=True)
class Proposal:
    """Commits that no branch points to yet. The flow decides whether they become a branch or a patch."""

    base: str
    tip: str


@dataclass(frozen=True)
class RunProgress:
    """Where a keep-or-revert loop stands."""

    files: Mapping[str, str]
    """For the run folder."""
    proposal: Proposal | None
    attempts: Mapping[int, Proposal]
    """By iteration, the change that it tried."""


@dataclass(frozen=True)
class CommandResult:
    topic: str
    """A few words, for the run folder's name."""
    result: Result
    reason: str
    """A plain sentence on how it ended; if INCOMPLETE, with the cause and the next step."""
    reply: Callable[[int], str]
    """Markdown for a comment, of at most that many bytes."""
    brief: str
    """Markdown for a terminal: the reply without what it folds away."""
    files: Mapping[str, str]
    """For the run folder, apart from handoff.json."""
    handoff: Handoff
    proposal: Proposal | None = None
    undecided: bool = False
    """It is INCOMPLETE only for want of a conclusion. Nothing stopped it, so a chain can go on."""

    @property
    def table(self) -> str:
        return self.files.get(f"{self.handoff.tool}-results.tsv", "")

    @property
    def exit_status(self) -> int:
        return {Result.FAIL: EXIT_FAIL, Result.INCOMPLETE: EXIT_INCOMPLETE}.get(self.result, EXIT_PASS)


def redacted_line(text: str, length: int) -> str:
    return clip(one_line(redact(text)), length)
