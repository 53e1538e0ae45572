"""What a model's id tells, however its provider spells it."""

import re

from autoresearch.settings.model import ModelSettings

# Finds the plain id inside one such as us.anthropic.claude-haiku-4-5-20251001-v1:0.
_ID = re.compile(r"claude-(?:([a-z]+)((?:[-.]\d{1,2}(?!\d))+)|(\d(?:[-.]\d)?)-([a-z]+))")
# The fallbacks that Anthropic permits for its larger and its smaller models. Neither has their classifiers.
_LARGE_FALLBACK, _SMALL_FALLBACK = "claude-opus-4-8", "claude-sonnet-5"


def _parse(name: str) -> tuple[str, str, tuple[int, ...]] | None:
    """What comes before the plain id, the family, and the version."""
    if not (found := _ID.search(name)):
        return None
    version = tuple(map(int, re.findall(r"\d+", found[2] or found[3])))
    return name[: found.start()], found[1] or found[4], version


def plain_id(name: str) -> str | None:
    parts = _parse(name)
    return parts and "-".join(["claude", parts[1], *map(str, parts[2])])


def predates_api_version(name: str) -> bool:
    """On Bedrock, Claude 4.6 and older do not take the API version that the SDK sends."""
    parts = _parse(name)
    return bool(parts and parts[2] <= (4, 6))


def fallback_of(settings: ModelSettings) -> ModelSettings | None:
    """The settings for the model that answers what this one refuses."""
    name = _default_fallback(settings.name) if settings.fallback == "auto" else settings.fallback
    if name in (None, "off", settings.name):
        return None
    # `model.prices` are those of `model.name`.
    return settings.but(name=name, fallback="off", prices=None)


def _default_fallback(name: str) -> str | None:
    """In the same spelling, so in the same region. For an id that is not Claude's, none is known."""
    if not (parts := _parse(name)):
        return None
    prefix, family, _ = parts
    choices = [_LARGE_FALLBACK, _SMALL_FALLBACK]
    if family in ("sonnet", "haiku"):
        choices.reverse()
    return prefix + next(choice for choice in choices if choice != plain_id(name))
