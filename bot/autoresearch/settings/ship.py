"""The `ship` section of the settings."""

from typing import Annotated

from pydantic import Field

from autoresearch.settings.sections import OneOrMany, Scripts, Section
from autoresearch.values import Choice


class ChecklistItem(Choice):
    DESCRIPTION = "description"
    CONFLICT_MARKERS = "conflict_markers"
    LOCK_FILE = "lock_file"
    MIGRATIONS = "migrations"
    BREAKING_CHANGES = "breaking_changes"
    TESTS = "tests"


class DeploySettings(Section):
    """Shell commands for `ship --deploy`, which runs them only after a person's approval."""

    prepare: Scripts = ()
    """Builds what is to be shipped."""
    dry_run: Scripts = ()
    """Tries the deployment without changing the target."""
    ship: Scripts = ()
    """Deploys."""
    verify: Scripts = ()
    """Succeeds if the deployment works."""
    rollback: Scripts = ()
    """Undoes it."""
    timeout_minutes: float = Field(30, gt=0, le=24 * 60)
    """How long each command may take."""


class ShipSettings(Section):
    required: Annotated[tuple[ChecklistItem, ...], OneOrMany] = (ChecklistItem.CONFLICT_MARKERS,)
    """The checklist's items that block. The others warn."""
    commands: Scripts = ()
    """Commands that must succeed on the change. They run where the tests do, after `regression.setup`."""
    deploy: DeploySettings = DeploySettings()
    """Shell commands for `ship --deploy`, which runs them only after a person's approval."""
