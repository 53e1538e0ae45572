"""What the operator sets. The table in docs/reference/operations.md is generated from it."""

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
        env_prefix=PREFIX,
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("autoresearch"))
    """Holds clones, credentials and the SQLite file. Use a local disk. Default: the user's data folder."""
    database_url: str = Field("", repr=False)
    """`postgresql://USER:PASSWORD@HOST/NAME`. It must exist, and be owned by USER. Default: SQLite."""
    run_code: str = ""
    """Repositories whose tests may run here, in the sandbox, such as `octo/shop, acme/*`. Default: none."""
    daily_cap: float = Field(100, ge=0)
    """US dollars that one installation may spend in a UTC day, not counting forks."""
    daily_fork_cap: float = Field(20, ge=0)
    """US dollars that pull requests from forks may cost it in addition."""
    slots: int = Field(6, ge=2)
    """Jobs at once in each lane, on each worker."""
    patience_minutes: float = Field(60, ge=0)
    """How long to wait for a repository's own regression job."""
    job_minutes: float = Field(60, gt=0)
    """After this long a job is interrupted, and posts what it has."""
    retry_seconds: float = Field(10, ge=0)
    """The wait before the first retry. Each later one is about four times longer, up to an hour."""
    drain_seconds: float = Field(20, ge=0)
    """How long running jobs get after SIGTERM."""
    lease_seconds: float = Field(30, ge=2)
    """A worker that is silent for this long counts as dead."""
    keep_days: float = Field(14, ge=_REDELIVERY_DAYS)
    """How long finished jobs, stored answers, unused clones and a quiet pull request's commits are kept."""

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
            f"{name} is not valid: {first['msg']}.", "Correct it, or unset it to use the default."
        ) from None
    return settings.model_copy(update={"data_dir": settings.data_dir.absolute()})
