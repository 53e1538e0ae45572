"""Building blocks of our frozen values."""

import hashlib
import json
from enum import StrEnum
from typing import Any, Self

from pydantic import BaseModel, ConfigDict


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
