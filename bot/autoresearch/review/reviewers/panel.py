"""Seats the personas."""

import math
from dataclasses import dataclass
from functools import cache

import yaml

from autoresearch.errors import UsageError
from autoresearch.review.scope.budget import PanelSize
from autoresearch.settings.predict import CustomPersona, PredictSettings
from autoresearch.settings.schema import Depth
from autoresearch.text.templates import Templates

PROMPTS = Templates(__package__, "prompts")
_SEATS_AND_ROUNDS = {Depth.SHALLOW: (3, 1), Depth.STANDARD: (5, 2), Depth.DEEP: (8, 3)}
_LOGIC_OWNERS = ("Correctness Reviewer", "Reliability Engineer")


class Persona(CustomPersona):
    sceptic: bool = False
    owns_logic: bool = False


@dataclass(frozen=True)
class Panel:
    personas: tuple[Persona, ...]
    rounds: int
    budget: int
    goal: str

    @property
    def seats(self) -> int:
        return len(self.personas)

    @property
    def size(self) -> PanelSize:
        return PanelSize(self.seats, self.rounds)

    @property
    def sceptic(self) -> Persona:
        return self.personas[-1]

    @property
    def findings_each(self) -> int:
        return math.ceil(self.budget / self.seats)


@cache
def _persona_set(name: str) -> tuple[list[Persona], Persona]:
    listed = yaml.safe_load(PROMPTS.source("personas.yml"))[name]
    return [Persona(**seat) for seat in listed["seats"]], Persona(**listed["sceptic"], sceptic=True)


def persona_named(name: str) -> Persona:
    return next(p for kind in ("default", "adversarial") for p in _persona_set(kind)[0] if p.name == name)


def _seat(settings: PredictSettings, seats: int, rounds: int) -> Panel:
    built_in, sceptic = _persona_set("adversarial" if settings.adversarial else "default")
    custom = [Persona(**persona.model_dump()) for persona in settings.custom_personas]
    by_name: dict[str, Persona] = {}
    for persona in (*custom, *built_in, *_persona_set("default")[0]):
        by_name.setdefault(persona.name, persona)
    seated = list(by_name.values())[: seats - 1]
    owner = next((name for name in _LOGIC_OWNERS if name in [p.name for p in seated]), seated[0].name)
    personas = (*(persona.but(owns_logic=persona.name == owner) for persona in seated), sceptic)
    return Panel(personas, rounds, settings.budget, settings.goal)


def panels(depth: Depth, settings: PredictSettings) -> list[Panel]:
    """The panel that was asked for, then each smaller one to step down to when money is short."""
    names = [persona.name for persona in settings.custom_personas]
    sceptic = _persona_set("adversarial" if settings.adversarial else "default")[1].name
    if len({*names, sceptic}) <= len(names):
        raise UsageError(
            "Two personas have the same name.",
            f"Rename one. {sceptic} is always on the panel, so that name is taken.",
        )
    preset_seats, preset_rounds = _SEATS_AND_ROUNDS[Depth.STANDARD if depth is Depth.AUTO else depth]
    seats, rounds = settings.personas or max(preset_seats, len(names) + 1), settings.rounds or preset_rounds
    if seats <= len(names):
        raise UsageError(
            f"{len(names)} custom personas and a sceptic do not fit in {seats} seats.",
            f"Ask for at least {len(names) + 1} personas.",
        )
    smaller = [(min(s, seats), min(r, rounds)) for s, r in reversed(_SEATS_AND_ROUNDS.values())]
    return [_seat(settings, *size) for size in dict.fromkeys([(seats, rounds), *smaller])]
