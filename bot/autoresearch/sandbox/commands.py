"""A command to run, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from autoresearch.text.masking import mask_known


@dataclass(frozen=True)
class Limits:
    """Each counts for the command and all that it starts, and passing one ends them all."""

    seconds: float = 1200
    memory_mb: int = 8192
    output_bytes: int = 64_000_000
    processes: int = 1024


@dataclass(frozen=True)
class Command:
    script: str
    """For a shell."""
    cwd: Path
    room: Path
    """The one folder that it may write to. It holds `cwd`, and lasts from one command to the next."""
    limits: Limits = Limits()
    env: Mapping[str, str] = field(default_factory=dict)
    path: tuple[Path, ...] = ()
    """Folders to put at the front of PATH."""
    readable: tuple[Path, ...] = ()
    """Folders outside the room that it must be able to read."""
    network: bool = False
    """Whether it needs the network. Only the sandbox can withhold it."""


class Ending(StrEnum):
    EXITED = "exited"
    TIMED_OUT = "exceeded the time limit"
    OUT_OF_MEMORY = "exceeded the memory limit"
    TOO_MUCH_OUTPUT = "exceeded the output limit"
    TOO_MANY_PROCESSES = "exceeded the limit on processes"
    INTERRUPTED = "was interrupted"


@dataclass(frozen=True)
class Completed:
    ending: Ending
    status: int
    stdout: str
    stderr: str
    seconds: float
    peak_mb: float
    started_at: float = 0
    """By the clock that stamps files."""
    cause: str = ""
    """What the sandbox knows of why it failed, as a clause."""

    @property
    def ok(self) -> bool:
        return self.ending is Ending.EXITED and self.status == 0

    @property
    def how(self) -> str:
        """Completes "The command ..."."""
        ended = f"exited with status {self.status}" if self.ending is Ending.EXITED else str(self.ending)
        return f"{ended}, {self.cause}" if self.cause else ended

    @property
    def last_words(self) -> str:
        """The end of its output, masked first, since the last lines of a key do not look like one."""
        ends = ("\n".join(text.strip().rsplit("\n", 200)[-200:]) for text in (self.stdout, self.stderr))
        return "\n".join(line for end in ends for line in mask_known(end).split("\n")[-15:]).strip()


class Executor(Protocol):
    def run(self, command: Command) -> Completed: ...
