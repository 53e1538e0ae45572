"""The `predict` section of the settings."""

from pydantic import Field

from autoresearch.settings.sections import Section

MIN_PERSONAS, MAX_PERSONAS = 3, 8
MAX_ROUNDS = 3


class CustomPersona(Section):
    name: str = Field(min_length=1)
    """The persona's name, such as Database Expert."""
    role: str = "reviewer"
    """Who it is."""
    expertise: str = ""
    """What it looks for."""
    bias: str = ""
    """What it tends to assume."""


class PredictSettings(Section):
    goal: str = ""
    """What the reviewers should concentrate on."""
    personas: int | None = Field(None, ge=MIN_PERSONAS, le=MAX_PERSONAS)
    """The number of reviewers on the panel. Default: set by `depth`."""
    custom_personas: tuple[CustomPersona, ...] = Field((), max_length=MAX_PERSONAS - 1)
    """Personas of your own. They join the panel first; one place always goes to a sceptic."""
    rounds: int | None = Field(None, ge=1, le=MAX_ROUNDS)
    """The most rounds of debate. Default: set by `depth`."""
    adversarial: bool = False
    """Use the red-team personas."""
    budget: int = Field(40, ge=1, le=200)
    """The most findings for one batch of files. It drops nothing that could block."""

    @property
    def shapes_panel(self) -> bool:
        return bool(self.personas or self.custom_personas or self.rounds or self.adversarial)
