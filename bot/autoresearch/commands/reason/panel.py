"""Seats the judges."""

from dataclasses import dataclass
from functools import cache

import yaml

from autoresearch.core.reason_settings import MIN_JUDGES, ReasonSettings
from autoresearch.core.redaction import redact
from autoresearch.core.templates import Templates
from autoresearch.core.values import Value

PROMPTS = Templates("autoresearch.commands.reason", "prompts")
GENERAL = "general"


class _Domain(Value):
    aliases: tuple[str, ...]
    criteria: str
    judges: tuple[str, ...]


@dataclass(frozen=True)
class Panel:
    domain: str
    criteria: str
    judges: tuple[str, ...]


@cache
def _domains() -> dict[str, _Domain]:
    return {name: _Domain(**entry) for name, entry in yaml.safe_load(PROMPTS.source("domains.yml")).items()}


def seat(settings: ReasonSettings) -> Panel:
    """A domain that we do not know keeps its name, and has the general criteria and judges."""
    asked, domains = " ".join(settings.domain.split()), _domains()
    known = next((name for name, d in domains.items() if asked.lower() in (name, *d.aliases)), None)
    domain = domains[known or GENERAL]
    seats = settings.judges or max(len(settings.judge_personas), MIN_JUDGES)
    judges = (*map(redact, settings.judge_personas), *domain.judges)[:seats]
    return Panel(known or redact(asked), domain.criteria, judges)
