"""How the settings name people: by role, by login or by team."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator

from autoresearch.settings.sections import Names
from autoresearch.text.plaintext import clip

ROLES = ("write", "maintain", "admin")
"""Each includes those after it."""
_LOGIN = r"[a-z0-9][a-z0-9_-]{0,38}"
_NAMED = re.compile(rf"@{_LOGIN}|@?{_LOGIN}/[a-z0-9_][a-z0-9_.-]{{0,99}}")
_MOST_NAMES = 50


def _spelled(name: str) -> str:
    name = name.strip().lower()
    if name in ROLES:
        return name
    if not _NAMED.fullmatch(name):
        raise ValueError(
            f'`{clip(name, 60)}` is not a role ({", ".join(ROLES)}), a "@login" or an "@org/team"'
        )
    return f"@{name.removeprefix('@')}"


def _people(names: tuple[str, ...]) -> tuple[str, ...]:
    if len(names) > _MOST_NAMES:
        raise ValueError(f"it has more than {_MOST_NAMES} names; use a team")
    return tuple(dict.fromkeys(map(_spelled, names)))


People = Annotated[Names, AfterValidator(_people)]


def roles_among(people: Collection[str]) -> tuple[str, ...]:
    return next((ROLES[index:] for index, role in enumerate(ROLES) if role in people), ())


def teams_among(people: Collection[str]) -> list[str]:
    return [name for name in people if "/" in name]
