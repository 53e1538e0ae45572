"""Building blocks of our frozen values."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import is_dataclass
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict
from pydantic_core import to_jsonable_python


class Value(BaseModel):
    """An immutable value that can be stored as JSON."""

    # Most commands use few of our models, and building them all would slow every start.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Choice(StrEnum):
    """An enumeration that people and models may spell in any letter case."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        wanted = value.strip().lower() if isinstance(value, str) else None
        return next((member for member in cls if member.lower() == wanted), None)


def digest(*parts: object, length: int = 32) -> str:
    """A stable hash of JSON-serialisable parts, as `length` hexadecimal digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


def to_json_data(value: Any, keys: Mapping[type, str]) -> Any:
    """With only the keys that are listed for each type. `key=field` names a field that differs."""
    if isinstance(value, BaseModel) or is_dataclass(value):
        names = (name.partition("=") for name in keys[type(value)].split())
        return {key: to_json_data(getattr(value, field or key), keys) for key, _, field in names}
    if isinstance(value, dict):
        return {key: to_json_data(item, keys) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json_data(item, keys) for item in value]
    return to_jsonable_python(value)


def unique(texts: Iterable[str]) -> list[str]:
    """In the order in which each first appears."""
    return list(dict.fromkeys(texts))
