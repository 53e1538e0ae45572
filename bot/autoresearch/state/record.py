"""What every stored format has in common: a version, one current schema, and migrations to it."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, ValidationError, model_validator

from autoresearch.errors import UnavailableError
from autoresearch.folders import write_cache_file
from autoresearch.values import Value

CommitId = Annotated[str, Field(pattern=r"^[0-9a-f]{40,64}$")]
Migration = Callable[[dict[str, Any]], dict[str, Any]]


class NewerRecordError(UnavailableError):
    """It is no ValueError, so that it is never taken for damage, after which a record is overwritten."""

    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} was written by a newer release of Autoresearch.",
            "Upgrade this installation to that release.",
        )


class Record(Value):
    """Validating one migrates it. Damage raises ValueError, and a newer version NewerRecordError."""

    NAME: ClassVar[str]
    """How a message refers to it."""
    MIGRATIONS: ClassVar[tuple[Migration, ...]] = ()
    """Pure functions of the stored JSON: from version 1 to 2, and so on. Adding one raises the version."""
    version: int = 1

    @classmethod
    def version_of(cls, data: dict[str, Any]) -> Any:
        """A record that is being made, not read, has none yet."""
        return data.get("version", len(cls.MIGRATIONS) + 1)

    @classmethod
    def read(cls, text: str | bytes) -> Self:
        """Whole or not at all: a key or a value that we do not know would be lost when it is written back."""
        if not isinstance(data := json.loads(text), dict):
            raise ValueError("it is not a JSON object")
        try:
            return cls.model_validate(data, extra="forbid")
        except ValidationError as error:
            raise NewerRecordError(cls.NAME) from error

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        current = len(cls.MIGRATIONS) + 1
        try:
            version = cls.version_of(data)
            if version > current:
                raise NewerRecordError(cls.NAME)
            for migration in cls.MIGRATIONS[version - 1 :]:
                data = migration(data)
            return data | {"version": current}
        except (AttributeError, LookupError, TypeError) as error:
            raise ValueError("it has the shape of no known version") from error


class CachedRecord(Record):
    """A record that is kept as a file in the cache folder. Each of its fields has a default."""

    @property
    def text(self) -> str:
        """As it is stored."""
        return self.model_dump_json()

    @classmethod
    def load(cls, file: Path) -> Self:
        """A missing or damaged file gives an empty record."""
        try:
            return cls.read(file.read_bytes())
        except (OSError, ValueError):
            return cls()
        except NewerRecordError as error:
            error.remedy += f" If there is no newer release, the file is damaged: delete {file}."
            raise

    def save(self, file: Path) -> None:
        write_cache_file(file, self.text.encode())
