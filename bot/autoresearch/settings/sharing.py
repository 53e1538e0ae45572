"""Lays a repository's settings over the shared ones that they extend."""

from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from autoresearch.errors import UsageError
from autoresearch.settings.file import explain
from autoresearch.settings.schema import Settings
from autoresearch.settings.sections import Section

Data = dict[str, Any]


def _given(section: Section) -> Data:
    """The keys that its file sets. Unlike with `exclude_unset`, the items of a list keep their defaults."""
    data = section.model_dump(include=section.model_fields_set)
    inner = {key: value for key in data if isinstance(value := getattr(section, key), Section)}
    return data | {key: _given(value) for key, value in inner.items()}


def _merged(under: Data, over: Data) -> Data:
    """Sections are merged key by key. A list is replaced."""
    both = (key for key in under.keys() & over.keys() if type(under[key]) is type(over[key]) is dict)
    return under | over | {key: _merged(under[key], over[key]) for key in both}


def _only(data: Any, key: str) -> Any:
    """The data at a dotted key, still nested. A section that is unset stands for all its keys."""
    first, _, rest = key.partition(".")
    return {first: _only(data[first], rest)} if key and data is not None else data


def _with_locked(data: Data, shared: Any, key: str) -> Data:
    first, _, rest = key.partition(".")
    if rest and shared[first] is not None:
        return data | {first: _with_locked(data[first], shared[first], rest)}
    return data | {first: shared[first]}


def differing(keys: Iterable[str], one: Settings, other: Settings) -> list[str]:
    ones, others = one.model_dump(), other.model_dump()
    return [key for key in keys if _only(ones, key) != _only(others, key)]


def extend(shared: Settings, own: Settings) -> tuple[Settings, list[str]]:
    """Also returns the locked keys to which `own` gives another value, in vain."""
    whole = shared.model_dump()
    asked = data = _merged(whole, _given(own))
    # An override gets past any finding, so a lock on `may_dismiss` holds the key that follows it too.
    follows = "may_dismiss" in shared.locked and shared.may_override is None
    locked = tuple(dict.fromkeys([*shared.locked, *["may_override"] * follows]))
    for key in locked:
        data = _with_locked(data, whole, key)
    # Unset, it follows `may_dismiss`, which need not be locked.
    if "may_override" in shared.locked and data["may_dismiss"] != whole["may_dismiss"]:
        data = data | {"may_override": shared.overriders}
        asked = (
            asked if "may_override" in own.model_fields_set else asked | {"may_override": shared.overriders}
        )
    try:
        settings = Settings.model_validate(data | {"locked": shared.locked})
    except ValidationError as error:
        raise UsageError(
            f"The settings do not fit those of `{own.extends}`. {explain(error.errors()[0])}",
            "Correct one of the two files.",
        ) from error
    return settings, [key for key in locked if _only(asked, key) != _only(data, key)]
