"""A deployment's phases, what may run in each, and the record of what did."""

import re
from dataclasses import dataclass
from enum import StrEnum

from autoresearch.domain.results import Result
from autoresearch.settings.ship import DeploySettings

SHORT_SHA = 12
_COMMIT = re.compile(rf"[0-9a-f]{{{SHORT_SHA},}}")


class Phase(StrEnum):
    IDENTIFY = "identify"
    INVENTORY = "inventory"
    CHECKLIST = "checklist"
    APPROVAL = "approval"
    PREPARE = "prepare"
    DRY_RUN = "dry run"
    SHIP = "ship"
    VERIFY = "verify"
    ROLLBACK = "rollback"
    LOG = "log"


class DeployMode(StrEnum):
    """Each is spelled as the person who approves it must type it."""

    CHECKLIST = "check"
    DRY_RUN = "dry-run"
    SHIP = "ship"
    ROLLBACK = "rollback"


_PHASES = {
    DeployMode.CHECKLIST: (),
    DeployMode.DRY_RUN: (Phase.PREPARE, Phase.DRY_RUN),
    DeployMode.SHIP: (Phase.PREPARE, Phase.DRY_RUN, Phase.SHIP, Phase.VERIFY),
    DeployMode.ROLLBACK: (Phase.ROLLBACK,),
}


@dataclass(frozen=True)
class DeployPlan:
    """What a person is shown, and all that their approval covers."""

    mode: DeployMode
    commit: str
    commands: tuple[tuple[Phase, str], ...]
    fallback: tuple[str, ...] = ()
    """The rollback, if it is to follow a failure unasked."""

    @property
    def phrase(self) -> str:
        return f"{self.mode} {self.commit[:7]}"


def setting_of(phase: Phase) -> str:
    return phase.name.lower()


def plan_for(
    mode: DeployMode, commit: str, settings: DeploySettings, *, with_rollback: bool = False
) -> DeployPlan:
    commands = tuple(
        (phase, script) for phase in _PHASES[mode] for script in getattr(settings, setting_of(phase))
    )
    return DeployPlan(mode, commit, commands, settings.rollback if with_rollback else ())


def unconfigured(mode: DeployMode, settings: DeploySettings, *, with_rollback: bool) -> Phase | None:
    """A phase without which the run would be pointless."""
    if mode is DeployMode.CHECKLIST:
        return None
    needed = [Phase[mode.name], Phase.ROLLBACK] if with_rollback else [Phase[mode.name]]
    return next((phase for phase in needed if not getattr(settings, setting_of(phase))), None)


def names_commit(given: str, commit: str) -> bool:
    """Only a hash does. `HEAD`, a branch or a tag would approve whatever it came to point at."""
    return bool(_COMMIT.fullmatch(given.lower())) and commit.startswith(given.lower())


@dataclass(frozen=True)
class LogEntry:
    phase: Phase
    result: Result
    detail: str
    output: str = ""


@dataclass(frozen=True)
class Deployment:
    mode: DeployMode
    commit: str = ""
    entries: tuple[LogEntry, ...] = ()
    result: Result = Result.INCOMPLETE
    reason: str = "The run was cut off. Check the state of the deployment by hand."

    def outcome(self, phase: Phase) -> str:
        return next(
            (entry.result.value for entry in reversed(self.entries) if entry.phase is phase), "NOT RUN"
        )
