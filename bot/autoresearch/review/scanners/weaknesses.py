"""What we say about each kind of problem, whichever scanner finds it."""

from functools import cache
from importlib.resources import files

import yaml
from pydantic import Field

from autoresearch.domain.hits import Hit
from autoresearch.settings.severity import Severity
from autoresearch.values import Value


class Weakness(Value):
    cwe: int
    severity: Severity
    title: str
    why: str
    fix: str
    any_input: bool = False
    """On a `<rule>-risk`: it is reported whenever the rule's input cannot be traced."""
    rules: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Other scanners' rules for it. Ruff runs only those listed."""

    def hit(self, source: str, rule: str, path: str, line: int, end_line: int) -> Hit:
        return Hit(
            source, rule, path, line, end_line, self.title, self.why, self.fix, self.severity, self.cwe
        )


@cache
def _catalogue() -> dict[str, Weakness]:
    text = files(__package__).joinpath("weaknesses.yml").read_text(encoding="utf-8")
    return {name: Weakness.model_validate(entry) for name, entry in yaml.safe_load(text).items()}


def weakness(name: str) -> Weakness:
    return _catalogue()[name]


def is_risky_with_any_input(rule: str) -> bool:
    risk = _catalogue().get(f"{rule}-risk")
    return bool(risk and risk.any_input)


@cache
def by_rule(source: str) -> dict[str, Weakness]:
    return {rule: entry for entry in _catalogue().values() for rule in entry.rules.get(source, ())}
