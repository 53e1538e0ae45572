"""The `reason` section of the settings."""

from typing import Annotated

from pydantic import Field, StringConstraints

from autoresearch.settings.sections import OneOrMany, Section
from autoresearch.values import Choice

MIN_JUDGES, MAX_JUDGES = 3, 7
_Persona = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class ReasonMode(Choice):
    CONVERGENT = "convergent"
    CREATIVE = "creative"
    DEBATE = "debate"


class Temperature(Choice):
    LOW = "low"
    HIGH = "high"


class ReasonSettings(Section):
    mode: ReasonMode = ReasonMode.CONVERGENT
    """convergent: stop when one text keeps winning. debate: no synthesis. creative: play every round."""
    domain: str = Field("", max_length=100)
    """software, product, business, security, research or content, or a field of your own."""
    iterations: int = Field(8, ge=1)
    """The most rounds."""
    convergence: int = Field(3, ge=2, le=5)
    """How many rounds in a row one text must win."""
    judges: int | None = Field(None, ge=MIN_JUDGES, le=MAX_JUDGES)
    """The number of judges. Default: 3, or one for each of `judge_personas`."""
    judge_personas: Annotated[tuple[_Persona, ...], OneOrMany] = Field((), max_length=MAX_JUDGES)
    """Judges of your own. They are seated first."""
    no_synthesis: bool = False
    """Judge the incumbent against the challenger alone."""
    temperature: Temperature | None = None
    """low: judges keep strictly to the criteria. high: each follows its own priorities."""
