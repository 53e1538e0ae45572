"""What the operator sets. docs/reference/operations.md explains each variable."""

from fnmatch import fnmatchcase
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from autoresearch.errors import UsageError

PREFIX = "AUTORESEARCH_"
# Enterprise Server can redeliver for this long, and a duplicate must be recognised.
_REDELIVERY_DAYS = 7


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX, env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("autoresearch"))
    database_url: str = Field("", repr=False)
    run_code: str = ""
    daily_cap: float = Field(100, ge=0)
    daily_fork_cap: float = Field(20, ge=0)
    slots: int = Field(6, ge=2)
    patience_minutes: float = Field(60, ge=0)
    job_minutes: float = Field(60, gt=0)
    retry_seconds: float = Field(10, ge=0)
    drain_seconds: float = Field(20, ge=0)
    lease_seconds: float = Field(30, ge=2)
    keep_days: float = Field(14, ge=_REDELIVERY_DAYS)

    @property
    def database_patience(self) -> float:
        """The seconds for which a job waits for the database. Soon after, its worker's lease would lapse."""
        return self.lease_seconds / 2

    def runs_code(self, repository: str) -> bool:
        patterns = self.run_code.lower().replace(",", " ").split()
        return any(fnmatchcase(repository.lower(), pattern) for pattern in patterns)


def read_settings() -> ServerSettings:
    try:
        settings = ServerSettings()
    except ValidationError as error:
        first = error.errors()[0]
        name = f"{PREFIX}{first['loc'][0]}".upper()
        raise UsageError(
            f"{name} is not valid: {first['msg']}.", "See docs/reference/operations.md."
        ) from None
    return settings.model_copy(update={"data_dir": settings.data_dir.absolute()})
