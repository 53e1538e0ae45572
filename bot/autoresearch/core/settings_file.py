"""Parses the settings file, and says where it is wrong."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from autoresearch.core.errors import UsageError
from autoresearch.core.settings import Settings

SETTINGS_PATHS = (".github/autoresearch.yml", ".github/autoresearch.yaml")
_REMEDY = "Correct the file; config/autoresearch.example.yml shows every setting."

_MOST_ALIASES = 20

Location = Sequence[int | str]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuses a repeated key, of which YAML would silently keep the last."""
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be a word", problem_mark=key.start_mark)
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is set twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _line_of(node: yaml.Node, location: Location) -> int:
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


def _explain(error: ErrorDetails) -> str:
    *section, key = error["loc"]
    name = ".".join(str(step) for step in error["loc"] if isinstance(step, str))
    if error["type"] == "extra_forbidden":
        nearest = get_close_matches(str(key).lower(), _keys_at(section), n=1, cutoff=0)[0]
        return f"`{name}` is not a setting; the nearest is `{nearest}`."
    if error["type"] == "model_type":
        return f"`{name}` must hold `key: value` lines."
    if error["type"] == "tuple_type":
        return f"`{name}` must be a list."
    return f"`{name}`: {error['msg'].removeprefix('Value error, ').rstrip('.')}."


def parse_settings(text: str, source: str) -> Settings:
    """`source` names the file in messages."""
    try:
        # A few nested aliases can stand for billions of values.
        if sum(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)) > _MOST_ALIASES:
            raise UsageError(f"{source} has more than {_MOST_ALIASES} aliases.", "Write the values out.")
        loader = _Loader(text)
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(f"{source}, line {line}: {error.problem}.", _REMEDY) from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError, RecursionError) as error:
        # PyYAML lets these escape for a value that does not fit its tag, such as `!!bool maybe`.
        raise UsageError(f"{source} is not valid YAML in UTF-8.", _REMEDY) from error
    if root is None or data is None:
        return Settings()
    if not isinstance(data, dict):
        raise UsageError(f"{source}, line 1: expected `key: value` lines.", _REMEDY)
    try:
        return Settings.model_validate(data)
    except ValidationError as error:
        problems = (f"{source}, line {_line_of(root, e['loc'])}: {_explain(e)}" for e in error.errors()[:5])
        raise UsageError(" ".join(problems), _REMEDY) from error
