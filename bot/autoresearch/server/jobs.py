"""The App's units of work. They wait in its database, which workers of different releases may share."""

from typing import Annotated

from pydantic import ConfigDict, Field

from autoresearch.domain.comments import CommentEvent
from autoresearch.state.record import Record
from autoresearch.values import Choice, Value

# What a column of the database holds.
Id = Annotated[int, Field(ge=0, lt=2**63)]


class Task(Choice):
    REVIEW = "review"
    """Bring pull request `number` up to date, whatever its head is by then."""
    RERUN = "rerun"
    """Someone asked for the checks on `head` again."""
    GROUP = "group"
    """Judge a merge queue's commit `head`, on `base`, in the branch `ref`."""
    VERDICT = "verdict"
    """Workflow run `run` has ended, and may hold a regression verdict."""
    SETTINGS = "settings"
    """A push has moved `ref` from `base` to `head`, and may have ended shadow or advisory mode."""
    COMMENT = "comment"
    """Acknowledge `comment`, and answer it if that is quick."""
    GATE_COMMAND = "gate command"
    """Carry out a command that changes the review of pull request `number`."""
    LONG_COMMAND = "long command"
    """Carry out a command that only answers."""


class Lane(Choice):
    """Work in one lane never waits for work in another."""

    QUICK = "quick"
    REVIEW = "review"
    LONG = "long"


_LANES = {
    **dict.fromkeys((Task.REVIEW, Task.GROUP, Task.GATE_COMMAND), Lane.REVIEW),
    **dict.fromkeys((Task.RERUN, Task.VERDICT, Task.SETTINGS, Task.COMMENT), Lane.QUICK),
    Task.LONG_COMMAND: Lane.LONG,
}


class Job(Record):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)
    NAME = "A queued job"

    task: Task
    delivery: str
    """The webhook delivery that it stems from."""
    installation: Id
    repository: str
    repository_id: int
    number: int = 0
    head: str = ""
    base: str = ""
    ref: str = ""
    run: int = 0
    comment: CommentEvent | None = Field(None, validation_alias="remark", serialization_alias="remark")
    """A worker of 0.1.0 checks no version, and would drop a command stored under any other key."""
    rewrite: bool = False
    """Write the checks even if they would say the same."""
    waited: float = 0
    """Seconds that it has spent being put off."""

    @property
    def lane(self) -> Lane:
        return _LANES[self.task]

    @property
    def tenant(self) -> str:
        return tenant_name(self.installation, self.repository_id)

    @property
    def turn(self) -> str:
        """In the review lane, jobs with the same turn run one at a time."""
        return f"{self.repository_id}/{self.head if self.task is Task.GROUP else self.number}"


class FollowUpJob(Value):
    """A job that another leaves to be done."""

    job: Job
    delay: float = 0
    """In seconds."""


def tenant_name(installation: int, repository_id: int) -> str:
    """A tenant is one repository under one installation. Jobs, answers and clones all belong to one."""
    return f"{installation}-{repository_id}"


class AccessRemoval(Value):
    """We have lost access, and must not keep what we hold."""

    installation: Id
    repository_ids: tuple[int, ...] | None = None
    """None for all of them."""
