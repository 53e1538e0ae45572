"""A command's free-form arguments: `Key: value` lines, and the text around them."""

import re
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import ClassVar, Self

from pydantic import TypeAdapter, ValidationError

from autoresearch.commands.catalogue import CATALOGUE
from autoresearch.commands.near_misses import option_meant
from autoresearch.domain.commands import chain_of
from autoresearch.errors import UsageError
from autoresearch.repo.target import ReviewTarget
from autoresearch.settings.schema import Settings
from autoresearch.text.globs import globs_of, split_list

UNLIMITED = sys.maxsize
EVALS_KEYS = ("evals", "evals-interval")
_QUOTED = re.compile(r"""^(["'])([^"']*)\1$""")
_KEY = re.compile(r"(\*\*)?([A-Za-z][A-Za-z_ -]{0,30})(?(1)(?:\*\*:|:\*\*)|:)(.*)", re.DOTALL)


def _labelled(text: str) -> tuple[str, str] | None:
    """The name and the value of `Name: value`, which may be in bold."""
    found = _KEY.match(text.lstrip())
    return (re.sub("[_ ]", "-", found[2].strip().lower()), found[3]) if found else None


def _key(text: str, keys: Collection[str]) -> tuple[str, str] | None:
    pair = _labelled(text)
    return pair if pair and pair[0] in keys else None


def _join_words(words: Sequence[str], keys: Collection[str]) -> str:
    """A shell's words as text. Quoted or not, `Scope: src Goal: speed` becomes two lines."""
    text = ""
    for word in words:
        if not (pair := _key(word, keys)):
            text += f" {word}"
        elif pair[1][:1].isspace():
            # A quoted `"Key: value"` is whole, so what follows is not part of its value.
            text += f"\n{word}\n"
        else:
            text += f"\n{word}"
    return text.strip()


def split_arguments(text: str, keys: Collection[str]) -> tuple[dict[str, str], str]:
    """The values by lower-case key, and the free text. A key with no value takes the block below it."""
    values: dict[str, list[str]] = {}
    free: list[str] = []
    block = None
    for line in text.replace("\r\n", "\n").split("\n"):
        if block is not None and line[:1] in " \t-":
            block.append(line)
        elif pair := _key(line, keys):
            values[pair[0]] = [_QUOTED.sub(r"\2", pair[1].strip())]
            block = None if pair[1].strip() else values[pair[0]]
        else:
            block = None
            free.append(line)
    return {key: "\n".join(lines).strip("\n") for key, lines in values.items()}, "\n".join(free).strip()


def iterations(text: str) -> int:
    if text.strip().lower() == "unlimited":
        return UNLIMITED
    if not re.fullmatch(r"\d{1,9}", text.strip()) or int(text) < 1:
        raise UsageError(
            f"`{text[:40]}` is not a number of iterations.", "Give a number from 1, or `unlimited`."
        )
    return int(text)


def _evals(switch: str | None, interval: str | None) -> int | None:
    if interval is not None and not re.fullmatch(r"[1-9]\d{0,8}", interval.strip()):
        raise UsageError(f"`{interval[:40]}` is not an interval for evals.", "Give a number from 1.")
    try:
        wanted = interval is not None if switch is None else TypeAdapter(bool).validate_python(switch or True)
    except ValidationError as error:
        raise UsageError(
            "`Evals` must be `true` or `false`.", "For a number, use `Evals-interval`."
        ) from error
    return int(interval or 0) if wanted else None


