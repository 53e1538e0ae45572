"""The `model` section of the settings."""

from pydantic import Field, field_validator

from autoresearch.settings.sections import Dollars, Section
from autoresearch.values import Choice


class Provider(Choice):
    ANTHROPIC = "anthropic"
    BEDROCK = "bedrock"
    VERTEX = "vertex"


class Effort(Choice):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    XHIGH = "xhigh"
    MAX = "max"


class Prices(Section):
    """US dollars per million tokens."""

    input: Dollars
    """US dollars for a million input tokens."""
    output: Dollars
    """US dollars for a million output tokens."""
    cache_write: Dollars | None = None
    """For a million tokens written to the prompt cache. Default: 1.25 times the input price."""
    cache_read: Dollars | None = None
    """For a million tokens read from the prompt cache. Default: 0.1 times the input price."""


class ModelSettings(Section):
    name: str = Field("claude-sonnet-5-6", min_length=1)
    """The model's id, as the provider spells it."""
    fallback: str = Field("auto", min_length=1)
    """The id of the model that answers what this one refuses. auto: an earlier Claude model. off: none."""
    provider: Provider = Provider.ANTHROPIC
    """Where the model runs. Addresses and credentials come from the environment only."""
    effort: Effort | None = None
    """How hard the model thinks. Default: the model's own."""
    prices: Prices | None = None
    """For the spending cap. Default: the model's list price, or the highest known if it has none."""
    max_output_tokens: int = Field(16_000, ge=256, le=128_000)
    """The limit on one answer, thinking included."""
    tool_turns: int = Field(4, ge=0, le=20)
    """How many times one call may stop to read more of the repository."""
    concurrency: int = Field(10, ge=1, le=64)
    """How many requests may be in flight."""
    deadline_minutes: float = Field(20, gt=0, le=24 * 60)
    """How long one run may wait for the model in all. Time spent on tests does not count."""

    @field_validator("fallback")
    @classmethod
    def _keywords(cls, name: str) -> str:
        word = name.lower()
        return (
            "off"
            if word in ("off", "false", "no", "none")
            else "auto"
            if word in ("auto", "on", "true", "yes")
            else name
        )
