"""Reads an OpenAPI file, which may hold anything, and follows its references."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import yaml

from autoresearch.regression.dimensions import checkout
from autoresearch.regression.dimensions.attempts import UnmeasuredError

MAX_FILE_MB = 16

Node = dict[Any, Any]


class _SpecLoader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Without this, nested merge keys double the mapping at every level.
        node.value = list({key.value: (key, value) for key, value in node.value}.values())


# OpenAPI's YAML has neither type, and an example such as 0000-00-00 or a bare = would not load.
for _tag in ("timestamp", "value"):
    _SpecLoader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


class OpenApiSpec:
    def __init__(self, path: Path, label: str, fault: type[Exception]) -> None:
        """`fault` is raised, now or later, for whatever is wrong with the file."""
        self._label, self._fault = label, fault
        try:
            data = checkout.read(path, MAX_FILE_MB)
            self.root = mapping(json.loads(data) if path.suffix == ".json" else yaml.load(data, _SpecLoader))
        except (OSError, ValueError, TypeError, LookupError, RecursionError, yaml.YAMLError) as error:
            raise fault(f"{label} cannot be read ({checkout.reason(error)}). Fix the file.") from error
        if not "".join(scalars([self.root.get("openapi")])).startswith("3"):
            raise fault(f"{label} is not OpenAPI 3. Convert it, or leave it out of `openapi`.")

    def resolve(self, value: object) -> Node:
        node, seen = mapping(value), set()
        while isinstance(reference := node.get("$ref"), str) and reference not in seen:
            seen.add(reference)
            node = self.target(reference)
        return node

    def target(self, reference: str) -> Node:
        if not reference.startswith("#/"):
            raise UnmeasuredError(f"{self._label} refers to {reference}. Bundle it into one file.")
        node: Any = self.root
        for part in unquote(reference).split("/")[1:]:
            members = enumerate(node) if isinstance(node, list) else mapping(node).items()
            key = part.replace("~1", "/").replace("~0", "~")
            node = next((member for name, member in members if str(name) == key), None)
            if node is None:
                raise self._fault(
                    f"{self._label} refers to {reference}, which does not exist. Fix that `$ref`."
                )
        return mapping(node)


_NOTHING: Node = {}


def mapping(value: object) -> Node:
    # Shapes are remembered by identity, so the stand-in has to outlive them.
    return value if isinstance(value, dict) else _NOTHING


def sequence(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def scalars(values: list[Any]) -> frozenset[str]:
    """As text. Collections are left out, since YAML's aliases can make a small one print for ever."""
    return frozenset(
        "null" if value is None else str(value)
        for value in values
        if not isinstance(value, list | dict | tuple)
    )
