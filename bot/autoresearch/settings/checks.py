"""A team's own rules for a change, in plain words."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from autoresearch.settings.sections import Globs, Section
from autoresearch.values import Choice, digest

MOST_CHECKS = 30


class CheckLevel(Choice):
    WARNING = "warning"
    BLOCKER = "blocker"


class TeamCheck(Section):
    rule: str = Field(max_length=1000)
    """What must be true of a change."""
    level: CheckLevel = CheckLevel.WARNING
    """Whether breaking the rule only warns, or blocks the merge."""
    paths: Globs = ()
    """Ask only when one of these paths changes (.gitignore syntax). Default: any that is reviewed."""

    @field_validator("rule")
    @classmethod
    def _words(cls, rule: str) -> str:
        if not rule.strip():
            raise ValueError("write the rule in words")
        return " ".join(rule.split())

    @property
    def is_blocker(self) -> bool:
        return self.level is CheckLevel.BLOCKER

    @property
    def key(self) -> str:
        """Names its answers. They outlast a change of its level, and of its place in the list."""
        return digest(self.rule, self.paths, length=12)


def _in_full(value: object) -> object:
    """A check may be its rule alone, and a single check needs no list."""
    items = value if isinstance(value, list | tuple) else [value]
    for item in items:
        # YAML takes a sentence that holds a colon for a key and its value.
        if isinstance(item, dict) and len(item) == 1 and "rule" not in item and " " in (key := str(*item)):
            raise ValueError(f"put the rule that starts “{key[:60]}” in quotes, since it holds `: `")
    return [{"rule": item} if isinstance(item, str) else item for item in items]


def _distinct(checks: tuple[TeamCheck, ...]) -> tuple[TeamCheck, ...]:
    if len(checks) > MOST_CHECKS:
        raise ValueError(f"there are {len(checks)} checks, and the limit is {MOST_CHECKS}")
    keys = [check.key for check in checks]
    if repeated := next((check for check in checks if keys.count(check.key) > 1), None):
        raise ValueError(f"the rule “{repeated.rule[:60]}” is there twice for the same paths; keep one")
    return checks


TeamChecks = Annotated[
    tuple[TeamCheck, ...],
    BeforeValidator(_in_full, json_schema_input_type=list[TeamCheck | str] | TeamCheck | str),
    AfterValidator(_distinct),
]
