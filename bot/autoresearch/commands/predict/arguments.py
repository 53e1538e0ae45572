"""predict's arguments. Flags beat `Key: value` lines, which beat free text, which beats the settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import yaml
from pydantic import ValidationError

from autoresearch.commands.predict.panel import UNLIMITED_ROUNDS
from autoresearch.core.arguments import joined, split_arguments
from autoresearch.core.errors import UsageError
from autoresearch.core.globs import checked_glob
from autoresearch.core.settings import PredictSettings, Settings

_KEYS = (
    "scope",
    "goal",
    "depth",
    "personas",
    "rounds",
    "iterations",
    "budget",
    "fail-on",
    "adversarial",
    "chain",
)
_HELP = "See `autoresearch predict --help`."
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
# A comma inside braces belongs to the pattern.
_PATTERN = re.compile(r"(?:[^,{\n]|\{[^{}]*\}|\{)+")


def _expanded(pattern: str) -> list[str]:
    """`*.{js,ts}`, which .gitignore syntax lacks."""
    found = _BRACES.search(pattern)
    if not found:
        return [pattern]
    return [whole for part in found[1].split(",") for whole in _expanded(pattern.replace(found[0], part, 1))]


def _rounds(iterations: str) -> int:
    if iterations.lower() == "unlimited":
        return UNLIMITED_ROUNDS
    if not iterations.isdecimal() or int(iterations) < 1:
        raise UsageError(f"Iterations must be a number from 1, or `unlimited`, not `{iterations}`.", _HELP)
    return int(iterations)


@dataclass(frozen=True)
class PredictArguments:
    values: Mapping[str, str]

    @classmethod
    def parse(cls, flags: Mapping[str, str | None], words: Sequence[str] = ()) -> Self:
        lines, free = split_arguments(joined(words, _KEYS), _KEYS)
        given = {key: value for key, value in flags.items() if value is not None}
        if "rounds" in given:
            lines.pop("iterations", None)
        values = ({"goal": free} if free else {}) | lines | given
        if "chain" in values:
            raise UsageError(f"`{values['chain']}` is not a command that predict can chain to.", _HELP)
        arguments = cls(values)
        arguments.applied_to(Settings())  # so that a mistake is reported before any work is done
        return arguments

    @property
    def scope(self) -> tuple[str, ...]:
        parts = (
            part.strip().removeprefix("- ").strip("\"'")
            for part in _PATTERN.findall(self.values.get("scope", ""))
        )
        try:
            return tuple(
                checked_glob("**" if p in (".", "./") else p)
                for part in parts
                if part
                for p in _expanded(part)
            )
        except ValueError as error:
            raise UsageError(f"{error}.", "Write the scope in .gitignore syntax.") from error

    def applied_to(self, settings: Settings) -> Settings:
        panel: dict[str, Any] = {
            key: value for key, value in self.values.items() if key in PredictSettings.model_fields
        }
        general = {
            key.replace("-", "_"): self.values[key] for key in ("depth", "fail-on") if key in self.values
        }
        try:
            if "\n" in panel.get("personas", "") or "name" in panel.get("personas", ""):
                panel["custom_personas"] = yaml.safe_load(panel.pop("personas"))
            predict = settings.predict.model_dump() | panel
            settings = Settings.model_validate(settings.model_dump() | general | {"predict": predict})
        except yaml.YAMLError as error:
            raise UsageError("The list under `Personas:` is not YAML.", _HELP) from error
        except ValidationError as error:
            first = error.errors()[0]
            name = [step for step in first["loc"] if isinstance(step, str)][-1].replace("_", "-")
            raise UsageError(f"{name}: {first['msg']}.", _HELP) from error
        if "iterations" in self.values:
            return settings.but(
                predict=settings.predict.but(rounds=_rounds(self.values["iterations"].strip()))
            )
        return settings
