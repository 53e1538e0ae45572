"""Reads parsed TOML, YAML or JSON that may have any shape."""

from typing import Any


def value_at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def table(data: Any, *keys: str) -> dict[str, Any]:
    return found if isinstance(found := value_at(data, *keys), dict) else {}


def strings(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
