"""The `regression` section of the settings. Commands run in a shell, in the root of each side's checkout."""

import posixpath
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from autoresearch.settings.sections import Globs, Names, Section


def _inside(folder: str) -> str:
    folder = posixpath.normpath(folder.replace("\\", "/"))
    if folder.partition("/")[0] in ("", ".."):
        raise ValueError("must be a folder in the repository, such as backend")
    return folder


class ApiContract(Section):
    python: Names = ()
    """Folders of Python packages whose public API must not break, such as src/shop."""
    openapi: Globs = ()
    """OpenAPI files that must stay compatible."""
    command: str = ""
    """Prints the interface, an item a line. A line that only the base prints is a break."""


class DataMigration(Section):
    command: str = Field(min_length=1)
    """Applies every migration to the database in $DATABASE_URL."""
    database_url: str = Field(min_length=1)
    """Its host must be localhost, 127.0.0.1 or in `services`, or its name must end in _test or _ci."""
    services: Names = ()
    """Host names of the job's own database containers."""


class Performance(Section):
    command: str = Field(min_length=1)
    """A workload. Its wall time is compared."""
    samples: int = Field(7, ge=5, le=50)
    """Runs on each side."""


class Resource(Section):
    command: str = Field(min_length=1)
    """A workload or a build."""
    memory_mb: float | None = Field(None, gt=0)
    """The budget for its peak memory."""
    artifacts: Globs = ()
    """Files that it writes."""
    artifacts_mb: float | None = Field(None, gt=0)
    """The budget for their total size."""


class VisualUi(Section):
    command: str = Field(min_length=1)
    """Writes screenshots."""
    images: Globs = Field(min_length=1)
    """Where it writes them."""


class SuiteSettings(Section):
    folder: Annotated[str, AfterValidator(_inside)] = "."
    """Where its commands run."""
    setup: str = ""
    """Prepares this project."""
    test: str = Field(min_length=1)
    """Runs its tests."""


class ReportSource(Section):
    workflow: str = Field(min_length=1)
    """The workflow that runs the tests on pull requests and on pushes, such as ci.yml."""
    artifacts: Names = Field(min_length=1)
    """The names of its artifacts that hold JUnit XML, such as junit-*."""
    paths: Globs = ("*.xml",)
    """The reports within those artifacts."""
    jobs: Names = ()
    """The names of its jobs that run tests, such as test*. Default: all."""


class RegressionSettings(Section):
    setup: str = ""
    """Prepares a fresh checkout. Default: detected, if `test` is too."""
    test: str = ""
    """Runs the tests, writing JUnit XML to {report}. Default: detected."""
    suites: tuple[SuiteSettings, ...] = ()
    """In place of `test`, for several projects. Each runs only if the change can affect it."""
    e2e: str = ""
    """Runs integration or end-to-end tests. It is read as `test` is."""
    allow_not_run: Globs = ()
    """Test files that may fail to load on both sides, or that no command runs. They are only listed."""
    reruns: int = Field(5, ge=1, le=50)
    """How often a newly failing test is rerun, on the base and on the change."""
    max_runs: int = Field(200, ge=2)
    """The most commands that the gate may run in all, not counting `setup`."""
    bisect: bool = True
    """Find the commit that broke a test."""
    timeout_minutes: float = Field(20, gt=0, le=24 * 60)
    """The time limit for one command."""
    memory_mb: int = Field(8192, ge=32)
    """The memory limit for one command and all that it starts."""
    reports: ReportSource | None = None
    """On pull requests, compare the reports of your own workflow, and run no tests."""
    api_contract: ApiContract | None = None
    """Check that the change breaks no public interface."""
    data_migration: DataMigration | None = None
    """Check that the migrations apply to a test database."""
    performance: Performance | None = None
    """Compare a workload's time on the base and on the change."""
    resource: Resource | None = None
    """Hold a workload or a build to a budget of memory and size."""
    visual_ui: VisualUi | None = None
    """Compare screenshots of the base and of the change."""

    @model_validator(mode="after")
    def _one_way_to_name_tests(self) -> Self:
        if self.test and self.suites:
            raise ValueError("takes `test` or `suites`, and not both. Make `test` one of the suites")
        return self
