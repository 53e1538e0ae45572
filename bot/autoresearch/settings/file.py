"""Parses the settings file, and says where it is wrong."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from autoresearch.errors import UsageError
from autoresearch.settings.schema import Settings
from autoresearch.settings.source import SHARED_PATH
from autoresearch.settings.typed_yaml import read_yaml

SETTINGS_PATHS = (".github/autoresearch.yml", ".github/autoresearch.yaml")
SETTINGS_AND_COPY = (*SETTINGS_PATHS, SHARED_PATH)
ACCEPTED_PATH = ".github/autoresearch-accepted.yml"
CORRECT_THE_FILE = "Correct the file, then check it with `autoresearch doctor`."

Location = Sequence[int | str]


def line_of(node: yaml.Node, location: Location) -> int:
    line = node.start_mark.line
    for step in location:
        if isinstance(node, yaml.MappingNode):
            pair = next((pair for pair in node.value if pair[0].value == step), None)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            pair = (node.value[step], node.value[step])
        else:
            pair = None
        if pair is None:
            break
        line, node = pair[0].start_mark.line, pair[1]
    return line + 1


def _keys_at(location: Location) -> list[str]:
    section: type[BaseModel] = Settings
    for step in location:
        if isinstance(step, str):
            kind = section.model_fields[step].annotation
            section = next(
                t for t in (kind, *get_args(kind)) if isinstance(t, type) and issubclass(t, BaseModel)
            )
    return list(section.model_fields)


def explain(error: ErrorDetails) -> str:
    *section, key = error["loc"]
    name = ".".join(str(step) for step in error["loc"] if isinstance(step, str))
    if error["type"] == "extra_forbidden":
        nearest = get_close_matches(str(key)[:40].lower(), _keys_at(section), n=1, cutoff=0)[0]
        return f"`{name}` is not a setting; the nearest is `{nearest}`."
    if error["type"] in ("model_type", "dict_type"):
        return f"`{name}` must hold `key: value` lines."
    if error["type"] == "tuple_type":
        return f"`{name}` must be a list, with `- ` before each item."
    if error["type"] == "string_type":
        return (
            f"`{name}` must be a single string; put it in quotes if it starts with `[` or ``, or holds `: `."
        )
    return f"`{name}`: {error['msg'].removeprefix('Value error, ').rstrip('.')}."


def parse_settings(text: str, source: str, only: Collection[str] = ()) -> Settings:
    """`source` names the file in messages. With `only`, the other keys are passed over."""
    root, data = read_yaml(text, source, CORRECT_THE_FILE)
    if root is None or data is None:
        return Settings()
    if not isinstance(data, dict):
        raise UsageError(
            f"{source}, line 1: expected `key: value` lines, with a plain space after the colon.",
            CORRECT_THE_FILE,
        )
    try:
        return Settings.model_validate({key: data[key] for key in data if not only or key in only})
    except ValidationError as error:
        problems = (f"{source}, line {line_of(root, e['loc'])}: {explain(e)}" for e in error.errors()[:5])
        raise UsageError(" ".join(problems), CORRECT_THE_FILE) from error
