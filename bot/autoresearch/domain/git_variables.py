"""The environment variables that tie git to one repository."""

from collections.abc import Mapping

# What `git rev-parse --local-env-vars` lists, and two that a receiving hook gets. GIT_CONFIG_COUNT and its
# keys are spared: people set those on purpose, as for `safe.directory`.
REPOSITORY_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "COMMON_DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "INDEX_FILE", "PREFIX"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "GRAFT_FILE", "SHALLOW_FILE"),
        *("CONFIG", "CONFIG_PARAMETERS", "NO_REPLACE_OBJECTS", "REPLACE_REF_BASE", "INTERNAL_SUPER_PREFIX"),
        *("NAMESPACE", "QUARANTINE_PATH"),
    )
)


def without_repository(env: Mapping[str, str]) -> dict[str, str]:
    """A git hook has them set. With them, any git that it starts acts on that repository, in any folder."""
    return {name: value for name, value in env.items() if name not in REPOSITORY_VARIABLES}
