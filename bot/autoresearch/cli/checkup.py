"""What one of the doctor's checks found."""

from enum import StrEnum
from functools import partial
from typing import NamedTuple


class Health(StrEnum):
    OK = "ok"
    WARNING = "warn"
    BROKEN = "FAIL"


class Checkup(NamedTuple):
    health: Health
    found: str
    remedy: str = ""


ok = partial(Checkup, Health.OK)
warning = partial(Checkup, Health.WARNING)
broken = partial(Checkup, Health.BROKEN)
