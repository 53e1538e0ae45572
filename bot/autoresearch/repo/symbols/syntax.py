"""Counts the syntax errors in a file."""

import ast
import json
import tomllib
import warnings
from collections.abc import Callable
from pathlib import PurePosixPath

import yaml

from autoresearch.repo.symbols.outline import syntax_errors

# Python's own parser is here because tree-sitter forgives wrong indentation.
_STRICT_PARSERS: dict[str, Callable[[str], object]] = {
    ".py": ast.parse,
    ".json": json.loads,
    ".toml": tomllib.loads,
    ".yml": lambda text: list(yaml.compose_all(text)),
    ".yaml": lambda text: list(yaml.compose_all(text)),
}


def syntax_faults(path: str, text: str) -> tuple[int, int]:
    """By a lenient parser, and by a strict one."""
    lenient = syntax_errors(path, text) or 0
    try:
        with warnings.catch_warnings(action="ignore"):
            _STRICT_PARSERS.get(PurePosixPath(path).suffix, str)(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError, yaml.YAMLError):
        return lenient, 1
    return lenient, 0
