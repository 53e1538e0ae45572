"""Seats the judges."""

from dataclasses import dataclass
from functools import cache

import yaml

from autoresearch.settings.reason import MIN_JUDGES, ReasonSettings
from autoresearch.text.redaction import redact
from autoresearch.text.templates import Templates
from autoresearch.values import Value

PROMPTS = Templates(__package__, "prompts")
GENERAL = "general"


class _Domain(Value):
    aliases: tuple[str, ...]
    criteria: str
    judges: tuple[str, ...]


@dataclass(frozen=True)
class Jury:
    domain: str
    criteria: str
    judges: tuple[str, ...]


@cache
def _domains() -> dict[str, _Domain]:
    return {name: _Domain(**entry) for name, entry in yaml.safe_load(PROMPTS.source("domains.yml")).items()}


def choose_jury(settings: ReasonSettings) -> Jury:
    """A domain that we do not know keeps its name, and has the general criteria and judges."""
    asked, domains = " ".join(settings.domain.split()), _domains()
    known = next((name for name, d in domains.items() if asked.lower() in (name, *d.aliases)), None)
    domain = domains[known or GENERAL]
    seats = settings.judges or max(len(settings.judge_personas), MIN_JUDGES)
    judges = (*map(redact, settings.judge_personas), *domain.judges)[:seats]
    return Jury(known or redact(asked), domain.criteria, judges)