@dataclass(frozen=True)
class Arguments:
    """A flag overrides a `Key: value` line, which overrides free text, which overrides the settings."""

    values: Mapping[str, str]
    chain: tuple[str, ...] = ()
    """The commands to run after it."""
    evals: int | None = None
    """With `--evals`, the iterations between checkpoints: 0 for a third of the limit."""
    command: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    free_text: ClassVar[str]
    switches: ClassVar[tuple[str, ...]]
    usual_limit: ClassVar[int] = 1
    scripts: ClassVar[tuple[str, ...]] = ()
    """The keys whose value is a shell command, or the name of one in the settings' `commands`."""

    def __init_subclass__(cls) -> None:
        if spec := CATALOGUE.get(vars(cls).get("command", "")):
            flags = spec.flags
            cls.keys, cls.free_text = tuple(flags), next(iter(flags))
            cls.switches = tuple(key for key, flag in flags.items() if not flag.value)

    @classmethod
    def parse(cls, flags: Mapping[str, str | None], words: Sequence[str] = ()) -> Self:
        keys = (*cls.keys, "chain", *EVALS_KEYS)
        lines, free = split_arguments(_join_words(words, keys), keys)
        given = {key: value for key, value in flags.items() if value is not None}
        if "rounds" in given:
            lines.pop("iterations", None)
        values = ({cls.free_text: free} if free else {}) | lines | given
        chain = chain_of(values.pop("chain", ""))
        arguments = cls(values, chain, _evals(*(values.pop(key, None) for key in EVALS_KEYS)))
        arguments.applied_to(Settings())  # so that a mistake is reported before any work is done
        arguments._refuse_near_misses(words, keys)
        return arguments

    def _refuse_near_misses(self, words: Sequence[str], keys: Collection[str]) -> None:
        """A line is a near miss if its name is like an option's, and its value would do for that option.

        So `Rounds: 2` is one, and `Model: User` is text. The model reads the first key and `context` anyway.
        """
        options = [key for key in self.keys if key not in (self.free_text, "context")]
        names = {pair[0] for word in words for line in word.split("\n") if (pair := _labelled(line))}
        meant = {name: key for name in sorted(names - {*keys}) if (key := option_meant(name, options))}
        lines, _ = split_arguments(_join_words(words, (*keys, *meant)), (*keys, *meant))
        for name, key in meant.items():
            if name in lines and self._would_take(key, lines[name]):
                raise UsageError(
                    f"There is no option `{name.capitalize()}`.",
                    f"Did you mean `{key.capitalize()}`? If it is part of your text, put it in backticks.",
                )

    def _would_take(self, key: str, value: str) -> bool:
        try:
            replace(self, values={**self.values, key: value}).applied_to(Settings())
        except UsageError:
            return False
        return True

    def for_command(self, command: str, **more: str) -> "Arguments":
        """Those of them that another command takes, and `more`."""
        kind = grammar(command)
        values = {key: value for key, value in self.values.items() if key in kind.keys}
        arguments = kind.parse(values | more)
        return replace(arguments, chain=self.chain, evals=self.evals)

    def text(self, key: str) -> str:
        return self.values.get(key, "").strip()

    @property
    def topic(self) -> str:
        """For the names of a folder and a branch that are made before the run has a result."""
        return self.text(self.free_text)

    @property
    def scope(self) -> tuple[str, ...]:
        try:
            return globs_of(split_list(self.values.get("scope", "")))
        except ValueError as error:
            raise UsageError(f"{error}.", "Write the scope in .gitignore syntax.") from error

    @property
    def limit(self) -> int:
        return iterations(self.values["iterations"]) if "iterations" in self.values else self.usual_limit

    def applied_to(self, settings: Settings) -> Settings:
        """The settings as the arguments change them. It raises if an argument is wrong."""
        _ = self.limit, self.scope
        return settings

    def apply(self, target: ReviewTarget) -> ReviewTarget:
        return replace(target, settings=self.applied_to(target.settings))

    def _mistake(self, problem: str) -> UsageError:
        return UsageError(problem, f"See `autoresearch {self.command} --help`.")

    def _with(self, settings: Settings, own: Mapping[str, object]) -> Settings:
        """The settings with the general arguments, and with `own` in the command's section."""
        data = settings.model_dump()
        data |= {
            key.replace("-", "_"): self.values[key] for key in ("depth", "fail-on") if key in self.values
        }
        data[self.command] |= own
        try:
            return Settings.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            name = [step for step in first["loc"] if isinstance(step, str)][-1].replace("_", "-")
            raise self._mistake(f"{name}: {first['msg']}.") from error


def grammar(command: str) -> type[Arguments]:
    module = import_module(f"autoresearch.commands.{command}.arguments")
    found: type[Arguments] = getattr(module, f"{command.capitalize()}Arguments")
    return found
