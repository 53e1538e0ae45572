"""orchestrator-state.json: how far a goal has got, for `--resume`."""

import json
from typing import Any

from pydantic import Field, ValidationError

from autoresearch.domain.goals import Archetype, GoalPart, Predicate, PredicateKind
from autoresearch.errors import UsageError
from autoresearch.sandbox.screen import screen
from autoresearch.state.handoff import Handoff
from autoresearch.state.record import CommitId, Record
from autoresearch.text.masking import mask_data
from autoresearch.values import Choice, Value, digest

STATE_FILE = "orchestrator-state.json"
MAX_CYCLES = 50
_START_AGAIN = "Start again from the goal."


class Effect(Choice):
    PROGRESSED = "progressed"
    NO_OP = "no-op"
    FAILED = "failed"
    BLOCKED = "blocked"


class Hop(Value):
    command: str
    effect: Effect
    units: float | None
    """What remained after it. None if that could not be measured."""
    note: str = ""


def _add_parts(data: dict[str, Any]) -> dict[str, Any]:
    """Version 1 did not split a goal. A feature is checked as one part, as its tests may not cover it all."""
    is_feature = data.get("archetype") == Archetype.BUILD_FEATURE
    return data | {"parts": [{"text": data.get("goal")}] if is_feature else []}


class GoalState(Record):
    NAME = STATE_FILE
    MIGRATIONS = (_add_parts,)

    goal: str = Field(min_length=1)
    archetype: Archetype
    predicate: Predicate
    ship: bool = False
    """Whether to go on to the ship gate."""
    max_cycles: int = Field(MAX_CYCLES, ge=1)
    scope: str = ""
    loop: dict[str, str] = Field(default_factory=dict)
    """loop's arguments, as plan gave them."""
    base: CommitId
    """The commit that it started from."""
    incumbent: CommitId
    """The best commit so far."""
    start_units: float | None = None
    hops: tuple[Hop, ...] = ()
    stage: int = Field(0, ge=0)
    """How many of the pipeline's stages are behind it."""
    unstable: bool = False
    proven: int = 0
    """Bugs that debug has proven, and fix has not had yet."""
    gaps: int = 0
    """Suspicions that no test has tried yet."""
    pending_verify: bool = False
    handoff: Handoff | None = None
    """The latest that has work in it for debug or fix."""
    parts: tuple[GoalPart, ...] = ()
    """Empty where the predicate is the whole goal."""
    checked: str = ""
    """The commit at which the parts were last judged."""

    @property
    def is_checked(self) -> bool:
        return not self.parts or self.checked == self.incumbent

    @property
    def unmet(self) -> list[GoalPart]:
        return [part for part in self.parts if not part.met]

    @property
    def history(self) -> list[float | None]:
        return [self.start_units, *(hop.units for hop in self.hops)]

    @property
    def units(self) -> float | None:
        return self.history[-1]

    @property
    def errors(self) -> float:
        counted = self.predicate.kind in (PredicateKind.TESTS, PredicateKind.COMMAND, PredicateKind.FINDINGS)
        return self.proven + ((self.units or 0) if counted else 0)

    @property
    def scripts(self) -> list[str]:
        """Every shell command that it holds."""
        own = (
            []
            if self.predicate.kind in (PredicateKind.FINDINGS, PredicateKind.STAGES)
            else [self.predicate.command]
        )
        return [*own, *(self.loop.get(key, "") for key in ("verify", "guard"))]

    @property
    def text(self) -> str:
        # Before it is sealed, or masking would count as an edit.
        data = mask_data(self.model_dump(mode="json"))
        return json.dumps(data | {"seal": digest(data)}, indent=2) + "\n"


def check_scripts(state: GoalState) -> GoalState:
    for script in state.scripts:
        if refusal := screen(script):
            raise UsageError(f"A command that decides this goal {refusal}, so it was refused.", _START_AGAIN)
    return state


def read_state(data: bytes) -> GoalState:
    """The seal shows an edit. It can be forged, hence the screen and the sandbox."""
    try:
        fields = json.loads(data)
        seal = fields.pop("seal", None)
        state = check_scripts(GoalState.model_validate(fields))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise UsageError(f"{STATE_FILE} is not valid: {where}: {first['msg']}.", _START_AGAIN) from error
    except (ValueError, AttributeError, TypeError) as error:
        raise UsageError(f"{STATE_FILE} is not a JSON object.", _START_AGAIN) from error
    if seal != digest(fields):
        raise UsageError(f"{STATE_FILE} was edited after it was written.", _START_AGAIN)
    return state
